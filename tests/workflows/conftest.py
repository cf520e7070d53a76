import pytest


@pytest.fixture
def files(tmp_path):
    """Write CSV files under `in`. Two underscores in a name stand for a slash."""

    def write(**contents):
        paths = [tmp_path / "in" / f"{name.replace('__', '/')}.csv" for name in contents]
        for path, content in zip(paths, contents.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, "utf-8")
        return paths

    return write
