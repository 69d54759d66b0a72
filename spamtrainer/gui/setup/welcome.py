"""The first screen: an address, or one of the ways that need none."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLabel

from spamtrainer.errors import Problem
from spamtrainer.gui import theme
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.plain import button, column, field, form, label, panel, row

if TYPE_CHECKING:
    from spamtrainer.gui.setup.flow import Setup


class Welcome(Step):
    def __init__(self, setup: "Setup", *, first: bool) -> None:
        super().__init__(
            setup,
            "Welcome to spamtrainer" if first else "Add an account",
            "spamtrainer learns what you call spam, and moves it to Junk. You keep your mail program. "
            "Nothing is deleted, and nobody else sees your mail.",
        )
        self.address = field("Email address", placeholder="name@example.org")
        self.address.textChanged.connect(self._advise)
        self.advice = Banner(closable=False)
        manual = button("Enter server details…", lambda: self._go_on(search=False))
        buttons = self.buttons("Continue", self._go_on, manual, leave="Not now" if first else "Cancel")
        others = row(
            button("I use Thunderbird", setup.use_thunderbird),
            button("Train from mail files…", setup.use_files),
            button("Try the demo", self._open_demo),
            None,
        )
        below = panel(column(24, label("Or start another way", muted=True), others))
        self.lay_out(form(("Email &address", self.address)), self.advice, buttons=column(buttons, below))
        below.setVisible(first)
        if first:
            logo = QLabel()
            logo.setPixmap(theme.app_icon().pixmap(64))
            self.body.insertWidget(0, logo)
        self.setFocusProxy(self.address)

    def _open_demo(self) -> None:
        self.setup.demo_wanted.emit()
        self.advice.say("The demo will open in a window of its own in a few seconds.")

    def _advise(self, address: str) -> None:
        from spamtrainer.thunderbird.link import suggested_for

        try:
            suggested = suggested_for(address.strip())
        except Problem:  # it is only half typed
            suggested = False
        if suggested:
            self.advice.say(
                "Microsoft lets in only programs that are registered with it. Thunderbird is, and spamtrainer can "
                "work inside it.",
                ("Use Thunderbird", self.setup.use_thunderbird),
            )
        else:
            self.advice.hide()

    def _go_on(self, *, search: bool = True) -> None:
        from spamtrainer.imap import discovery

        address = self.address.text().strip()
        try:
            guess = discovery.Found(discovery.guess(address), "")
        except Problem as problem:
            self.fail(problem if address else "Type your email address to begin.")
            return
        if known := self.session.account(address):
            self.setup.sign_in(discovery.described(known, "your settings"))
        elif search:
            job = self.session.jobs.in_thread(
                "Looking for your mail server", lambda _: discovery.discover(address)
            )
            self.work(job).then(lambda found: self.setup.sign_in(found or guess))
        else:
            self.setup.sign_in(guess)
