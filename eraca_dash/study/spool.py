"""A backdrop's batches on disk, so that they can be gone through again in flat memory."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa

from eraca_dash.study.column_writer import Batch

_ROWS = 8192


class Spool:
    def __init__(self, batches: Iterable[Batch], study: Path | None, cleanup: ExitStack) -> None:
        # Beside the study, because the system's temporary folder may be small or in memory.
        near = next(place for place in study.parents if place.is_dir()) if study else None
        file = cleanup.enter_context(TemporaryFile(dir=near))  # noqa: SIM115
        self._file, self._starts, self.rows = file, list[int](), 0
        self.columns: set[str] = set()
        for table in _evenly(batches):
            self._starts.append(file.tell())
            with pa.ipc.new_stream(file, table.schema) as stream:
                stream.write_table(table)
            self.rows += len(table)
            self.columns.update(table.column_names)

    def __iter__(self) -> Iterator[pa.Table]:
        for start in self._starts:
            self._file.seek(start)
            yield pa.ipc.open_stream(self._file).read_all()


def _evenly(batches: Iterable[Batch]) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    rows = 0
    for batch in batches:
        held.append(pa.table(batch))
        rows += len(batch)
        while rows >= _ROWS:
            joined = pa.concat_tables(held, promote_options="permissive")
            yield joined[:_ROWS].combine_chunks()
            held, rows = [joined[_ROWS:]], rows - _ROWS
    if rows:
        yield pa.concat_tables(held, promote_options="permissive").combine_chunks()
