"""CSV that a spreadsheet opens without running users' text as a formula."""

import csv
import io
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

# A cell that is only a signed number cannot be a formula, and stays as it is.
_FORMULA = r"^[\s\p{Z}]*[=+\-@]|^\t"
_NUMBER = r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$"


def write_csv(frame: pd.DataFrame, file: IO[str]) -> None:
    """Write a frame with an apostrophe before any text that would start a formula."""
    csv.writer(file, lineterminator="\n").writerow(_as_text(frame.columns.to_series()).to_pylist())
    columns = [
        pa.array(column) if column.dtype.kind in "iuf" else _as_text(column)
        for _, column in frame.items()
    ]
    # Arrow, many times quicker than pandas here, quotes either all text or none.
    texts = (column for column in columns if pa.types.is_string(column.type))
    quoted = any(pc.any(pc.match_substring_regex(text, '[",\n]')).as_py() for text in texts)
    style = "needed" if quoted else "none"
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=style)
    rows = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns, [""] * len(columns)), rows, options)
    file.write(rows.getvalue().decode())


def _as_text(column: pd.Series) -> pa.Array:
    # A bare carriage return would start a new row in some readers.
    text = pc.replace_substring_regex(pa.array(column.astype("str"), pa.string()), "\r\n?", "\n")
    is_formula = pc.match_substring_regex(text, _FORMULA)
    risky = pc.and_not(is_formula, pc.match_substring_regex(text, _NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
