"""Registering the host with Thunderbird for this user, and building the add-on."""

import json
import shlex
import sys
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from spamtrainer.errors import Problem
from spamtrainer.launch import command

HOST_NAME = "spamtrainer"
SOURCE = Path(__file__).parents[1] / "resources" / "addon"
REGISTRY_KEY = rf"Software\Mozilla\NativeMessagingHosts\{HOST_NAME}"

_OTHER_WAYS = (
    "install Thunderbird from thunderbird.net or as an ordinary package, "
    "or add the account to spamtrainer itself, over IMAP."
)
_SNAP = (
    "A Snap of Thunderbird is installed. Its sandbox lets it start spamtrainer only through the desktop's "
    f"WebExtensions portal: allow that if you are asked. If the add-on says that spamtrainer is missing, {_OTHER_WAYS}"
)
_FLATPAK = (
    "A Flatpak of Thunderbird is installed. Its sandbox does not let it start spamtrainer, "
    f"so the add-on cannot work there: {_OTHER_WAYS}"
)


class Installation(NamedTuple):
    xpi: Path
    step: str
    """The one thing left to do in Thunderbird."""
    warnings: list[str]


class _Files(NamedTuple):
    xpi: Path
    launcher: Path
    manifest: Path


def install(home: Path, platform: str = sys.platform) -> Installation:
    files = _files(home, platform)
    manifest = {
        "name": HOST_NAME,
        "description": "The spamtrainer spam filter",
        "path": str(files.launcher),
        "type": "stdio",
        "allowed_extensions": [_addon_manifest()["browser_specific_settings"]["gecko"]["id"]],
    }
    try:
        for folder in (home, files.xpi.parent, files.manifest.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        build(files.xpi)
        files.launcher.write_bytes(_launcher(home.absolute(), platform).encode(errors="surrogateescape"))
        files.launcher.chmod(0o700)
        files.manifest.write_text(json.dumps(manifest, indent=2), "utf-8")
        if platform == "win32":
            _register(files.manifest)
    except OSError as error:
        raise _unwritable(error) from error
    step = (
        "In Thunderbird, open Add-ons and Themes, choose Install Add-on From File under the gear button, "
        f"and pick {files.xpi}"
    )
    return Installation(files.xpi, step, sandbox_warnings() if platform == "linux" else [])


def uninstall(home: Path, platform: str = sys.platform) -> str:
    """Reverse `install`, and name the step that is left. The training stays."""
    files = _files(home, platform)
    try:
        if platform == "win32":
            _register(None)
        for file in files:
            file.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(error) from error
    with suppress(OSError):
        files.xpi.parent.rmdir()
    return "In Thunderbird, open Add-ons and Themes and remove spamtrainer."


def installed(home: Path, platform: str = sys.platform) -> bool:
    return all(file.exists() for file in _files(home, platform))


def build(xpi: Path) -> None:
    with ZipFile(xpi, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("manifest.json", json.dumps(_addon_manifest() | {"version": version("spamtrainer")}))
        for file in sorted(SOURCE.glob("*/*.*")):
            archive.write(file, file.relative_to(SOURCE))


def sandbox_warnings(root: Path = Path("/")) -> list[str]:
    flatpaks = (root / "var/lib/flatpak/app", Path.home() / ".local/share/flatpak/app")
    snap = any((root / folder / "bin/thunderbird").is_symlink() for folder in ("snap", "var/lib/snapd/snap"))
    flatpak = any(any(folder.glob("*.[Tt]hunderbird*")) for folder in flatpaks)
    return [warning for warning, found in ((_SNAP, snap), (_FLATPAK, flatpak)) if found]


def _addon_manifest() -> dict[str, Any]:
    return dict(json.loads((SOURCE / "manifest.json").read_bytes()))


def _files(home: Path, platform: str) -> _Files:
    own = home.absolute() / "thunderbird"
    manifests = {"win32": own, "darwin": Path.home() / "Library/Mozilla/NativeMessagingHosts"}
    return _Files(
        own / "spamtrainer.xpi",
        own / ("host.bat" if platform == "win32" else "host"),
        manifests.get(platform, Path.home() / ".mozilla/native-messaging-hosts") / f"{HOST_NAME}.json",
    )


def _launcher(home: Path, platform: str) -> str:
    """A script, since a manifest names a program but no arguments and no environment."""
    words = [*command(), "thunderbird", "host"]
    if platform != "win32":
        return f"#!/bin/sh\nexport SPAMTRAINER_HOME={shlex.quote(str(home))}\nexec {shlex.join(words)}\n"
    line = " ".join(f'"{word}"' for word in words)
    # Code page 65001 has the rest of the file read as UTF-8. Left to itself, chcp would swallow our input.
    script = f'@echo off\r\nchcp 65001 >nul <nul\r\nset "SPAMTRAINER_HOME={home}"\r\n{line}\r\n'
    return script.replace("%", "%%")


def _register(manifest: Path | None) -> None:
    winreg = import_module("winreg")
    if manifest:
        winreg.SetValue(winreg.HKEY_CURRENT_USER, REGISTRY_KEY, winreg.REG_SZ, str(manifest))
    else:
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, REGISTRY_KEY)


def _unwritable(error: OSError) -> Problem:
    return Problem(
        f"Cannot change {error.filename or 'the registry'} ({error.strerror}): check that it is yours to write."
    )
