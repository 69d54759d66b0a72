"""Accounts, Thunderbird and desktop habits. Each change takes effect at once."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLayout, QLineEdit, QScrollArea, QSpinBox, QWidget

from spamtrainer import autostart
from spamtrainer.gui import habits, tray
from spamtrainer.gui.pages.base import Page
from spamtrainer.gui.pages.settings.account import AccountCard
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.card import Card
from spamtrainer.gui.widgets.dialogs import inform
from spamtrainer.gui.widgets.plain import Line, button, column, field, form, heading, label, named, panel, row
from spamtrainer.options import Value
from spamtrainer.store.settings import GENERAL
from spamtrainer.store.store import Store
from spamtrainer.thunderbird import install
from spamtrainer.thunderbird.link import Link

_CLIENTS = {
    "google-client-id": "Google client id",
    "google-client-secret": "Google client secret",
    "microsoft-client-id": "Microsoft client id",
}


class SettingsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: dict[str, AccountCard] = {}
        self._accounts = column()
        add = button("Add account…", partial(session.guide, lambda setup: setup.add_account()))
        add.setEnabled(not session.demo)
        sections = column(
            _section("Accounts", self._accounts, row(add, None)),
            _section("Thunderbird", self._thunderbird()),
            _section("Desktop", self._desktop()),
            _section("Advanced", self._advanced()),
            None,
            spacing=20,
        )
        sections.setContentsMargins(0, 0, 12, 0)
        inside = panel(sections)
        inside.setMaximumWidth(self.fontMetrics().horizontalAdvance("n") * 110)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(inside)
        summary = (
            "In the demo, nothing outside it can be changed."
            if session.demo
            else "Changes take effect at once."
        )
        self.lay_out("Settings", summary, named(scroller, "Settings"))
        session.accounts_changed.connect(self._list_accounts)
        self._list_accounts()

    def showEvent(self, event: QShowEvent) -> None:
        self.invalidate()  # the add-on may have come or gone
        super().showEvent(event)

    def refresh(self) -> None:
        def read(store: Store) -> tuple[dict[str, Value], bool, bool]:
            values = {key: store.settings.get(key) for key in GENERAL}
            return values, install.installed(store.home), Link(store).connected()

        self.session.read(read).then(lambda found: self._show(*found))

    def _show(self, values: dict[str, Value], installed: bool, connected: bool) -> None:
        if not self.poll.hasFocus():
            self.poll.setValue(int(values["poll-seconds"]))
        for key, line in self.clients.items():
            if not line.hasFocus():
                line.setText(str(values[key]))
        self.add_on.setText(
            "The add-on is connected."
            if connected
            else "The add-on is set up. Thunderbird is closed, or has yet to install it."
            if installed
            else "The add-on lets you mark mail inside Thunderbird, and sorts every account that it has."
        )
        self.install.setText("Train from its folders…" if connected else "Set up the add-on…")
        self.uninstall.setVisible(installed)

    def _list_accounts(self) -> None:
        addresses = [account.address for account in self.session.snapshot.accounts]
        for address in self.cards.keys() - addresses:
            self.cards.pop(address).deleteLater()
        for address in addresses:
            if address not in self.cards:
                self.cards[address] = AccountCard(self.session, address)
                self._accounts.addWidget(self.cards[address])

    def _thunderbird(self) -> QWidget:
        self.add_on = label()
        self.install = button(
            "Set up the add-on…", partial(self.session.guide, lambda setup: setup.use_thunderbird())
        )
        self.uninstall = button("Remove", self._uninstall)
        self.install.setEnabled(not self.session.demo)
        layout = row(self.add_on, self.install, self.uninstall)
        layout.setStretchFactor(self.add_on, 1)
        card = Card(layout)
        self.uninstall.hide()
        return card

    def _uninstall(self) -> None:
        self.session.write(lambda store: install.uninstall(store.home)).then(partial(inform, self))

    def _desktop(self) -> QWidget:
        self.at_login = QCheckBox("Start when I log in")
        self.at_login.setChecked(not self.session.demo and autostart.enabled())
        self.at_login.setEnabled(not self.session.demo)
        self.at_login.clicked.connect(self._start_at_login)
        self.habits = {habit: QCheckBox(habit.text) for habit in (habits.STAY, habits.NOTIFY, habits.REMIND)}
        for habit, box in self.habits.items():
            box.setChecked(habit.on(self.session.memory))
            box.toggled.connect(partial(self.session.memory.setValue, habit.key))
        layout = column(self.at_login, *self.habits.values())
        if not tray.available():
            for habit in (habits.STAY, habits.NOTIFY):
                self.habits[habit].setEnabled(False)
            layout.addWidget(
                label(
                    "This desktop has no tray, so closing the window quits. Minimise it to keep sorting.",
                    muted=True,
                )
            )
        return Card(layout)

    def _start_at_login(self, on: bool) -> None:
        job = self.session.read(lambda _: autostart.set_enabled(on))
        job.always(lambda: self.at_login.setChecked(autostart.enabled()))

    def _advanced(self) -> QWidget:
        self.poll = named(QSpinBox(minimum=1, maximum=3600, suffix=" seconds"), "Look for mail every")
        self.poll.editingFinished.connect(lambda: self._change("poll-seconds", self.poll.value()))
        self.clients = {
            key: field(title, placeholder="Only for signing in through the browser")
            for key, title in _CLIENTS.items()
        }
        self.clients["google-client-secret"].setEchoMode(QLineEdit.EchoMode.PasswordEchoOnEdit)
        for key, line in self.clients.items():
            line.editingFinished.connect(
                lambda key=key, line=line: self._change(key, line.text().strip() or None)
            )
        return Card(
            form(
                (
                    "Look for mail every",
                    row(self.poll, label("if the server does not announce it", muted=True, wrap=False), None),
                ),
                *((_CLIENTS[key], line) for key, line in self.clients.items()),
                ("Data folder", Line(str(self.session.home))),
            )
        )

    def _change(self, key: str, value: Value | None) -> None:
        self.session.write(lambda store: store.settings.change({key: value}))


def _section(title: str, *parts: QWidget | QLayout) -> QLayout:
    return column(heading(title, 1.1), *parts, spacing=6)
