"""Training from an account's folders."""

from typing import TYPE_CHECKING

from spamtrainer.gui.learning import training_report
from spamtrainer.gui.setup.picker import FolderPicker, Pick
from spamtrainer.gui.setup.step import Step
from spamtrainer.gui.widgets.folders import titled
from spamtrainer.gui.widgets.plain import label
from spamtrainer.imap.folders import Role
from spamtrainer.progress import Progress
from spamtrainer.verdict import Label

if TYPE_CHECKING:
    from spamtrainer.gui.setup.flow import Setup
    from spamtrainer.sorting.browser import Browser


class Folders(Step):
    def __init__(self, setup: "Setup") -> None:
        super().__init__(
            setup,
            "Where is your good mail, and your spam?",
            "spamtrainer learns from the recent messages in these folders, without changing them or marking them read.",
        )
        self.picker = FolderPicker()
        note = label(
            "You will be shown whatever looks misplaced. If the inbox is full of spam, untick it.", muted=True
        )
        self.lay_out(self.picker, note, buttons=self.buttons("Learn", self._learn, leave="Not now"))
        self.setFocusProxy(self.picker)
        self._list()

    def _list(self) -> None:
        def picks(browser: "Browser", _: Progress) -> list[Pick]:
            suggested = browser.suggest()
            labels = dict.fromkeys(suggested.ham, Label.HAM) | dict.fromkeys(suggested.spam, Label.SPAM)
            return [
                Pick((address, folder.name), title, folder.role, labels.get(folder.name))
                for folder, title in titled(browser.folders())
                if folder.role is not Role.ALL
            ]

        address = self.setup.address
        job = self.work(self.session.servers.browse(address, picks, "Listing your folders"))
        job.then(self.picker.fill).failed(lambda error: self.fail(error, ("Try again", self._list)))

    def _learn(self) -> None:
        chosen = self.picker.labels()
        if not chosen:
            self.fail("Tick at least one folder to learn from.")
            return
        ham, spam = ([folder for (_, folder), given in chosen.items() if given is kind] for kind in Label)
        servers = self.session.servers
        job = servers.browse(
            self.setup.address,
            lambda browser, progress: browser.train(ham, spam, progress=progress),
            "Reading",
        )
        self.work(servers.hold(job)).then(lambda changes: self.session.say(training_report(changes)))
        job.then(lambda _: self.setup.trained())
