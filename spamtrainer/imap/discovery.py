"""Finding the IMAP server for an address: presets, then autoconfig files, then the mail exchanger.

Nothing here signs in. Show the user the server that was found before a password goes to it.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from urllib.parse import urlencode, urlsplit
from xml.etree import ElementTree

from spamtrainer.account import Account, Security
from spamtrainer.errors import Problem
from spamtrainer.imap import https, providers
from spamtrainer.imap.providers import Provider

TIMEOUT = 5.0
ISPDB = "https://autoconfig.thunderbird.net/v1.1/"
PORTS = {Security.TLS: 993, Security.STARTTLS: 143}

_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_SOCKET_TYPES = {"SSL": Security.TLS, "STARTTLS": Security.STARTTLS}


@dataclass(frozen=True)
class Found:
    account: Account
    """Its `oauth` is set only where a password cannot work."""
    source: str
    """Where the settings came from, to follow the word "from"."""
    hint: str = ""
    oauth: str = ""
    """An OAuth provider that the user may choose."""


def discover(address: str) -> Found | None:
    """May take several seconds. Only the address's own domain learns more than the domain."""
    if found := preset(address):
        return found
    domain = domain_of(address)
    query = urlencode({"emailaddress": address})
    urls = [
        f"https://autoconfig.{domain}/mail/config-v1.1.xml?{query}",
        f"https://{domain}/.well-known/autoconfig/mail/config-v1.1.xml?{query}",
    ]
    with ThreadPoolExecutor() as pool:
        own = list(pool.map(lambda url: _autoconfig(url, address), urls))
    return own[0] or own[1] or _autoconfig(ISPDB + domain, address) or _by_exchanger(domain, address)


def preset(address: str) -> Found | None:
    """The part of `discover` that needs no network."""
    provider = providers.for_domain(domain_of(address))
    return _from_preset(provider, address) if provider else None


def guess(address: str) -> Account:
    """Something for the user to correct when nothing was found."""
    return Account(address, f"imap.{domain_of(address)}", PORTS[Security.TLS], address)


def described(account: Account, source: str) -> Found:
    """Add what the presets know about an account's server."""
    if not (provider := providers.for_server(account.host, account.port)):
        return Found(account, source)
    if provider.oauth_only:
        account = replace(account, oauth=provider.oauth)
    return Found(account, source, provider.hint, provider.oauth)


def domain_of(address: str) -> str:
    local, _, domain = address.rpartition("@")
    try:
        domain = domain.encode("idna").decode().lower()
    except UnicodeError:
        domain = ""
    if not (local and local.isprintable() and " " not in local and _HOST.fullmatch(domain)):
        raise Problem(f"{address!r} is not an email address: give one like name@example.org.")
    return domain


def _from_preset(provider: Provider, address: str) -> Found:
    return described(provider.account(address), f"the built-in settings for {provider.name}")


def _autoconfig(url: str, address: str) -> Found | None:
    try:
        status, body = https.send(url, timeout=TIMEOUT)
        servers = ElementTree.fromstring(body).findall("emailProvider/incomingServer[@type='imap']")
    except (OSError, ElementTree.ParseError, ValueError, LookupError):  # the last two: odd encodings
        return None
    accounts = [account for server in servers if (account := _read_server(server, address))]
    if status != 200 or not accounts:
        return None
    # RFC 8314 prefers TLS from the first byte.
    best = min(accounts, key=lambda account: account.security is not Security.TLS)
    return described(best, str(urlsplit(url).hostname))


def _read_server(server: ElementTree.Element, address: str) -> Account | None:
    def field(name: str) -> str:
        return (
            server.findtext(name, "")
            .strip()
            .replace("%EMAILADDRESS%", address)
            .replace("%EMAILLOCALPART%", address.rpartition("@")[0])
            .replace("%EMAILDOMAIN%", domain_of(address))
        )

    host, port, user = field("hostname").lower(), field("port"), field("username") or address
    security = _SOCKET_TYPES.get(field("socketType").upper())
    valid = _HOST.fullmatch(host) and re.fullmatch("[0-9]{1,5}", port) and user.isprintable()
    if security and valid and 0 < int(port) < 2**16:
        return Account(address, host, int(port), user, security)
    return None


def _by_exchanger(domain: str, address: str) -> Found | None:
    # DNS can be forged, so it only ever picks among the presets and the ISPDB's entries.
    if not (exchanger := _exchanger(domain)):
        return None
    if provider := providers.for_exchanger(exchanger):
        return _from_preset(provider, address)
    labels = exchanger.split(".")
    parents = (".".join(labels[start:]) for start in range(1, len(labels) - 1))
    return next(
        filter(None, (_autoconfig(ISPDB + name, address) for name in parents if name != domain)), None
    )


def _exchanger(domain: str) -> str:
    import dns.exception
    import dns.resolver

    try:
        records = dns.resolver.resolve(domain, "MX", lifetime=TIMEOUT)
    except dns.exception.DNSException:
        return ""
    host = str(min(records, key=lambda record: record.preference).exchange).rstrip(".").lower()
    return host if _HOST.fullmatch(host) else ""
