import plistlib
import sys

import pytest

from spamtrainer import autostart


@pytest.mark.skipif(sys.platform == "win32", reason="it would change the developer's registry")
def test_it_can_be_turned_on_and_off(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for on in (True, False, False):
        autostart.set_enabled(on)
        assert autostart.enabled() is on


def test_odd_paths_are_quoted():
    words = ["/my apps/100%/$x", "--hidden"]
    assert rb'Exec="/my apps/100%%/\\$x" "--hidden"' in autostart.desktop_entry(words)
    assert plistlib.loads(autostart.launch_agent(words))["ProgramArguments"] == words
