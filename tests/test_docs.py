"""Runs the examples in the docs and docstrings, and follows the docs' links."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("proofs/**/README.md")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def commands_in(block):
    """Each `$` line, with its continuation lines or here-document, and the output that follows."""
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        document = re.match(r".*<<-? ?'?(\w+)'?.*\n(?:.*\n)*?\1\n", entry)
        command = document or re.match(r"(?:.*\\\n)*.*\n", entry)
        yield command[0], entry[command.end() :]


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in commands_in(block):
        printed = subprocess.run(
            ["bash", "-c", command.removeprefix("uv run ")],
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout
        assert doctest.OutputChecker().check_output(expected, printed, FLAGS), command + printed


@each_page
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "proofs", tmp_path / "proofs")
    monkeypatch.chdir(tmp_path)
    names = {}
    blocks = re.findall(
        r"^```(console|pycon)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL
    )
    for kind, block in blocks:
        if kind == "console":
            run_console(block)
        else:
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed
            )
            names = example.globs


@each_page
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+|[^)#\s]+/)[^)]*\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "module",
    [
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for path in sorted(ROOT.glob("certify/**/*.py"))
        if ">>> " in path.read_text()
    ],
)
def test_docstrings(module):
    assert not doctest.testmod(importlib.import_module(module), optionflags=FLAGS).failed
