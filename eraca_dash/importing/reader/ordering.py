"""Check who made each artifact, and in what order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.plan import ColumnPlan
from eraca_dash.importing.reader.stream import Piece
from eraca_dash.phrases import counted
from eraca_dash.study.roles import DRAFT_OF, TASK


def place_of(position: int, pieces: Sequence[Piece]) -> str:
    """The file and row of a position in the joined table."""
    for piece in pieces:
        if position < len(piece.rows):
            break
        position -= len(piece.rows)
    return f"{piece.sources[position].label}, row {piece.rows[position]}"


def check_participants(frame: pd.DataFrame, pieces: Sequence[Piece]) -> None:
    if "participant" in frame and (nameless := frame["participant"].isna()).any():
        raise EracaError(
            f"{place_of(int(nameless.argmax()), pieces)} names no participant "
            f"({nameless.sum():,} such rows in all). Fill in every row's participant."
        )


def with_order(frame: pd.DataFrame, pieces: Sequence[Piece], plan: ColumnPlan) -> pd.DataFrame:
    """Keep the order column only if it tells each person's artifacts apart.

    The study numbers rows that have no order by time, or else as they stand in the files.
    """
    instead = "time" if "time" in frame else "the order of the rows"
    columns = plan.with_role("order")
    if not columns:
        if "time" not in frame and pieces[0].source.is_one_artifact:
            plan.report.note("Artifacts follow the order of their files' names.")
        else:
            plan.report.note(f"There is no order column, so artifacts follow {instead}.")
        return frame
    orders = np.concatenate([piece.numbers_in([c.source for c in columns]) for piece in pieces])
    series = [role for role in ("participant", "condition") if role in frame]
    if TASK in frame and (plan.was_named(columns[0]) or columns[0] in plan.known):
        series.append(TASK)  # It may start again with each task.
    repeats = frame[series].assign(order=orders).duplicated() & ~np.isnan(orders)
    repeats &= DRAFT_OF not in frame  # It may number the artifacts, or the steps of each.
    name = columns[0].source
    if not repeats.any() and not np.isnan(orders).all():
        if gaps := int(np.isnan(orders).sum()):
            plan.report.note(
                f"{name!r} is empty in {counted(gaps, 'row')}, put last for that person."
            )
        return frame.assign(order=orders)
    fault = "holds no numbers"
    if repeats.any():
        fault = f"repeats for one person ({place_of(int(repeats.argmax()), pieces)})"
    if plan.was_named(columns[0]) or (repeats.any() and columns[0] in plan.known):
        raise EracaError(
            f"The order column {name!r} {fault}. Name the column that separates the runs with ",
            Option("condition"),
            ", or set ",
            Option("order", "none"),
            f" to follow {instead}.",
            column=name,
        )
    plan.report.note(
        (
            f"{name!r} {fault}, so it is a label and artifacts follow {instead}. "
            "If a column separates the runs, name it with ",
            Option("condition"),
            ".",
        )
    )
    label, *_ = [plan.demote(column) for column in columns]
    return frame.rename(columns={"order": label.name})
