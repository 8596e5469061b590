import pytest

from certify.panels.dataset import load_observations

EDGES = "source,target\na,b\nb,c\n"
PANEL = "id,1,2,3\na,0,1,1\nb,1,0,1\nc,0,0,1\nd,1,1,0\n"


@pytest.fixture
def observe(tmp_path):
    """Reads a network and a panel, each given as a file's text or as a Python object."""

    def saved(content, name):
        if not isinstance(content, str):
            return content
        encoding = "ascii" if content.isascii() else "utf-8-sig"
        (tmp_path / name).write_text(content, encoding=encoding)
        return tmp_path / name

    def read(edges=EDGES, panel=PANEL, suffix="csv", **options):
        return load_observations(
            saved(edges, f"edges.{suffix}"), saved(panel, "panel.csv"), **options
        )

    return read


@pytest.fixture
def ties(observe):
    """The same, giving the ties as words: "ab" where a may influence b."""

    def read(*sources, **options):
        data = observe(*sources, **options)
        pairs = zip(data.sources, data.targets, strict=True)
        return " ".join(data.nodes[source] + data.nodes[target] for source, target in pairs)

    return read
