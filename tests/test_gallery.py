import subprocess
import sys
from pathlib import Path

import pytest

import certify

GALLERY = Path(__file__).resolve().parents[1] / "proofs"


@pytest.mark.parametrize("path", sorted(GALLERY.glob("*.json")), ids=lambda path: path.stem)
def test_each_proof_passes_both_checkers_and_matches_its_latex(path, tmp_path):
    assert certify.verify(path).valid
    subprocess.run([sys.executable, GALLERY / "check.py", path], check=True)
    certify.export(path, tmp_path / "proof.tex")
    assert (tmp_path / "proof.tex").read_text() == path.with_suffix(".tex").read_text()
