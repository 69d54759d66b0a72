# A folder that runs with no Python installed. `python -m tests.release` builds and tries it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

analysis = Analysis(
    [str(Path(SPECPATH).parent / "spamtrainer" / "__main__.py")],
    # Commands and methods are imported by name; keyring and pymap find their parts through entry points.
    hiddenimports=[
        module
        for package in ("spamtrainer", "pymap", "pysasl", "selectolax")
        for module in collect_submodules(package)
    ],
    datas=collect_data_files("spamtrainer") + copy_metadata("spamtrainer", recursive=True),
    excludes=["tkinter"],
)
icon = str(Path(SPECPATH) / "icons" / "spamtrainer.ico") if sys.platform == "win32" else None
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="spamtrainer", icon=icon)
COLLECT(program, analysis.binaries, analysis.datas, name="spamtrainer")
