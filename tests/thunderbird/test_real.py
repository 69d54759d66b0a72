"""Runs the checks of the real Thunderbird, in a pytest of their own that has no network."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.thunderbird.real import ROOT, in_namespace, obstacle


@pytest.mark.timeout(3600)
def test_a_real_thunderbird_with_a_real_dovecot():
    if reason := obstacle():
        pytest.skip(f"A real Thunderbird cannot be run: {reason}")
    checks = Path(__file__).with_name("real_checks.py")
    command = in_namespace(sys.executable, "-m", "pytest", "-vx", "-p", "no:cacheprovider", checks)
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
