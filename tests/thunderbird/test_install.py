import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from spamtrainer.errors import Problem
from spamtrainer.thunderbird import install as installer
from spamtrainer.thunderbird.install import install, installed, sandbox_warnings, uninstall
from spamtrainer.thunderbird.link import suggested_for
from spamtrainer.thunderbird.profile import JunkSettings
from spamtrainer.thunderbird.requests import PROTOCOL
from tests.thunderbird.addon import HostProcess


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "user")
    return tmp_path / "user"


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("platform", "place"),
    [("linux", ".mozilla/native-messaging-hosts"), ("darwin", "Library/Mozilla/NativeMessagingHosts")],
)
def test_the_registered_launcher_starts_a_host_on_the_same_data(tmp_path, user, platform, place):
    home = tmp_path / "it's a $HOME with spaces é"
    install(home, platform)
    manifest = json.loads((user / place / "spamtrainer.json").read_text())
    with HostProcess(tmp_path / "elsewhere", [manifest["path"], "manifest", "id"]) as host:
        host.ask("hello", protocol=PROTOCOL)
        assert str(home) in host.ask("status")["connection"]
    assert host.process.returncode == 0


def test_uninstall_reverses_install_and_keeps_the_training(cli, trained, home, user):
    before = files(home)
    for _ in range(2):
        assert str(home / "thunderbird" / "spamtrainer.xpi") in cli("thunderbird", "install").stdout
    assert installed(home)
    for _ in range(2):
        assert "remove spamtrainer" in cli("thunderbird", "uninstall").stdout
    assert not installed(home)
    assert files(home) == before
    assert files(user) == []


def test_windows_gets_a_registry_key_and_a_batch_file(tmp_path, monkeypatch):
    keys = {}
    registry = SimpleNamespace(
        HKEY_CURRENT_USER="HKCU",
        REG_SZ=1,
        SetValue=lambda root, key, _, value: keys.update({(root, key): value}),
        DeleteKey=lambda root, key: keys.pop((root, key)),
    )
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", r"C:\Program Files\spamtrainer.exe")
    home = tmp_path / "100% & more"
    install(home, "win32")
    manifest = Path(keys["HKCU", r"Software\Mozilla\NativeMessagingHosts\spamtrainer"])
    assert Path(json.loads(manifest.read_text())["path"]).read_text().splitlines()[-2:] == [
        f'set "SPAMTRAINER_HOME={tmp_path}{os.sep}100%% & more"',
        r'"C:\Program Files\spamtrainer.exe" "thunderbird" "host"',
    ]
    uninstall(home, "win32")
    assert (keys, files(home)) == ({}, [])


def test_the_add_on_is_complete_and_speaks_the_hosts_protocol(home):
    with ZipFile(install(home).xpi) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        sources = {path.relative_to(installer.SOURCE).as_posix() for path in files(installer.SOURCE)}
        assert set(archive.namelist()) == sources - {"types.d.ts"}
        assert f"const PROTOCOL = {PROTOCOL};" in archive.read("background/host.js").decode()
    assert manifest["manifest_version"] == 3
    assert manifest["version"] != "0"
    assert "messagesDelete" not in manifest["permissions"]


def test_a_folder_that_cannot_be_made_is_explained(home, user):
    user.write_text("a file")
    with pytest.raises(Problem, match="Cannot change"):
        install(home, "linux")


def test_a_snap_and_a_flatpak_are_explained(tmp_path, user):
    assert sandbox_warnings(tmp_path) == []
    (tmp_path / "snap/bin").mkdir(parents=True)
    (tmp_path / "snap/bin/thunderbird").symlink_to("snap")
    (user / ".local/share/flatpak/app/org.mozilla.Thunderbird").mkdir(parents=True)
    snap, flatpak = sandbox_warnings(tmp_path)
    assert "Snap" in snap
    assert "Flatpak" in flatpak


@pytest.mark.parametrize(
    ("preferences", "expected"),
    [
        ({}, ["own junk filter is on"]),
        ({"server2.spamLevel": 0}, []),
        ({"default.spamLevel": 0, "server1.purgeSpam": True}, []),
        (
            {"server2.spamLevel": 0, "server2.purgeSpam": True, "server2.type": "pop3"},
            ["may be the only copy"],
        ),
    ],
)
def test_thunderbirds_own_junk_settings_are_read(tmp_path, preferences, expected):
    lines = [f'user_pref("mail.server.{key}", {json.dumps(value)});' for key, value in preferences.items()]
    (tmp_path / "prefs.js").write_text(
        "\n".join(['user_pref("mail.account.account1.server", "server2");', *lines])
    )
    warnings = JunkSettings(tmp_path / "prefs.js").warnings("account1", "Home")
    assert all(words in warning for words, warning in zip(expected, warnings, strict=True))


def test_settings_that_cannot_be_read_are_not_taken_for_safe(tmp_path):
    assert "could not be read" in JunkSettings(tmp_path / "gone").warnings("account1", "Home")[0]


def test_thunderbird_is_suggested_for_microsoft_addresses():
    addresses = ["ann@outlook.com", "Ann@Hotmail.co.uk", "ann@gmail.com", "ann@", "", "ann@out", "a@b@c"]
    assert list(map(suggested_for, addresses)) == [True, True] + [False] * 5
