import subprocess
import sys

import pandas as pd
import pytest

from certify import InputError
from certify.panels.counts import Counts, read_counts

EXPECTED = Counts({"000,001": 2, "010,100": 1200, "111,000": 0}, 3)


@pytest.fixture
def read(tmp_path):
    def read_text(text, **hints):
        (tmp_path / "counts.csv").write_text(text)
        return read_counts(tmp_path / "counts.csv", **hints)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "a,b,count\n000,001,2\n010,100,1200\n111,000,0\n",
        "Count;B;A\n0;000;111\n1 200;100;010\n2;001;000\n",
        'a,b,count\n0,1,2.0\n10,100,"1,200"\n111,0,0\n',
        'outcome,count\n"000,001",2\n"010,100",1.2e3\n"111,000",0\n',
    ],
)
def test_dyads_read_the_same_in_any_spelling(read, text):
    assert read(text) == EXPECTED


def test_python_objects_are_counts_too():
    frame = pd.DataFrame({"a": [0, 10, 111], "b": [1, 100, 0], "count": [2, 1200, 0]})
    pairs = {tuple(key.split(",")): count for key, count in EXPECTED.counts.items()}
    for source in (frame, frame.to_dict("list"), pairs, EXPECTED.counts, EXPECTED):
        assert read_counts(source) == EXPECTED


def test_hints_restore_zeros(read):
    assert read("a,b,count\n1,10,5\n", waves=4).counts == {"0001,0010": 5}
    assert read("a,b,count\n1,10,5\n", outcomes=["001,010"]).waves == 3
    assert read("outcome,count\n0,5\n1,6\n", outcomes=["00", "01"]) == Counts({"00": 5, "01": 6})


@pytest.mark.parametrize(
    ("text", "hints", "message"),
    [
        ("a,b,count\n01,01,1\n01,1,1\n", {}, "line 3: '1' has 1 waves, not 2"),
        ("a,b,count\n01,01,1\n", {"waves": 3}, "line 2: '01' has 2 waves, not 3"),
        ("a,b,count\n01,02,1\n", {}, "line 2: '02' is not a sequence"),
        ("a,b,count\n01,01,1\n01,01,2\n", {}, "line 3: .* also on line 2"),
        ("a,b,count\n01,01,-1\n", {}, "whole number"),
        ("a,b,count\n01,01,0.25\n", {}, "whole number"),
        ("a,b,count\n01,01,1.000\n", {}, "without a point"),
        ("a,b,count\n01,01,\n", {}, "line 2: the count is missing"),
        ("a,b,count\n01,01,0\n", {}, "every count is zero"),
        ("a,count\n01,1\n", {}, "a,b,count or outcome,count"),
        ("outcome,count\nz,1\n", {"outcomes": ["x", "y"]}, "line 2: the model has no outcome 'z'"),
        ("outcome,count\n1,1\n", {"outcomes": ["01", "001"]}, "could be any of"),
    ],
)
def test_bad_counts_are_refused(read, text, hints, message):
    with pytest.raises(InputError, match=message):
        read(text, **hints)


@pytest.mark.parametrize("counts", [EXPECTED, Counts({"=1+1": 10**30, "a, b": 2})])
def test_saved_counts_read_back_and_hold_no_formula(tmp_path, counts):
    counts.save(tmp_path / "out.csv")
    assert read_counts(tmp_path / "out.csv") == counts
    assert "\n=" not in counts.to_csv()


def test_reading_counts_imports_no_heavy_library(tmp_path):
    EXPECTED.save(tmp_path / "counts.csv")
    script = (
        "import sys; from certify.panels.counts import read_counts; read_counts(sys.argv[1]); "
        "assert not {'numpy', 'pandas'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "counts.csv"], check=True)
