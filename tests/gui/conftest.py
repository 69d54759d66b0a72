import pytest

from tests.gui import driving


def pytest_itemcollected(item):
    # The off-screen platform warns of what it lacks, which says nothing about our code.
    item.add_marker(pytest.mark.qt_log_ignore("This plugin does not support", extend=True))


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
