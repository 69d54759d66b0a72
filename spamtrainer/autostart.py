"""Opening the window, hidden, when the user logs in."""

import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from spamtrainer.launch import command

APPLICATION_ID = "org.spamtrainer.spamtrainer"


def desktop_entry(words: list[str]) -> bytes:
    # The Desktop Entry Specification escapes twice: once for the quotes, and once for the file.
    quoted = (re.sub(r'(["`$\\])', r"\\\1", word).replace("\\", "\\\\").replace("%", "%%") for word in words)
    line = " ".join(f'"{word}"' for word in quoted)
    return (
        f"[Desktop Entry]\nType=Application\nName=spamtrainer\nIcon={APPLICATION_ID}\nExec={line}\n".encode()
    )


def launch_agent(words: list[str]) -> bytes:
    return plistlib.dumps({"Label": APPLICATION_ID, "ProgramArguments": words, "RunAtLoad": True})


def _words() -> list[str]:
    return [*command(), "--hidden"]


if sys.platform == "win32":
    import winreg

    _RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"

    def enabled() -> bool:
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
            return bool(winreg.QueryValueEx(key, "spamtrainer")[0])
        return False

    def set_enabled(on: bool) -> None:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
            if on:
                line = subprocess.list2cmdline(_words()).replace("python.exe", "pythonw.exe")  # no console
                winreg.SetValueEx(key, "spamtrainer", 0, winreg.REG_SZ, line)
            elif enabled():
                winreg.DeleteValue(key, "spamtrainer")

else:

    def _entry() -> tuple[Path, bytes]:
        if sys.platform == "darwin":
            return Path.home() / "Library" / "LaunchAgents" / f"{APPLICATION_ID}.plist", launch_agent(
                _words()
            )
        return user_config_path() / "autostart" / f"{APPLICATION_ID}.desktop", desktop_entry(_words())

    def enabled() -> bool:
        return _entry()[0].exists()

    def set_enabled(on: bool) -> None:
        path, content = _entry()
        if on:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        else:
            path.unlink(missing_ok=True)
