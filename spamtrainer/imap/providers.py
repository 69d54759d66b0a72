"""The built-in presets for the big mail providers."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files

from spamtrainer.account import Account, Security


@dataclass(frozen=True)
class Provider:
    name: str
    host: str
    domains: Sequence[str]
    mx: Sequence[str] = ()
    port: int = 993
    security: str = Security.TLS
    oauth: str = ""
    oauth_only: bool = False
    app_password: bool = False
    hint: str = ""

    def account(self, address: str) -> Account:
        oauth = self.oauth if self.oauth_only else ""
        return Account(address, self.host, self.port, address, Security(self.security), oauth=oauth)


@cache
def known() -> list[Provider]:
    presets = tomllib.loads((files("spamtrainer") / "resources" / "providers.toml").read_text("utf-8"))
    return [Provider(name, **preset) for name, preset in presets.items()]


def for_domain(domain: str) -> Provider | None:
    return next((provider for provider in known() if _matches(domain, provider.domains)), None)


def for_exchanger(host: str) -> Provider | None:
    return next((provider for provider in known() if _matches(host, provider.mx)), None)


def for_server(host: str, port: int) -> Provider | None:
    return next((each for each in known() if (each.host, each.port) == (host.lower(), port)), None)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in patterns)
