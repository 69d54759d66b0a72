"""OAuth from the window, with a local token server and a stand-in for the browser."""

from spamtrainer.imap import discovery
from tests.gui.driving import at_step, click, shown_text, until
from tests.imap.conftest import system_trusts_standins, vault  # noqa: F401
from tests.imap.test_oauth import CLIENTS, account, issuer  # noqa: F401


def test_the_client_is_asked_for_and_the_browser_signs_in(account, issuer, window, monkeypatch):  # noqa: F811
    monkeypatch.setattr("webbrowser.open", lambda url: issuer.browser(url) or True)
    at_step(window, "Welcome")
    window.setup.sign_in(discovery.Found(account, "a stand-in", oauth=account.oauth))
    step = at_step(window, "SignIn")
    click(step, "Sign in with")
    until(lambda: "needs an OAuth client" in shown_text(step))
    client = CLIENTS[account.oauth]
    for key, line in step.client.items():
        assert line.isVisible()
        line.setText(client.id if key.endswith("id") else client.secret)
    click(step, "Sign in with")
    until(at_step(window, "Folders").picker.labels)
    assert window.session.snapshot.accounts == (account,)
