"""A real Thunderbird, driven through Marionette. It starts only in a network namespace with only loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests import servers
from tests.servers import DOVECOT, HOST, PASSWORD, free_port

with warnings.catch_warnings(action="ignore"):  # it imports telnetlib
    from marionette_driver.addons import Addons
    from marionette_driver.marionette import Marionette

ADDON = "addon@spamtrainer.invalid"
BUTTON = "document.querySelector('#unifiedToolbarContent [extension] button, #unifiedToolbarContent button[extension]')"
VERDICT = "pane.messageBrowser.contentDocument.querySelector('[id$=messageDisplayAction-toolbarbutton]')"
ROOT = Path(__file__).parents[2]
PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"])
PATIENCE = 240
"""No check needs anything to be quick: this only ends the wait for what will never happen."""


def wait_until(condition, timeout=PATIENCE):
    """With pauses, since each look keeps Thunderbird from its work."""
    return servers.wait_until(lambda: condition() or time.sleep(0.1), timeout)


def isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def in_namespace(*words):
    """A command that runs these words with no network but its own loopback, and leaves nothing running."""
    # Dovecot must not be root where it could not change to another user, hence the second mapping.
    user = [] if os.getuid() == 0 else ["--map-root-user"]
    back = "" if os.getuid() == 0 else f"unshare --map-user={os.getuid()} --map-group={os.getgid()}"
    script = f'{shutil.which("ip", path=PATH)} link set lo up && {back} "$@"'
    return [
        "unshare",
        *user,
        "--net",
        "--pid",
        "--mount-proc",
        "--kill-child",
        "sh",
        "-c",
        script,
        "-",
        *words,
    ]


def obstacle():
    """Why a real Thunderbird cannot be had here; empty if it can."""
    if sys.platform != "linux":
        return "network namespaces need Linux"
    programs = ("thunderbird", "Xvfb", "xdotool", "unshare", "ip")
    missing = [name for name in programs if not shutil.which(name, path=PATH)] + ["dovecot"] * (not DOVECOT)
    if DOVECOT and not any(Path("/usr").glob("lib*/dovecot/pop3")):
        missing.append("dovecot-pop3d")
    if missing:
        return f"not installed: {', '.join(missing)}"
    trial = subprocess.run(in_namespace("true"), capture_output=True, text=True)
    return f"no network namespace can be made: {trial.stderr.strip()}" if trial.returncode else ""


_PREFERENCES = {
    "mail.shell.checkDefaultClient": False,
    "mail.provider.suppress_dialog_on_startup": True,
    "mail.accounthub.enabled": False,
    "mail.inappnotifications.enabled": False,
    "mail.rights.version": 99,
    "mailnews.start_page.enabled": False,
    "mailnews.database.global.indexer.enabled": False,
    "mailnews.mark_message_read.auto": False,
    "mail.biff.show_alert": False,
    "mail.biff.play_sound": False,
    "mail.spam.markAsNotJunkMarksUnRead": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.manage-offline-status": False,
    "offline.autoDetect": False,
    "devtools.console.stdout.content": True,
    "mail.accountmanager.localfoldersserver": "server0",
    "mail.account.account0.server": "server0",
    "mail.server.server0.hostname": "Local Folders",
    "mail.server.server0.name": "Local Folders",
    "mail.server.server0.type": "none",
    "mail.server.server0.userName": "nobody",
    "mail.accountmanager.defaultaccount": "account1",
}

# Scripts run in the main window, with these in scope.
_PRELUDE = """
const resolve = arguments[arguments.length - 1];
const { MailServices } = ChromeUtils.importESModule("resource:///modules/MailServices.sys.mjs");
const tabmail = document.getElementById("tabmail");
const pane = tabmail.tabInfo[0].chromeBrowser.contentWindow;
const server = (account) => MailServices.accounts.getAccount(`account${account}`).incomingServer;
const folder = (name, account = 1) =>
  server(account).rootFolder.descendants.find((each) => each.name.toLowerCase() === name.toLowerCase());
