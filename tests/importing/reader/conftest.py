from collections import defaultdict

import pytest

from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.table import TableReader, check_named_columns


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or anything that the reader takes. Gives the frame and the report."""

    def run(content, purpose="backdrop", name="t.csv", **options):
        if isinstance(content, str | bytes):
            data = content.encode() if isinstance(content, str) else content
            content = tmp_path / name
            content.write_bytes(data)
        reading = TableReader(content, purpose, ReadOptions(**options))
        frame = reading.incoming().frame
        check_named_columns([reading])
        return frame, reading.report

    return run


@pytest.fixture
def small_blocks(monkeypatch):
    """Stream in 16 kB blocks, so that "late in a large file" takes a few thousand rows."""
    monkeypatch.setattr("eraca_dash.importing.reader.delimited.MAX_ROW_BYTES", 2**14)
    monkeypatch.setattr("eraca_dash.importing.reader.blocks.MAX_ROW_BYTES", 2**14)
    monkeypatch.setattr("eraca_dash.importing.reader.text_files._START_BYTES", 2**17)
    monkeypatch.setattr("eraca_dash.importing.reader.json_tables.RECORDS_A_CHUNK", 500)
    monkeypatch.setattr("eraca_dash.importing.reader.stream.FIRST_LOOK_BYTES", defaultdict(int))
