"""The package works when it is installed away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
UV = shutil.which("uv") or os.environ.get("UV")
pytestmark = [pytest.mark.install, pytest.mark.skipif(not UV, reason="uv is absent")]


def call(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_first_command_runs(source, tmp_path):
    if source == "wheel":
        call(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        [package] = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    call(UV, "venv", "--python", sys.executable, cwd=tmp_path)
    call(UV, "pip", "install", "--python", ".venv", package, cwd=tmp_path)
    command = tmp_path / ".venv/bin/certify"
    problem = ["a*(1-p)*p", "--on", "0 <= a <= 1", "--on", "0 <= p <= 1", "--degree", "3"]
    assert "<= 1/3" in call(command, "bound", *problem, "-o", "third.tex", cwd=tmp_path)
    assert "1/3" in call(command, "verify", "third.tex", cwd=tmp_path)
