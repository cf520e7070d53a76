"""Chunks from one sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from eraca_dash import limits
from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.archives import check_unpacked_size
from eraca_dash.importing.reader.chunks import Chunk, cell_text, text_array
from eraca_dash.importing.reader.header import HEAD_ROWS, find_header
from eraca_dash.importing.reader.options import ReadOptions, fold
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import TableSource
from eraca_dash.phrases import listed

_CELL_ADDRESS = re.compile(rb'c r="([A-Z]{1,3})(\d+)"')


def workbook_chunks(source: TableSource, options: ReadOptions, report: Report) -> Iterator[Chunk]:
    label = source.label
    try:
        with source.open_seekable() as file:
            if zipfile.is_zipfile(file):
                _check_size(file, source)
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
        name = _choose_sheet(book, options.sheet, label, report)
        knows_merges = source.suffix != ".ods"
        sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
        rows = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile):
        raise EracaError(
            f"{label} is not a workbook that can be read: it may be damaged, locked by a password "
            "or another kind of document, which is not supported. Save it as .xlsx or CSV.",
            file=label,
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
    yield Chunk(
        columns, np.arange(header.first_data_row + 1, len(rows) + 1), numeric=header.numeric
    )


def _choose_sheet(book: CalamineWorkbook, wanted: str | None, label: str, report: Report) -> str:
    names = book.sheet_names
    if wanted is None:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if not sheets:
            raise EracaError(f"{label} holds no worksheet, so it has no table.", file=label)
        first = min(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible).name
        if others := [sheet.name for sheet in sheets if sheet.name != first]:
            read = f"read the first {'' if first == names[0] else 'visible work'}sheet, {first!r}; "
            report.note((read, Option("sheet"), f" chooses {listed(others)}."), label)
        return first
    by_name = {str(number): name for number, name in enumerate(names, 1)}
    by_name |= {fold(name): name for name in names}
    if fold(str(wanted)) not in by_name:
        raise EracaError(
            f"{label} has no sheet {wanted!r}. Its sheets are {listed(names)}; name one with ",
            Option("sheet"),
            ".",
            file=label,
        )
    return by_name[fold(str(wanted))]


def _check_size(file: IO[bytes], source: TableSource) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can ask for terabytes."""
    label = source.label
    with zipfile.ZipFile(file) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacked_size(label, unpacked, source.stored_bytes)
        too_big = unpacked > limits.MAX_DOCUMENT_BYTES or any(
            _area(archive.read(name)) > limits.MAX_SHEET_CELLS
            for name in archive.namelist()
            if name.startswith("xl/worksheets/")
        )
    if too_big:
        raise EracaError(
            f"{label} is over the limit for a workbook ({limits.MAX_SHEET_CELLS:,} cells a sheet, "
            f"{limits.MAX_DOCUMENT_BYTES // limits.MEGABYTE} MB unpacked). Remove any stray cell "
            "far from the table, or save the sheet as CSV.",
            file=label,
        )


def _area(sheet: bytes) -> int:
    widest, last_row = b"", b"0"
    for match in _CELL_ADDRESS.finditer(sheet):
        letters, last_row = match.groups()
        widest = max(widest, letters.rjust(3, b"@"))
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(widest[::-1]))
    return int(width * int(last_row))
