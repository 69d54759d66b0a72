"""The strips above the pages: errors, accounts that need attention, and the demo's tips."""

from functools import partial

from PySide6.QtWidgets import QWidget

from spamtrainer.gui import words
from spamtrainer.gui.session import Session
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.empty import Choice
from spamtrainer.gui.widgets.plain import column
from spamtrainer.store.accounts import Health, Trouble


class Notices(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tip = Banner()
        self.account = Banner(warning=True, closable=False)
        self.setLayout(column(self.account, self.tip, spacing=1))
        session.status_changed.connect(self._show_trouble)
        if session.demo:
            self.tip.say(
                "This is a demo. Mark some messages, and watch new mail being sorted as it arrives.",
                ("See what moved", partial(session.go, "activity")),
                ("See the histogram", partial(session.go, "cutoffs")),
            )

    def _show_trouble(self) -> None:
        for health in self._session.servers.health:
            if health.trouble or health.held:
                text, choices = self._trouble(health) if health.trouble else self._held(health)
                self.account.say(text, *choices)
                return
        self.account.hide()

    def _trouble(self, health: Health) -> tuple[str, list[Choice]]:
        session = self._session
        again = ("Try again", session.servers.sort_now)
        sign_in = ("Sign in…", partial(session.guide, lambda setup: setup.sign_in_again(health.address)))
        match health.trouble:
            case Trouble.OFFLINE:
                moves = (
                    f"{words.count(health.wanted, 'move')} will be made" if health.wanted else "mail is moved"
                )
                return f"{health.problem} Your marks are kept, and {moves} once the server answers.", [again]
            case Trouble.PASSWORD_MISSING if not (
                (account := session.account(health.address)) and account.password_command
            ):
                return f"Sign in to {health.address} to go on sorting its mail.", [sign_in]
            case Trouble.OTHER:
                return health.problem, [again, ("Settings", partial(session.go, "settings"))]
            case Trouble.CERTIFICATE:
                return (
                    f"The certificate of the server for {health.address} is not trusted: sign in to check it.",
                    [sign_in],
                )
        return health.problem, [again, sign_in]

    def _held(self, health: Health) -> tuple[str, list[Choice]]:
        text = (
            f"{words.count(health.held)} of {health.address} would go to Junk, which is far more than usual. "
            "None has been moved."
        )
        return text, [
            ("See them", partial(self._session.go, "activity")),
            ("Move them", partial(self._answer, health.address, move=True)),
            ("Leave them", partial(self._answer, health.address, move=False)),
        ]

    def _answer(self, address: str, *, move: bool) -> None:
        from spamtrainer.store.decisions import Decisions

        answer = Decisions.release if move else Decisions.dismiss_held
        self._session.write(lambda store: answer(Decisions(store.db), address)).then(
            lambda _: self._session.servers.sort_now()
        )