const headers = (name, account) => [...(folder(name, account)?.messages ?? [])];
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
"""

# A notification's own window would cover buttons and close menus, at moments of its choosing.
_RECORD_NOTICES = """
const notices = (window.notices = []);
const service = {
  QueryInterface: ChromeUtils.generateQI(["nsIAlertsService"]),
  showAlert: (alert) => notices.push(alert.text),
  closeAlert() {},
};
const factory = { createInstance: (kind) => service.QueryInterface(kind) };
Components.manager.QueryInterface(Ci.nsIComponentRegistrar)
  .registerFactory(Services.uuid.generateUUID(), "", "@mozilla.org/alerts-service;1", factory);
"""


class Thunderbird:
    """A context manager. `accounts` are (type, port, address, server preferences), numbered from 1."""

    def __init__(self, accounts, home):
        self.accounts, self.home = accounts, home

    def __enter__(self):
        assert isolated(), "Thunderbird contacts the internet, so it runs only in a namespace of its own"
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            self.environment = os.environ | {
                "HOME": str(self.folder),
                "SPAMTRAINER_HOME": str(self.home),
                "DISPLAY": self._screen(stack),
                "DBUS_SESSION_BUS_ADDRESS": "disabled:",
                "MOZ_ENABLE_WAYLAND": "0",
                "MOZ_CRASHREPORTER_DISABLE": "1",
            }
            self._write_profile()
            self.process = None
            stack.callback(self.stop)
            self.start()
            self.run(
                """for (const [origin, user] of arguments[0]) {
                  const login = Cc["@mozilla.org/login-manager/loginInfo;1"].createInstance(Ci.nsILoginInfo);
                  login.init(origin, null, origin, user, arguments[1], "", "");
                  await Services.logins.addLoginAsync(login);
                }""",
                [
                    (f"{'imap' if kind == 'imap' else 'mailbox'}://{HOST}", user)
                    for kind, _, user, _ in self.accounts
                ],
                PASSWORD,
            )
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _screen(self, stack):
        # With no socket file, the display exists only in this namespace.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "unix"]
        screen = stack.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )
        stack.callback(screen.terminate)
        return f":{int(screen.stdout.readline())}"

    def _write_profile(self):
        self.port = free_port()
        numbers = range(1, len(self.accounts) + 1)
        preferences = _PREFERENCES | {
            "marionette.port": self.port,
            "mail.accountmanager.accounts": ",".join(f"account{number}" for number in (*numbers, 0)),
        }
        for number, (kind, port, address, extra) in zip(numbers, self.accounts, strict=True):
            server = {"type": kind, "hostname": HOST, "port": port, "userName": address, "name": address}
            server |= {"socketType": 0, "authMethod": 3, "login_at_startup": False, "check_new_mail": False}
            preferences |= {
                f"mail.server.server{number}.{key}": value for key, value in (server | extra).items()
            }
            preferences |= {
                f"mail.account.account{number}.server": f"server{number}",
                f"mail.account.account{number}.identities": f"id{number}",
                f"mail.identity.id{number}.useremail": address,
            }
        lines = (
            f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in preferences.items()
        )
        (self.folder / "profile").mkdir()
        (self.folder / "profile" / "prefs.js").write_text("".join(lines))

    def start(self):
        assert isolated()
        options = ["--no-remote", "--marionette", "--remote-allow-system-access"]
        # Only the registered launcher may tell the host where the data is.
        environment = {key: value for key, value in self.environment.items() if key != "SPAMTRAINER_HOME"}
        with (self.folder / "log").open("wb") as log:
            command = ["thunderbird", *options, "--profile", self.folder / "profile"]
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, process_group=0)
        wait_until(lambda: b"Listening on port" in (self.folder / "log").read_bytes())
        self.driver = Marionette(HOST, port=self.port, socket_timeout=2 * PATIENCE)
        self.driver.start_session(timeout=PATIENCE)
        self.driver.set_context("chrome")
        self.driver.timeout.script = PATIENCE
        ready = (
            "return !!document.getElementById('tabmail')?.tabInfo[0]?.chromeBrowser?.contentWindow.folderTree"
        )
        wait_until(lambda: self.driver.execute_script(ready))
        self.run(f"window.moveTo(0, 0); window.resizeTo(1280, 800); {_RECORD_NOTICES}")

    def stop(self):
        if not self.process:
            return
        with suppress(Exception):
            self.driver._send_message("Marionette:Quit", {"flags": ["eForceQuit"]})
            self.driver.delete_session(send_request=False)
            self.process.wait(PATIENCE)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, 9)
        self.process.wait()

    def run(self, script, *arguments):
        """Run the body of an async function with Thunderbird's own privileges."""
        body = f"{_PRELUDE}(async () => {{ {script} }})().then((value) => resolve({{ value }}), "
        body += "(error) => resolve({ error: `${error}\n${error.stack}` }));"
        outcome = self.driver.execute_async_script(body, arguments, sandbox="system")
        assert "error" not in outcome, outcome["error"]
        return outcome.get("value")

    def spamtrainer(self, *words):
        command = [sys.executable, "-m", "spamtrainer", *words]
        return subprocess.run(
            command, env=self.environment, check=True, capture_output=True, text=True
        ).stdout

    def install(self):
        """As a user does: the command, and then the file that it names."""
        Addons(self.driver).install(self.spamtrainer("thunderbird", "install").rpartition("pick ")[2].strip())

    def host(self):
        """The host that this Thunderbird has started, once there is one."""

        def find():
            for child in psutil.Process(self.process.pid).children():
                with suppress(psutil.Error):
                    if child.cmdline()[-2:] == ["thunderbird", "host"]:
                        return child
            return None

        return wait_until(find)

    def kill_host(self):
        host = self.host()
        host.kill()
        wait_until(lambda: not host.is_running())

    def notices(self):
        return self.run("return window.notices")

    def errors(self):
        """What the add-on has thrown and not caught, but for requests of pages that were closed."""
        return self.run(
            """return Services.console.getMessageArray()
              .filter((entry) => entry instanceof Ci.nsIScriptError && entry.sourceName.startsWith("moz-extension:"))
              .filter((entry) => !entry.flags).map((entry) => entry.message)
              .filter((message) => !message.includes("after context unloaded"));"""
        )

    def fetch(self, name="Inbox", account=1):
        self.run(
            """const [name, account] = arguments;
            if (server(account).type === "pop3") server(account).getNewMessages(folder(name, account), msgWindow, null);
            else folder(name, account)?.updateFolder(null);""",
            name,
            account,
        )

    def mail(self, name="Inbox", account=1):
        """A folder as Thunderbird knows it: each message's keywords and junk score, by subject."""
        return self.run(
            """return Object.fromEntries(headers(...arguments).map((header) => [header.mime2DecodedSubject,
              { keywords: header.getStringProperty("keywords"), junk: header.getStringProperty("junkscore") }]));""",
            name,
            account,
        )

    def size(self, name):
        return self.run("return folder(arguments[0])?.getTotalMessages(false)", name)

    def download(self, name):
        """Have a folder's messages on disk, as Thunderbird does by itself when it is idle."""
        self.run(
            "await new Promise((done) => folder(arguments[0])"
            ".downloadAllForOffline({ OnStartRunningUrl() {}, OnStopRunningUrl: () => done() }, null))",
            name,
        )

    def select(self, subjects, name="Inbox", account=1):
        def listed():
            self.fetch(name, account)
            return set(subjects) <= set(self.mail(name, account))

        wait_until(listed)
        self.run(
            """const [subjects, name, account] = arguments;
            tabmail.switchToTab(0);
            pane.displayFolder(folder(name, account));
            const rows = () => headers(name, account).filter((header) => subjects.includes(header.mime2DecodedSubject))
              .map((header) => pane.gDBView.findIndexOfMsgHdr(header, true));
            while (!pane.gDBView || rows().some((row) => row > 1e9)) await sleep(50);
            pane.threadTree.selectedIndices = rows();
            const shown = () => subjects.length > 1
              ? !pane.multiMessageBrowser.hidden
              : pane.messageBrowser.contentWindow.gMessage?.mime2DecodedSubject === subjects[0];
            while (!shown()) await sleep(50);""",
            subjects,
            name,
            account,
        )
        if len(subjects) == 1:
            wait_until(lambda: "·" in self.verdict())

    def verdict(self):
        return self.run(f"return {VERDICT}?.label ?? ''")

    def command(self, name, argument="undefined"):
        """One of Thunderbird's own menu commands."""
        self.run(f"pane.commandController.doCommand({name!r}, {argument})")

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def click(self, element, button=1):
        """Click, with the real pointer, what a JavaScript expression gives."""

        def aimed():
            x, y, under = self.run(
                f"""let found, box;
                while (!(box = (found = {element})?.getBoundingClientRect())?.width) await sleep(50);
                const view = found.ownerDocument.defaultView;
                return [view.mozInnerScreenX + box.x + box.width / 2, view.mozInnerScreenY + box.y + box.height / 2,
                  found.matches(":hover")];"""
            )
            self.xdotool("mousemove", int(x) + 1, int(y), "mousemove", int(x), int(y))
            return under

        wait_until(aimed)
        self.xdotool("click", button)

    def menu(self, target, popup, item, opened=lambda: None):
        """Right-click the target, and choose one of the add-on's entries."""
        self.click(target, button=3)
        prelude = f"""const popup = pane.document.getElementById("{popup}");
            const entry = () => popup.querySelector('menuitem[id*="spamtrainer"][label="{item}"]');"""
        self.run(
            prelude
            + """while (popup.state !== "open" || !entry()) await sleep(50);
            entry().closest("menu").openMenu(true);
            while (entry().parentNode.state !== "open") await sleep(50);"""
        )
        opened()
        self.run(prelude + "entry().parentNode.activateItem(entry());")

    def folder_menu(self, name, item, account=1, **options):
        row = f"pane.folderPane.getRowForFolder(folder({name!r}, {account}))?.querySelector('.name')"
        self.menu(row, "folderPaneContext", item, **options)

    def open_options(self):
        self.run(
            "await WebExtensionPolicy.getByID(arguments[0]).extension.apiManager.global.openOptionsPage("
            "WebExtensionPolicy.getByID(arguments[0]).extension)",
            ADDON,
        )

    def page(self, name, expression="document.body?.innerText"):
        """Evaluate an expression in one of the add-on's pages. Empty if that page is not open."""
        return self.run(
            """const [name, expression, addon] = arguments;
            const find = () => [...WebExtensionPolicy.getByID(addon).extension.views]
              .find((each) => each.uri.spec.includes(`/${name}.html`));
            const view = find(), manager = view?.xulBrowser?.messageManager;
            if (!manager) return "";
            let answer;
            const hear = (message) => (answer = { data: message.data }), topic = `test:${Math.random()}`;
            manager.addMessageListener(topic, hear);
            const script = `{ const { document } = content; sendAsyncMessage("${topic}", ${expression}); }`;
            manager.loadFrameScript(`data:,${encodeURIComponent(script)}`, false);
            while (!answer && find() === view) await sleep(10);
            return answer?.data ?? "";""",
            name,
            expression,
            ADDON,
        )

    def screenshot(self, path, *options):
        subprocess.run(["import", "-window", "root", *options, path], env=self.environment, check=True)
