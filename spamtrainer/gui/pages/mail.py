"""The mail on the servers: read, search and mark."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox

from spamtrainer.gui import words
from spamtrainer.gui.listing import Listing
from spamtrainer.gui.pages.base import MARGIN, Page
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.browser import MessageBrowser
from spamtrainer.gui.widgets.folders import FolderList
from spamtrainer.gui.widgets.plain import Line, button, column, enlarge, panel, row, search_field
from spamtrainer.verdict import Verdict


class MailPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.aside = self.folders = FolderList(session)
        self.title = enlarge(Line("Mail"), 1.4)
        self.count = Line(muted=True)
        self.search = search_field("Search this folder")
        self.bodies = QCheckBox("In the text too")
        self.sort = button("Sort now", session.sort_now, "sort")
        self.sort.setToolTip("Look for new mail and sort it (F5)")
        self.advice = Banner(closable=False)
        self.browser = MessageBrowser(session, name="Mail")
        self.listing = Listing(self.browser)
        self._controls = panel(row(self.bodies, self.search, self.sort))
        top = row(column(self.title, self.count, spacing=2), self._controls)
        top.setStretch(0, 1)
        layout = column(top, self.advice, self.browser, margin=MARGIN, spacing=10)
        layout.setStretchFactor(self.browser, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.browser)
        self.bodies.hide()

        self._opened = False
        self._typing = QTimer(self, singleShot=True, interval=300)
        self._typing.timeout.connect(self._open)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self.browser.setFocus)
        self.bodies.toggled.connect(self._open)
        self.folders.chosen.connect(self._change_folder)
        self.listing.counted.connect(self._show_count)
        session.accounts_changed.connect(self._open)
        session.mail_changed.connect(self.invalidate)
        session.sort_wanted.connect(self._offer_old_spam)
        session.status_changed.connect(self._advise)
        self._open()
        self._advise()

    def refresh(self) -> None:
        if self._opened:
            self.listing.refresh()
            self.folders.refresh()
        else:
            self._open()

    def hideEvent(self, event: QHideEvent) -> None:
        self.invalidate()  # out of sight, the list is not kept up to date

    def _change_folder(self) -> None:
        if not self.folders.by_keyboard:
            self.browser.list.setFocus()
        self.search.clear()
        self._open()

    def _open(self) -> None:
        self._typing.stop()
        place, text = self.folders.current(), self.search.text().strip()
        self.bodies.setVisible(bool(text))
        self._controls.setVisible(place is not None)
        self.title.setText(place.title if place else "Mail")
        self.count.setText(place.address if place else "")
        self.listing.close()
        self._opened = bool(place) and self.isVisible()  # a window in the tray fetches nothing
        if place:
            if self._opened:
                self.listing.open(place.address, place.folder, text, self.bodies.isChecked())
                self.folders.refresh()
            return
        add = ("Add an account…", lambda: self.session.guide(lambda setup: setup.add_account()))
        if not self.session.loaded:
            self.browser.list.say("")
        elif self.session.snapshot.thunderbird:
            text = "Mark it there. What spamtrainer moves shows under Activity, and what it is unsure of under Review."
            self.browser.list.say("Your mail is in Thunderbird", text, add)
        else:
            text = "Add an account to have its mail sorted. You can also drop mail files on this window to train."
            self.browser.list.say("No account yet", text, add)

    def _show_count(self, shown: int, total: int) -> None:
        found = " found" if self.search.text().strip() else ""
        part = f"the newest {shown:,} of " if shown < total else ""
        if place := self.folders.current():
            self.count.setText(f"{place.address}  ·  {part}{words.count(total)}{found}")

    def _advise(self) -> None:
        snapshot, place = self.session.snapshot, self.folders.current()
        if place is None:
            self._open()
        trials = [health.trial for health in snapshot.health if place and health.address == place.address]
        if place and (text := snapshot.counts.shortfall() or "".join(trials)):
            self.advice.say(text, ("Learn from folders…", self._learn))
        else:
            self.advice.hide()

    def _offer_old_spam(self) -> None:
        """Sorting leaves mail that was there already, which would look like a failure with spam in view."""
        place = self.folders.current()
        account = self.session.account(place.address) if place else None
        watched = place and account and place.folder in account.watched
        spam = any(row.verdict is Verdict.SPAM and not row.taught for row in self.browser.table.rows)
        if watched and spam and self.isVisible():
            self.session.offer_resort()

    def _learn(self) -> None:
        if place := self.folders.current():
            self.session.guide(lambda setup: setup.choose_folders(place.address))
