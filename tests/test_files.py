import pytest

from certify import InputError
from certify.files import read_text, write_files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["Müller,Zoë\n", "x² − 4 ≥ α", "é", "−4", "a,b\n1,2\n"])
def test_unicode_reads_back(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


def test_one_failure_leaves_every_file_as_it_was(tmp_path):
    (tmp_path / "kept.json").write_text("old")
    with pytest.raises(InputError, match="does not exist"):
        write_files({tmp_path / "kept.json": "new", tmp_path / "missing" / "other.json": "new"})
    assert [path.name for path in tmp_path.iterdir()] == ["kept.json"]
    assert (tmp_path / "kept.json").read_text() == "old"
