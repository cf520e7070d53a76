"""Rows of results as tables for people to read."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from eraca_dash.phrases import signed

# By heading: the key of a row, and how to write its value.
Columns = dict[str, tuple[str, Callable[[Any], str]]]
Tables = dict[str, pd.DataFrame]  # by title

whole, percent = "{:,}".format, "{:.0%}".format
two_places, short = "{:.2f}".format, "{:.4g}".format

CORRECTED_P: Columns = {"Corrected p": ("p_holm", lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}")}
INTERVAL: Columns = {"95%, from": ("low", signed), "to": ("high", signed), **CORRECTED_P}


def table(rows: Iterable[Mapping[str, object]], columns: Columns) -> pd.DataFrame:
    cells = [
        ["–" if row[key] is None else write(row[key]) for key, write in columns.values()]
        for row in rows
    ]
    return pd.DataFrame(cells, columns=list(columns), dtype=object)


def yes_no(value: bool) -> str:
    return "yes" if value else "no"
