#!/usr/bin/env python3
"""Install spamtrainer into .venv in the checkout, with the system packages that it needs, and run it.

usage: python3 packaging/bootstrap.py demo [OPTION]...    open the demo
       python3 packaging/bootstrap.py test [OPTION]...    run the tests
       python3 packaging/bootstrap.py install             only install, with the tools for development
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

QT = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon0 libxkbcommon-x11-0 libx11-xcb1 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 "
    "libxcb-shm0 libxcb-sync1 libxcb-util1 libxcb-xfixes0 libxcb-xkb1 fonts-dejavu-core"
).split()
TESTS = "dovecot-imapd dovecot-pop3d procmail thunderbird iproute2 gnome-keyring dbus xvfb xdotool".split()


def missing(packages: list[str]) -> list[str]:
    """Those of these Debian packages that are neither installed nor provided by one that is."""
    listing = subprocess.check_output(
        ["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package} ${Provides}\n"], text=True
    )
    present = {
        word.rstrip(",")
        for line in listing.splitlines()
        if line.startswith("installed")
        for word in line.split()
    }
    return [package for package in packages if package not in present]


def install_system_packages(packages: list[str]) -> None:
    if not shutil.which("apt-get"):
        if sys.platform == "linux":
            print(f"If something is missing, install your system's equivalents of: {' '.join(packages)}")
        return
    wanted = missing(packages)
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if wanted and (not sudo or shutil.which("sudo")):
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.call([*apt, "update"])
        subprocess.call(
            [*apt, "install", "-y", "--no-install-recommends", *wanted], stdout=subprocess.DEVNULL
        )
        wanted = missing(wanted)
    if wanted:
        print(f"Some system packages are missing. To install them:\nsudo apt-get install {' '.join(wanted)}")


def install_python_packages(extras: str) -> None:
    stamp = VENV / (
        "installed-" + hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    )
    if stamp.exists():
        return
    print(f"Installing into {VENV}", flush=True)
    for command in (
        [sys.executable, "-m", "venv", VENV],
        [PYTHON, "-m", "pip", "install", "-qe", f".{extras}"],
    ):
        if subprocess.call(command, cwd=ROOT):
            sys.exit("The installation failed: put right what is reported above, and run this again.")
    stamp.touch()


def main() -> None:
    job, *options = sys.argv[1:] or [""]
    if job not in ("demo", "test", "install"):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what an old Python meets first)
        sys.exit("spamtrainer needs Python 3.11 or later: run this again with a newer one.")
    venv = [] if importlib.util.find_spec("ensurepip") else ["python3-venv"]  # Debian ships it apart
    node = ["npm"] if job == "install" and not shutil.which("npm") else []  # to check the add-on
    install_system_packages(venv + QT + ([] if job == "demo" else TESTS) + node)
    install_python_packages("" if job == "demo" else "[test,lint]")
    if job == "demo":
        sys.exit(subprocess.call([PYTHON, "-m", "spamtrainer", "demo", *options]))
    if job == "test":
        sys.exit(subprocess.call([PYTHON, "-m", "pytest", *options], cwd=ROOT))


if __name__ == "__main__":
    main()
