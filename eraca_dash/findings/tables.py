"""Participants' measures as tables."""

import pandas as pd

from eraca_dash.findings.results import Findings
from eraca_dash.text_tables import Columns

PERSON: Columns = {"Participant": ("participant", str)}

# All the cells that someone reached mostly say how many artifacts they made.
_NOT_MEASURES = ("tau", "cells")


def series_columns(findings: Findings) -> Columns:
    """The columns that say whose series a row is about."""
    if any(row["condition"] for row in findings["series"]):
        return PERSON | {"Condition": ("condition", str)}
    return PERSON


def measures_table(findings: Findings) -> pd.DataFrame:
    """A row for each participant in each condition, with every measure: for R or a spreadsheet."""
    rows = [
        {key: value for key, value in row.items() if key not in _NOT_MEASURES}
        | {f"tau_{metric}": tau for metric, tau in (row["tau"] or {}).items()}
        for row in findings["series"]
    ]
    travelled = {
        (row["participant"], row["condition"]): {"drafts": row["drafts"], "travel": row["travel"]}
        | {f"travel_share_{actor}": share for actor, share in row["shares"].items()}
        for row in (findings["drafts"]["series"] if findings["drafts"] else ())
    }
    for row, series in zip(rows, findings["series"], strict=True):
        row |= travelled.get((series["participant"], series["condition"]), {})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["participant", "condition"])
