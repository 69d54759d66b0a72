from types import SimpleNamespace

import dns.resolver
import pytest

from spamtrainer.account import Account, Security
from spamtrainer.errors import Problem
from spamtrainer.imap import discovery, oauth, providers
from tests.imap.standins import resolve, web

OWN = "autoconfig.example.org/mail/config-v1.1.xml"
WELL_KNOWN = "example.org/.well-known/autoconfig/mail/config-v1.1.xml"
ISPDB = "autoconfig.thunderbird.net/v1.1/"
HOSTS = ("autoconfig.example.org", "example.org", "autoconfig.thunderbird.net")


def server(host="imap.example.org", port=993, security="SSL", user="%EMAILADDRESS%", kind="imap"):
    fields = {"hostname": host, "port": port, "socketType": security, "username": user}
    inside = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f'<incomingServer type="{kind}">{inside}</incomingServer>'


def config(*servers):
    return 200, f"<clientConfig><emailProvider>{''.join(servers)}</emailProvider></clientConfig>"


@pytest.fixture
def world(monkeypatch):
    """Stand-ins for every web server and for DNS."""
    world = SimpleNamespace(pages={}, requests=[], exchangers={})

    def respond(host, path, _):
        world.requests.append(host + path)
        return world.pages.get(host + path.partition("?")[0], (404, "missing"))

    def exchangers(domain, kind, **_):
        if not world.exchangers:
            raise dns.resolver.NXDOMAIN
        return [SimpleNamespace(preference=rank, exchange=name) for rank, name in world.exchangers.items()]

    monkeypatch.setattr(dns.resolver, "resolve", exchangers)
    with web(respond, *HOSTS) as port:
        world.asked = resolve(monkeypatch, {(host, 443): port for host in HOSTS})
        yield world


@pytest.fixture
def trusted(world, system_trusts_standins):
    return world


def test_presets_need_no_network(world):
    gmail = discovery.discover("Ann@GMail.com")
    assert gmail.account == Account("Ann@GMail.com", "imap.gmail.com", 993, "Ann@GMail.com")
    assert ("app password" in gmail.hint, gmail.oauth) == (True, "google")
    assert discovery.discover("ann@hotmail.co.uk").account.oauth == "microsoft"
    bridge = discovery.discover("ann@proton.me").account
    assert (bridge.host, bridge.security) == ("127.0.0.1", Security.STARTTLS)
    assert world.asked == []


@pytest.mark.parametrize("provider", providers.known(), ids=lambda provider: provider.name)
def test_every_preset_is_consistent(provider):
    assert all(providers.for_domain(domain) is provider for domain in provider.domains)
    assert not provider.app_password or "app password" in provider.hint
    assert not provider.oauth or provider.host in oauth.SERVICES[provider.oauth].hosts


@pytest.mark.parametrize("url", [OWN, WELL_KNOWN, ISPDB + "example.org"])
def test_each_place_is_tried(trusted, url):
    trusted.pages[url] = config(server("imap.%EMAILDOMAIN%", 143, "STARTTLS", "%EMAILLOCALPART%"))
    found = discovery.discover("ann@example.org")
    assert found.account == Account("ann@example.org", "imap.example.org", 143, "ann", Security.STARTTLS)
    assert found.source == url.partition("/")[0]


def test_the_domains_own_file_wins_and_the_ispdb_is_not_asked(trusted):
    trusted.pages = {OWN: config(server("own.example")), ISPDB + "example.org": config(server())}
    assert discovery.discover("ann@example.org").account.host == "own.example"
    assert not any(ISPDB in request for request in trusted.requests)


def test_the_ispdb_learns_only_the_domain(trusted):
    assert discovery.discover("ann@example.org") is None
    assert [request for request in trusted.requests if ISPDB in request] == [ISPDB + "example.org"]


def test_tls_is_preferred(trusted):
    trusted.pages[OWN] = config(
        server(port=143, security="STARTTLS"), server(kind="pop3", port=995), server()
    )
    assert discovery.discover("ann@example.org").account.port == 993


@pytest.mark.parametrize(
    "page",
    [
        config(server(security="plain", port=143)),
        config(server(port="many")),
        config(server(port=70000)),
        config(server(host="two words")),
        (200, "<html>Welcome"),
        (200, '<?xml version="1.0" encoding="nonsense"?><a/>'),
        (500, config(server())[1]),
        (302, "", ("Location", "http://example.org/config.xml")),
    ],
)
def test_an_unsafe_or_broken_answer_is_ignored(trusted, page):
    trusted.pages[OWN] = page
    assert discovery.discover("ann@example.org") is None
    assert {port for _, port in trusted.asked} == {443}


def test_a_redirect_within_https_is_followed(trusted):
    trusted.pages = {OWN: (302, "", ("Location", "https://example.org/c")), "example.org/c": config(server())}
    assert discovery.discover("ann@example.org").account.host == "imap.example.org"


def test_an_untrusted_web_server_is_not_believed(world):
    world.pages[OWN] = config(server())
    assert discovery.discover("ann@example.org") is None
    assert world.requests == []


def test_a_hosted_domain_is_known_by_its_exchanger(trusted):
    trusted.exchangers = {20: "backup.example.net.", 10: "example-org.mail.protection.outlook.com."}
    account = discovery.discover("ann@example.org").account
    assert (account.host, account.oauth) == ("outlook.office365.com", "microsoft")
    trusted.exchangers = {10: "mx1.eu.hoster.example."}
    trusted.pages[ISPDB + "hoster.example"] = config(server("imap.hoster.example"))
    assert discovery.discover("ann@example.org").account.host == "imap.hoster.example"


@pytest.mark.parametrize("address", ["", "ann", "ann@", "@example.org", "a b@example.org", "a@x/y", "a@x..y"])
def test_what_is_not_an_address(world, address):
    with pytest.raises(Problem, match="not an email address"):
        discovery.discover(address)


def test_a_guess_handles_an_international_domain():
    assert discovery.guess("ann@bücher.example").host == "imap.xn--bcher-kva.example"
