"""Trusted and blocked senders: the only rules that overrule a score."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from spamtrainer.errors import Problem
from spamtrainer.verdict import Judgement, Verdict

if TYPE_CHECKING:
    from spamtrainer.mail.message import Message


class Standing(StrEnum):
    """When an address has several, the one listed first counts."""

    BLOCKED = "blocked"
    OWN = "own"
    """One of the user's addresses. Spam often claims to come from it, so it earns no trust."""
    TRUSTED = "trusted"
    WRITTEN_TO = "written-to"


def pattern(text: str) -> str:
    """An address or a domain as a person typed it, in the form that is stored."""
    match = re.fullmatch(
        r"(?:.*<|mailto:|\*?@|\*\.)?((?:[^\s@<>*]+@)?[\w-]+(?:\.[\w-]+)+)\.?>?", text.strip().lower()
    )
    if not match:
        raise Problem(f"{text!r} is no address or domain: write it as ann@example.org or example.org.")
    return match[1]


def failed_authentication(message: "Message") -> bool:
    """Whether a server found the From line forged (RFC 8601).

    Each header counts by itself, so one that the sender made up can lose trust but never restore it.
    """
    for header in message.headers.get("authentication-results", []):
        results = set(re.findall(r"(?:^|;)\s*(dmarc|dkim|spf|compauth)\s*=\s*(\w+)", header.lower()))
        if results & {("dmarc", "fail"), ("compauth", "fail")}:
            return True
        failures = {("spf", "fail"), ("spf", "softfail"), ("dkim", "fail")}
        if results & failures and ("dmarc", "pass") not in results:
            return True
    return False


@dataclass(frozen=True)
class SenderRules:
    standings: Mapping[str, Standing]
    """By address or domain."""

    def apply(self, message: "Message", judgement: Judgement) -> Judgement:
        if not self.standings:
            return judgement
        address = message.sender.address
        labels = address.rpartition("@")[2].split(".")[-10:]
        domains = (".".join(labels[start:]) for start in range(len(labels)))
        name = next((name for name in (address, *domains) if name in self.standings), None)
        if name is None or (standing := self.standings[name]) is Standing.OWN:
            return judgement
        if standing is Standing.BLOCKED:
            return judgement._replace(verdict=Verdict.SPAM, rule=f"You have blocked {name}.")
        if failed_authentication(message):
            return judgement
        rule = f"You trust {name}." if standing is Standing.TRUSTED else f"You have written to {name}."
        return judgement._replace(verdict=Verdict.HAM, rule=rule)
