"""An IMAP account and how its mail is sorted. It never holds a secret."""

from dataclasses import dataclass
from enum import StrEnum

from spamtrainer.errors import Problem


class Security(StrEnum):
    TLS = "tls"
    STARTTLS = "starttls"


@dataclass(frozen=True)
class Account:
    address: str
    host: str
    port: int
    user: str
    security: Security = Security.TLS
    ca_file: str = ""
    fingerprint: str = ""
    """The SHA-256, in hex, of a certificate that the user confirmed."""
    password_command: str = ""
    oauth: str = ""
    """The OAuth provider to sign in with; empty for a password."""

    watched: tuple[str, ...] = ("INBOX",)
    spam_folder: str = ""
    """Empty for the server's Junk folder."""
    unsure_folder: str = ""
    """Empty to leave unsure mail where it is."""
    trial: bool = False
    """Only show what would move."""
    mark_only: bool = False
    """For a second computer: neither sort nor learn from moves."""
    auto_rescue: bool = False
    """Move good mail out of Junk without asking."""

    def check(self) -> None:
        """Refuse folders that would have mail chase its own tail, or unsure mail purged."""
        watched = {"INBOX", *(name.upper() for name in self.watched)}
        for kind, name in (("spam", self.spam_folder), ("unsure", self.unsure_folder)):
            if name.upper() in watched:
                raise Problem(f"New mail arrives in {name!r}: choose another folder for {kind} mail.")
        if self.unsure_folder and self.unsure_folder == self.spam_folder:
            raise Problem("Unsure mail must not go where spam goes: choose another folder for it.")
