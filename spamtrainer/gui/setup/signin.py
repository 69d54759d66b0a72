"""Signing in to a server: for a new account, a changed password, or changed details."""

import os
import textwrap
import webbrowser
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QComboBox, QLayout, QLineEdit, QSpinBox

from spamtrainer.account import Account, Security
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.widgets.dialogs import confirm
from spamtrainer.gui.widgets.plain import button, column, field, form, label, named, panel, row
from spamtrainer.imap import discovery, oauth, secrets, tls
from spamtrainer.imap.problems import PasswordRejected, UntrustedCertificate
from spamtrainer.imap.signin import connect
from spamtrainer.progress import Progress
from spamtrainer.sorting.accounts import add_account
from spamtrainer.store.store import Store

if TYPE_CHECKING:
    from spamtrainer.gui.setup.flow import Setup

_NO_KEYRING = (
    "This computer has no keyring to keep the password in, so spamtrainer will ask for it at each start. "
    "To avoid that, give a password command under Server details."
)


class SignIn(Step):
    def __init__(self, setup: "Setup", found: discovery.Found, then: Callable[[Account], None]) -> None:
        self._account = account = found.account
        self._provider = found.oauth or account.oauth
        self._then = then
        super().__init__(
            setup,
            f"Sign in as {account.address}",
            f"Your mail server is {account.host}, going by {found.source}."
            if found.source
            else "Give the details of your IMAP server. Your mail program's account settings show them.",
        )
        self.password = field("Password")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.host = field("Server", account.host)
        self.port = named(QSpinBox(minimum=1, maximum=65535), "Port")
        self.port.setValue(account.port)
        self.security = named(QComboBox(), "Encryption")
        self.security.addItems([security.name for security in Security])
        self.security.setCurrentText(account.security.name)
        self.security.currentTextChanged.connect(self._usual_port)
        self.user = field("User name", account.user)
        self.ca_file = field("Certificate authority file", account.ca_file, "Only for a private authority")
        self.command = field(
            "Password command", account.password_command, "Optional: a command that prints it"
        )
        self.details = QCheckBox("Server &details")
        self._form = form(
            ("&Password", self.password),
            ("", self.details),
            ("Server", row(self.host, self.port, self.security)),
            ("&User name", self.user),
            ("&CA file", self.ca_file),
            ("Password c&ommand", self.command),
        )
        self.hint = label(found.hint, muted=True, selectable=True)
        self.keyring = label(_NO_KEYRING, muted=True)
        self.client = {
            f"{self._provider}-client-{part}": field(f"Client {part}")
            for part in ("id", "secret")
            if self._provider and (part == "id" or oauth.SERVICES[self._provider].has_secret)
        }
        self._client_form = panel(form(*((line.accessibleName(), line) for line in self.client.values())))
        notes = column(self._client_form, self.hint, self.keyring)
        self.lay_out(self._form, notes, buttons=self._buttons())
        self._form.setRowVisible(0, not account.oauth)
        self.details.toggled.connect(self._show_details)
        self.details.setChecked(not found.source)
        self._show_details(not found.source)
        self.hint.setVisible(bool(found.hint))
        self.keyring.hide()
        self._client_form.hide()
        self.setFocusProxy(self.forward if account.oauth else self.password)
        self._probe = self.session.jobs.in_thread("", lambda _: secrets.have_keyring())
        self._probe.then(
            lambda present: self.keyring.setVisible(not present and not account.password_command)
        )

    def _buttons(self) -> QLayout:
        if not self._provider:
            return self.buttons("Sign in", self._with_password)
        in_browser = f"Sign in with {oauth.SERVICES[self._provider].name}…"
        if self._account.oauth:
            return self.buttons(in_browser, self._with_browser)
        return self.buttons("Sign in", self._with_password, button(in_browser, self._with_browser))

    def leave(self) -> None:
        self._probe.cancel()
        super().leave()

    def _show_details(self, shown: bool) -> None:
        for number in range(2, self._form.rowCount()):
            self._form.setRowVisible(number, shown)

    def _usual_port(self, name: str) -> None:
        if self.port.value() in discovery.PORTS.values():
            self.port.setValue(discovery.PORTS[Security[name]])

    def _entered(self) -> Account:
        host, port = self.host.text().strip(), self.port.value()
        ca_file = self.ca_file.text().strip()
        ca_file = ca_file and os.path.abspath(os.path.expanduser(ca_file))
        same_trust = (host, port, ca_file) == (self._account.host, self._account.port, self._account.ca_file)
        return replace(
            self._account,
            host=host,
            port=port,
            security=Security[self.security.currentText()],
            user=self.user.text().strip(),
            ca_file=ca_file,
            password_command=self.command.text().strip(),
            fingerprint=self._account.fingerprint if same_trust else "",
        )

    def _with_password(self) -> None:
        account, password = self._entered(), self.password.text()
        if not account.host:
            self.fail("Give the name of your IMAP server under Server details.")
        elif password or account.password_command or self.session.account(account.address):
            self._try(account, lambda _: None if account.password_command else password or None)
        else:
            self.fail("Type your password to sign in.")

    def _with_browser(self) -> None:
        account = replace(self._entered(), oauth=self._provider)
        typed = {key: text for key, line in self.client.items() if (text := line.text().strip())}

        def authorize(progress: Progress) -> str:
            with Store(self.session.home) as store:
                store.settings.change(typed)
                client = oauth.Client.from_settings(account.oauth, store.settings.get)
            return oauth.authorize(account, client, self._open_browser, progress)

        self._try(account, authorize)

    def _open_browser(self, url: str) -> None:
        """On the job's thread."""
        if not webbrowser.open(url):
            self.session.jobs.post(partial(self._offer_link, url))

    def _offer_link(self, url: str) -> None:
        copy = ("Copy link", lambda: QGuiApplication.clipboard().setText(url))
        self.problem.say("No browser opened: copy the link, and open it in yours.", copy)

    def _try(self, account: Account, obtain: Callable[[Progress], str | None]) -> None:
        old = self.session.account(account.address)

        def sign_in(progress: Progress) -> None:
            secret = obtain(progress)
            progress(f"Signing in to {account.host}", 0, None)
            account.check()
            with connect(account, secret) as connection, Store(self.session.home) as store:
                progress(f"Signing in to {account.host}", 0, None)  # keep nothing once the user has cancelled
                if secret:
                    if old:
                        secrets.erase(old)
                    secrets.save(account, secret)
                add_account(store, account, connection, progress)

        job = self.work(self.session.jobs.in_thread("Signing in", sign_in))
        job.then(lambda _: self.work(self.session.look()).then(lambda _: self._then(account)))
        job.failed(lambda error: self._refused(account, obtain, error))

    def _refused(self, account: Account, obtain: Callable[[Progress], str | None], error: Exception) -> None:
        self.fail(error)
        self._client_form.setVisible(bool(account.oauth))
        if isinstance(error, PasswordRejected) and self.password.isVisible():
            self.password.setFocus()
            self.password.selectAll()
        if isinstance(error, UntrustedCertificate) and error.fingerprint:
            pinned = replace(account, fingerprint=error.fingerprint)

            def trust() -> None:
                self._account = pinned
                self._try(pinned, obtain)

            text = f"The certificate of {account.host} is not trusted: check the server's name, or the certificate."
            self.problem.say(text, ("See certificate…", lambda: self._ask_to_trust(pinned, trust)))

    def _ask_to_trust(self, account: Account, trust: Callable[[], None]) -> None:
        fingerprint = "\n".join(textwrap.wrap(tls.readable(account.fingerprint), 48))
        confirm(
            self,
            f"Trust this certificate for {account.host}?",
            "Your password has not been sent. Go on only if whoever runs the server confirms this SHA-256 "
            f"fingerprint:\n\n{fingerprint}",
            "Trust and sign in",
            trust,
        )
