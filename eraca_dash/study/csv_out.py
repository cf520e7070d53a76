"""CSV that a spreadsheet opens without running users' text as a formula."""

from typing import IO

import pandas as pd
import pyarrow as pa

# A cell that is only a signed number cannot be a formula, and stays as it is.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


def write_csv(frame: pd.DataFrame, file: IO[str]) -> None:
    """Write a frame with an apostrophe before any text that would start a formula."""
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, _as_text(frame.iloc[:, position]).array)
        elif dtype == "float64":  # Arrow finds the shortest exact digits ten times as fast
            digits = pa.array(frame.iloc[:, position]).cast(pa.string())
            safe.isetitem(position, pd.array(digits, "str"))
    header = _as_text(frame.columns.to_series()).tolist()
    safe.to_csv(file, index=False, header=header, lineterminator="\n")


def _as_text(column: pd.Series) -> pd.Series:
    # A bare carriage return is not quoted when lines end in "\n", and would start a new row.
    text = column.astype("str").str.replace(r"\r\n?", "\n", regex=True)
    risky = text.str.contains(_FORMULA) & ~text.str.fullmatch(_NUMBER)
    return text.mask(risky, "'" + text)
