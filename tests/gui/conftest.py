import pytest

from tests.gui import driving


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
    return shown


@pytest.fixture
def settle(session):
    """Call it to run the event loop until no job is left and no page is about to refresh."""
    return lambda: driving.settle(session)
