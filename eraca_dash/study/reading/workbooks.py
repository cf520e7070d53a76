"""Chunks from one sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from eraca_dash.errors import EracaError
from eraca_dash.study.reading import limits
from eraca_dash.study.reading.chunks import Chunk, cell_text, text_array
from eraca_dash.study.reading.header import HEAD_ROWS, find_header
from eraca_dash.study.reading.options import ReadOptions, fold
from eraca_dash.study.reading.report import Report, listed
from eraca_dash.study.reading.text_files import check_unpacked_size

_CELL_ADDRESS = re.compile(rb'c r="([A-Z]{1,3})(\d+)"')


def workbook_chunks(
    path: Path, label: str, options: ReadOptions, report: Report
) -> Iterator[Chunk]:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path, label)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        name = _choose_sheet(book.sheet_names, options.sheet, label, report)
        knows_merges = path.suffix.lower() != ".ods"
        sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
        rows = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile):
        raise EracaError(
            f"{label} is not a workbook that can be read: it may be damaged, locked by a password "
            "or a zip archive. Unpack it, or save it again as .xlsx or CSV."
        ) from None
    head = [[cell_text(cell) or "" for cell in row] for row in rows[:HEAD_ROWS]]
    header = find_header(head, label, options, report)
    # A name that is merged down several rows belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if knows_merges else ():
        if header.first_data_row <= top < len(rows) and left < len(header.names):
            for row in rows[top : bottom + 1]:
                row[left] = rows[top][left]
    body = rows[header.first_data_row :]
    columns = {name: text_array([row[at] for row in body]) for at, name in enumerate(header.names)}
    yield Chunk(columns, np.arange(header.first_data_row + 1, len(rows) + 1))


def _choose_sheet(names: list[str], wanted: str | None, label: str, report: Report) -> str:
    if wanted is None:
        if len(names) > 1:
            others = listed(names[1:])
            report.note(f"read the first sheet, {names[0]!r}; --sheet chooses {others}.", label)
        return names[0]
    by_name = {str(number): name for number, name in enumerate(names, 1)}
    by_name |= {fold(name): name for name in names}
    if fold(str(wanted)) not in by_name:
        raise EracaError(f"{label} has no sheet {wanted!r}. Its sheets are {listed(names)}.")
    return by_name[fold(str(wanted))]


def _check_size(path: Path, label: str) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can ask for terabytes."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacked_size(label, unpacked, path.stat().st_size)
        too_big = unpacked > limits.MAX_DOCUMENT_BYTES or any(
            _area(archive.read(name)) > limits.MAX_SHEET_CELLS
            for name in archive.namelist()
            if name.startswith("xl/worksheets/")
        )
    if too_big:
        raise EracaError(
            f"{label} is over the limit for a workbook ({limits.MAX_SHEET_CELLS:,} cells a sheet, "
            f"{limits.MAX_DOCUMENT_BYTES // limits.MEGABYTE} MB unpacked). Remove any stray cell "
            "far from the table, or save the sheet as CSV."
        )


def _area(sheet: bytes) -> int:
    widest, last_row = b"", b"0"
    for match in _CELL_ADDRESS.finditer(sheet):
        letters, last_row = match.groups()
        widest = max(widest, letters.rjust(3, b"@"))
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(widest[::-1]))
    return int(width * int(last_row))
