"""Thunderbird's own junk settings. No add-on can read them, so the host reads the profile."""

import json
import re
from contextlib import suppress
from pathlib import Path

import psutil

_PREFERENCE = re.compile(r'^user_pref\("(mail\.[^"]+)", (.*)\);', re.MULTILINE)
_WHERE = "in Account Settings, under Spam (or Junk) Settings"


def find_preferences() -> Path | None:
    """The prefs.js of the Thunderbird that started this process: it lies beside files that it holds open."""
    # On Windows a shell and Python's own launcher stand between us.
    for ancestor in psutil.Process().parents()[:4]:
        with suppress(psutil.Error, OSError):
            if re.search("thunderbird|betterbird", ancestor.name(), re.IGNORECASE):
                nearby = (Path(file.path).with_name("prefs.js") for file in ancestor.open_files())
                return next(filter(Path.exists, nearby), None)
    return None


class JunkSettings:
    def __init__(self, preferences: Path | None) -> None:
        self._values: dict[str, object] = {}
        if preferences:
            with suppress(OSError, ValueError):
                pairs = _PREFERENCE.findall(preferences.read_text("utf-8", "replace"))
                self._values = {name: json.loads(value, strict=False) for name, value in pairs}

    def warnings(self, account_id: str, name: str) -> list[str]:
        # An account that is too new to be in the file has the defaults.
        server = self._values.get(f"mail.account.{account_id}.server")
        if not self._values:
            return [
                f"Thunderbird's settings for {name} could not be read: {_WHERE}, "
                "check that its own filter and its automatic deletion are off."
            ]

        def setting(key: str, default: object) -> object:
            inherited = self._values.get(f"mail.server.default.{key}", default)
            return self._values.get(f"mail.server.{server}.{key}", inherited)

        warnings = []
        if setting("purgeSpam", False):
            local = setting("type", "") in ("pop3", "none")
            warnings.append(
                f"Thunderbird deletes junk from {name} after {setting('purgeSpamInterval', 14)} days"
                f"{', and POP mail may be the only copy' if local else ''}. "
                f"A good message filed by mistake would be lost: turn automatic deletion off {_WHERE}."
            )
        if setting("spamLevel", 100):
            warnings.append(
                f"Thunderbird's own junk filter is on for {name}, and may mark or move mail that spamtrainer "
                f"would keep: turn its adaptive controls off {_WHERE}."
            )
        return warnings
