"""The deadline comes when the work says so, and never by the real clock."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import certify

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="there is no child process")

PROGRAM = """
import importlib, os, signal, sys, flint
from certify.commands.cli import backstop, main
from certify.support import supervisor
words = []
backstop.leave = lambda word: (words.append(word), supervisor.leave(word))
def stuck(*_, **__):
    supervisor.leave(words[-1]._replace(deadline=words[-1].deadline - 10**6))
    flint.fmpz((2**521 - 1) * (2**607 - 1)).factor()
def interrupted(*_, **__):
    os.kill(os.getppid(), signal.SIGINT)
    flint.fmpz((2**521 - 1) * (2**607 - 1)).factor()
def patch(name, attribute, value):
    module = importlib.import_module("certify." + name)
    setattr(module, attribute, value)
    return module
run = main._run
def patched(arguments):
    patch("commands.bound", "_SLOW_SECONDS", 100)
    exec(sys.argv[1])
    return run([*arguments[1:], "--time-limit", "1000"])
main._run = patched
sys.exit(main.program())
"""
BOUND = ["bound", "x y (1 - x)", "--on", "0 <= x <= 1, 0 <= y <= 1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("counts.csv").write_text("z,x,y,count\n0,0,0,5\n0,0,1,5\n1,1,0,3\n1,1,1,7\n")
    Path("rounded.txt").write_text("x^2 = 0.99 x^2")


def program(patches, *arguments):
    command = [sys.executable, "-c", PROGRAM, patches, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("module", "arguments", "key", "value"),
    [
        ("bound", [*BOUND, "-o", "out.json"], "bound", None),
        ("prove", ["prove", "x^2 >= 0"], "status", "undecided"),
        ("repair", ["repair", "rounded.txt", "-o", "out.json"], "claim", None),
        ("separate", ["separate", "counts.csv", "--model", "instrument"], "gamma", None),
        ("mean", ["mean", "c1"], "converged", False),
    ],
)
def test_a_step_that_never_ends_is_undecided(module, arguments, key, value):
    done = program(f"patch('commands.{module}', 'searching', stuck)", *arguments, "--json")
    assert (done.returncode, done.stderr) == (3, "")
    assert json.loads(done.stdout)[key] == value
    assert not Path("out.json").exists()


@pytest.mark.parametrize("arguments", [BOUND, ["repair", "rounded.txt"]])
def test_an_export_that_never_ends_is_undecided(arguments):
    done = program("patch('proving.certificate', 'render', stuck)", *arguments, "-o", "out.v")
    assert (done.returncode, done.stderr) == (3, "")
    assert not Path("out.v").exists()


def test_a_worker_that_never_ends_is_ended_and_the_other_results_are_given():
    """A worker that lived on would hold the pipes open, and the run would time out."""
    Path("batch.json").write_text(json.dumps([{"claim": f"x^{k} >= 0"} for k in (2, 4, 6)]))
    patches = """
import contextlib, certify.commands.batches
def guarded(*given):
    import flint, certify.commands.batches
    if given[-2] == '1':
        flint.fmpz((2**521 - 1) * (2**607 - 1)).factor()
    return certify.commands.batches._guarded(*given)
def report(text):
    if text.startswith('2 of'):
        supervisor.leave(words[-1]._replace(deadline=0))
patch('commands.batches', '_guarded', guarded)
patch('commands.batches', 'status_line', lambda f=report, c=contextlib: c.nullcontext(f))"""
    done = program(patches, "prove", "--file", "batch.json", "--jobs", "2", "-o", "o.v", "--json")
    statuses = [result["status"] for result in json.loads(done.stdout)["results"].values()]
    assert (done.returncode, done.stderr, statuses) == (3, "", ["undecided", "proved", "proved"])
    assert sorted(path.name for path in Path().glob("*.v")) == ["o-2.v", "o-3.v"]


@pytest.mark.parametrize("ending", ["stuck", "interrupted"])
def test_a_batch_that_is_cut_short_keeps_its_results_so_far(ending):
    Path("batch.json").write_text(json.dumps([{"claim": f"x^{k} >= 0"} for k in (2, 4, 6)]))
    patches = f"""
patch('commands.batches', '_SECURING_SHARE', 1)
steps = iter([importlib.import_module('certify.commands.prove').decide, {ending}])
patch('commands.prove', 'decide', lambda *given, steps=steps: next(steps)(*given))"""
    done = program(patches, "prove", "--file", "batch.json", "-o", "out.json", "--json")
    statuses = [result["status"] for result in json.loads(done.stdout)["results"].values()]
    assert (done.returncode, statuses) == (3, ["proved", "undecided", "undecided"])
    assert [path.name for path in Path().glob("out*")] == ["out-1.json"]


@pytest.mark.parametrize(
    "ending", ["stuck", "interrupted", "lambda *_: signal.default_int_handler(0, None)"]
)
def test_the_bound_that_was_secured_is_given_with_its_file(ending):
    patches = "patch('commands.bound', '_SLOW_SECONDS', 0);"
    patches += (
        f"importlib.import_module('certify.proving.search.schedule').Schedule._admit = {ending}"
    )
    done = program(patches, *BOUND, "-o", "out.json", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    result, verdict = json.loads(done.stdout), certify.verify("out.json")
    assert (verdict.valid, verdict.claim, result["converged"]) == (True, result["claim"], False)


@pytest.mark.parametrize(
    ("place", "arguments", "proofs", "status"),
    [
        ("'commands.cli.main', 'deliver'", ["--file", "batch.json"], 3, 0),
        ("'commands.cli.backstop', 'write_files'", ["--file", "batch.json"], 1, 3),
        ("'commands.cli.common', 'write_files'", ["x^2 >= 0"], 1, 0),
    ],
)
def test_ctrl_c_while_results_are_saved_loses_none(place, arguments, proofs, status):
    Path("batch.json").write_text(json.dumps([{"claim": f"x^{k} >= 0"} for k in (2, 4, 6)]))
    patches = f"""
patch('commands.batches', '_SECURING_SHARE', 1e-9)
module, name = {place}
def late(*given, original=getattr(importlib.import_module('certify.' + module), name)):
    import time
    os.kill(os.getppid(), signal.SIGINT)
    time.sleep(0.3)
    return original(*given)
patch(module, name, late)"""
    done = program(patches, "prove", *arguments, "-o", "out.json")
    assert (done.returncode, done.stderr) == (status, "")
    assert done.stdout.count("Proved") == len(list(Path().glob("out*"))) == proofs
