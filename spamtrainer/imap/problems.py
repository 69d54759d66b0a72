"""What can go wrong between us and a mail server, named after the situation."""

from spamtrainer.errors import Problem


class ConnectionLost(Problem):
    """The connection is unusable. A new one may work, and the last command may have been carried out."""


class Unreachable(ConnectionLost):
    """No connection was made: an unknown host, a closed port, or no network."""


class ServerBusy(ConnectionLost):
    """The server turned us away for now. Gmail's connection limit is one such case."""


class NeedsUser(Problem):
    """Trying again will not help until the user has acted."""


class PasswordRejected(NeedsUser):
    """The password or OAuth grant was refused. Repeating it may get the account locked."""


class PasswordMissing(NeedsUser):
    """There is no secret to sign in with, so nothing was sent."""


class NoKeyring(NeedsUser):
    """The system has no keyring, or it is locked."""


class NoEncryption(NeedsUser):
    """The server does not offer the kind of encryption that the account names."""


class UntrustedCertificate(NeedsUser):
    def __init__(self, text: str, fingerprint: str = "") -> None:
        super().__init__(text)
        self.fingerprint = fingerprint
        """The SHA-256, in hex, of the certificate that the server showed."""


class CommandRefused(Problem):
    """The server said no. The connection is still good."""


class MissingFolder(CommandRefused):
    pass


class ReadOnlyFolder(CommandRefused):
    pass


class OverQuota(CommandRefused):
    pass
