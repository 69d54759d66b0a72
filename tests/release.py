"""Build the release into dist/, install it each way outside the checkout, and try each as a user would.

Run it as `python -m tests.release`. It builds what is committed, and needs Dovecot, Xvfb and xdotool.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from spamtrainer.thunderbird import requests, wire
from tests import samples
from tests.servers import Dovecot, wait_until

ROOT = Path(__file__).parent.parent
DIST = ROOT / "dist"


def run(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, **options).stdout


def environment(folder, *packages):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin" / "pip", "install", "-q", *packages)
    return folder / "bin"


def installations(scratch):
    """Each way to install, with the command that it gives."""
    run("git", "clone", "-q", ROOT, scratch / "source")
    tools = environment(scratch / "tools", "build", "pipx")
    shutil.rmtree(DIST, ignore_errors=True)
    run(tools / "pyproject-build", "--outdir", DIST, scratch / "source")  # the wheel is built from the sdist
    installed = environment(scratch / "wheel", *DIST.glob("*.whl"))
    yield "wheel", installed / "spamtrainer"

    places = {name: str(scratch / "pipx" / name) for name in ("PIPX_HOME", "PIPX_BIN_DIR", "PIPX_MAN_DIR")}
    run(tools / "pipx", "install", "-q", f"git+{ROOT.as_uri()}", env=os.environ | places)
    yield "pipx from a git URL", Path(places["PIPX_BIN_DIR"]) / "spamtrainer"

    run(installed / "pip", "install", "-q", "pyinstaller")
    spec = scratch / "source" / "packaging" / "spamtrainer.spec"
    run(installed / "pyinstaller", "--log-level", "WARN", "--distpath", DIST, spec, cwd=scratch)
    shutil.rmtree(scratch / "wheel")  # the bundle must stand alone
    yield "bundle", DIST / "spamtrainer" / "spamtrainer"


def trains_and_sorts(program, box, **options):
    box.seed(map(samples.ham, range(300)), "Archive")
    box.seed(map(samples.spam, range(300)), "Junk")
    account = box.account
    where = "--host", account.host, "--port", str(account.port), "--ca-file", account.ca_file
    run(
        program,
        "account",
        "add",
        account.address,
        *where,
        "--password-command",
        account.password_command,
        **options,
    )
    run(program, "train", "--account", account.address, "--ham", "Archive", "--spam", "Junk", **options)
    box.seed([samples.ham(500), samples.spam(500)])
    run(program, "sort", **options)
    assert (box.count("INBOX"), box.count("Junk")) == (1, 301)
    run(program, "evaluate", "--method", "all", "--plot", "plot.png", **options)
    assert (options["cwd"] / "plot.png").read_bytes().startswith(b"\x89PNG")


def serves_the_addon(program, **options):
    run(program, "thunderbird", "install", **options)
    [manifest] = Path(options["env"]["HOME"]).glob(".mozilla/native-messaging-hosts/*.json")
    asked = io.BytesIO()
    for request in ({"op": "hello", "protocol": requests.PROTOCOL}, {"op": "status"}):
        wire.send(asked, request)
    replies = io.BytesIO(run(json.loads(manifest.read_text())["path"], input=asked.getvalue(), **options))
    for _ in range(2):
        assert "result" in json.loads(wire.receive(replies))


def opens_the_demo(program, **options):
    search = ["xdotool", "search", "--onlyvisible", "--name", "spamtrainer"]
    with subprocess.Popen([program, "demo"], stderr=subprocess.PIPE, **options) as demo:
        try:
            wait_until(lambda: subprocess.run(search, capture_output=True, **options).stdout, timeout=60)
            helpers = psutil.Process(demo.pid).children(recursive=True)
        finally:
            demo.terminate()
        assert b"Traceback" not in demo.stderr.read()
    wait_until(lambda: all(not helper.is_running() or helper.status() == "zombie" for helper in helpers))


@contextmanager
def screen():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset"], stdout=subprocess.PIPE) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def main():
    with tempfile.TemporaryDirectory() as scratch, Dovecot() as server, screen() as display:
        for name, program in installations(Path(scratch)):
            home = Path(tempfile.mkdtemp(dir=scratch))
            options = {
                "cwd": home,
                "env": {"HOME": str(home), "DISPLAY": display, "PATH": os.defpath, "LANG": "C.UTF-8"},
            }
            box = server.mailbox()
            trains_and_sorts(program, box, **options)
            box.close()
            serves_the_addon(program, **options)
            opens_the_demo(program, **options)
            print(f"{name}: trains, sorts, plots, serves the add-on and opens the demo", flush=True)


if __name__ == "__main__":
    main()
