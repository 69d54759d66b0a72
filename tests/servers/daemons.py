"""Starting and stopping Dovecot and pymap on loopback."""

import getpass
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import trustme

from spamtrainer.demo.server import HOST, serve
from tests.servers.mailbox import PASSWORD, DovecotMailbox, Mailbox

DOVECOT = shutil.which("dovecot", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/usr/local/sbin"]))


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class Server:
    """A context manager. Each `mailbox()` is a new user with an empty inbox and no other folder."""

    prefix = ""
    generation = 0
    port = 0
    _mailbox = Mailbox

    def __enter__(self):
        # Dovecot's sockets need a short path, and its unprivileged processes an open one.
        self.folder = Path(tempfile.mkdtemp(prefix="imap"))
        self.folder.chmod(0o755)
        self.ca_file = self.folder / "ca.pem"
        (self.folder / "password").write_text(PASSWORD + "\n", encoding="utf-8")
        self._mailboxes = []
        self._running = ExitStack()
        self.start()
        return self

    def __exit__(self, *_):
        for mailbox in self._mailboxes:
            mailbox.close()
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def mailbox(self):
        self._mailboxes.append(self._mailbox(self))
        return self._mailboxes[-1]

    def start(self):
        self._running.enter_context(self._run())
        self.trust = ssl.create_default_context(cafile=self.ca_file)
        self.generation += 1

    def stop(self):
        """Stop listening and drop every connection."""
        self._running.close()

    def restart(self):
        self.stop()
        self.start()


class Pymap(Server):
    """Has MOVE, UIDPLUS and IDLE, but no NAMESPACE, SPECIAL-USE or keywords. A restart empties it."""

    @contextmanager
    def _run(self):
        with serve(self.folder, PASSWORD, self.port) as (self.port, _):
            yield


class Dovecot(Server):
    """`limited` takes away MOVE, UIDPLUS, IDLE and SPECIAL-USE, and puts folders under "INBOX.".

    Otherwise a folder named Rubbish, once created, is marked \\Junk. `settings` adds to the configuration,
    and `introspection` is the URL at which to check OAuth tokens.
    """

    _mailbox = DovecotMailbox

    def __init__(self, limited=False, settings="", introspection=""):
        self.limited, self.settings, self.introspection = limited, settings, introspection
        self.prefix = "INBOX." if limited else ""

    def write(self, path, text):
        path.write_text(text, encoding="utf-8")
        path.chmod(0o644)
        shutil.chown(path, self._owner)

    @property
    def _owner(self):
        return "nobody" if os.getuid() == 0 else getpass.getuser()

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def _configure(self):
        import grp
        import pwd

        folder, owner = self.folder, pwd.getpwnam(self._owner)
        self.port, self.starttls_port = free_port(), free_port()
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        for name in ("mail", "users"):
            (folder / name).mkdir()
            (folder / name).chmod(0o755)
            shutil.chown(folder / name, owner.pw_uid)
        settings = _DOVECOT + (_LIMITED if self.limited else _FULL)
        if os.getuid():
            settings += _UNPRIVILEGED
        if self.introspection:
            settings = _OAUTH + settings + "auth_mechanisms = plain xoauth2\n"
            self.write(folder / "oauth.conf", _OAUTH_CHECK.format(url=self.introspection))
        group = grp.getgrgid(owner.pw_gid).gr_name
        text = settings.format(server=self, folder=folder, owner=owner, group=group, password=PASSWORD)
        self.write(folder / "dovecot.conf", text + self.settings + "\n")

    @contextmanager
    def _run(self):
        if not self.port:
            self._configure()
        # The pipe closes if this process is killed, and the shell then takes Dovecot's whole group down.
        guard = 'exec 3<&0; (read _ <&3; kill -9 0) & exec "$@" 3<&- </dev/null'
        command = ["sh", "-c", guard, "sh", DOVECOT, "-F", "-c", self.folder / "dovecot.conf"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as process:
            try:
                wait_until(lambda: process.poll() is not None or self._listening())
                assert process.poll() is None, "Dovecot did not start"
                yield
            finally:
                # Asked nicely, Dovecot takes seconds and lets its sessions linger.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, 9)
        (self.folder / "run" / "master.pid").unlink(missing_ok=True)
        wait_until(lambda: not self._listening())

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0


_DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_mechanisms = plain
auth_failure_delay = 0
first_valid_uid = 1
first_valid_gid = 0
mail_location = maildir:~
mail_fsync = never
mail_max_userip_connections = 100
mail_plugins = acl quota
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = passwd-file
  args = {folder}/users/%u
  default_fields = uid={owner.pw_uid} gid={owner.pw_gid} home={folder}/mail/%u
  result_internalfail = continue
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={folder}/mail/%u allow_all_users=yes
}}
plugin {{
  acl = vfile
  quota = count:quota
  quota_vsizes = yes
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {server.starttls_port}
  }}
  inet_listener imaps {{
    port = {server.port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""
_FULL = """
namespace inbox {{
  inbox = yes
  separator = /
  mailbox Rubbish {{
    special_use = \\Junk
  }}
}}
"""
_LIMITED = """
imap_capability = IMAP4rev1 LITERAL+ NAMESPACE
namespace inbox {{
  inbox = yes
  prefix = INBOX.
  separator = .
}}
"""
_UNPRIVILEGED = """
default_internal_user = {owner.pw_name}
default_login_user = {owner.pw_name}
default_internal_group = {group}
"""
_OAUTH = """

passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth.conf
  result_failure = return-fail
}}
"""
_OAUTH_CHECK = """
introspection_mode = post
introspection_url = {url}
username_attribute = email
active_attribute = active
active_value = true
"""
