"""Ask about a table that looks like an edit log."""

import pandas as pd

from eraca_dash.errors import ImportQuestion, Option
from eraca_dash.importing.reader.options import NO_COLUMN
from eraca_dash.importing.reader.plan import ColumnPlan
from eraca_dash.study.edit_logs import edit_log
from eraca_dash.study.roles import DRAFT_OF


def ask_about_drafts(frame: pd.DataFrame, plan: ColumnPlan) -> None:
    if DRAFT_OF in frame or plan.options.draft_of:
        return
    in_order = frame.sort_values([c for c in ("order", "time") if c in frame], kind="stable")
    if not (log := edit_log(in_order)):
        return
    named = [column.source for column in plan.with_role("label") if column.name == log.label]
    choices = {name: f"Yes: “{name}” names the artifact" for name in named}
    plan.report.ask(
        ImportQuestion(
            "Are these rows drafts?", "draft_of", choices | {NO_COLUMN: "No: each is an artifact"}
        ),
        (
            "Most rows are a small edit of the row before, as in an edit log. If they are drafts, ",
            "set " if named else "name the column that says of which artifact with ",
            *(Option("draft_of", *named), "; if not, set ", Option("draft_of", NO_COLUMN), "."),
        ),
    )
