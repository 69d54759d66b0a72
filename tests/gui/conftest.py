import pytest

from tests import samples
from tests.gui import driving


def pytest_itemcollected(item):
    # The off-screen platform warns of what it lacks, which says nothing about our code.
    item.add_marker(pytest.mark.qt_log_ignore(driving.UNSUPPORTED, extend=True))


@pytest.fixture(autouse=True)
def _own_desktop(tmp_path, monkeypatch):
    """No test looks a server up on the internet, or writes to the developer's own folders."""
    monkeypatch.setattr("spamtrainer.imap.discovery.discover", lambda address: None)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def box(mailbox, home):
    """A mailbox that is added and trained from Archive and Junk. Ask for it before `window`."""
    mailbox.seed([samples.ham(100), samples.spam(100), samples.ham(101), samples.spam(101)])
    driving.file_examples(mailbox)
    driving.add_and_train(home, mailbox.account)
    return mailbox


@pytest.fixture
def inbox(window):
    """The Mail page, once its first rows have their scores."""
    page = window.go("mail")
    driving.until(lambda: driving.scored(page.browser))
    return page


@pytest.fixture
def session(qtbot, home):
    from spamtrainer.gui.session import Session

    opened = Session(home)
    yield opened
    opened.close()


@pytest.fixture
def window(qtbot, session):
    """The main window, on show. Ask for `trained` before it to have examples."""
    from spamtrainer.gui.window import MainWindow

    shown = MainWindow(session)
    qtbot.addWidget(shown)
    shown.show()
    shown.activateWindow()
    driving.until(shown.isActiveWindow)
    return shown


@pytest.fixture
def settle(session):
    """Call it to run the event loop until no job is left and no page is about to refresh."""
    return lambda: driving.settle(session)
