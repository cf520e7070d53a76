"""What could identify a participant, and so leaves the lab only by choice."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eraca_dash.findings import current_plan
from eraca_dash.kinds.registry import FILE_KINDS
from eraca_dash.phrases import counted
from eraca_dash.study.names import naming_any
from eraca_dash.study.study import Study

# A clock's readings lie close together for their size. Each pair is the least size, and the most
# that the middle half may span as a share of it: for Unix times or 20260302, and for day numbers.
_CLOCKS = ((1e7, 0.2), (3e4, 0.02))
_MOST_LISTED = 200
_CONTEXT = 30  # letters on each side of a name


def withheld_metrics(study: Study, chosen: Sequence[str] = ()) -> list[str]:
    """Those that stay in the lab, since an age or a student number is a metric like any other."""
    wanted = {study.metric(name).name for name in chosen}
    if not study.subject.has_makers:
        return []
    plan = current_plan(study)
    wanted.update(name for name, metric in study.metrics.items() if metric.computed)
    wanted.update(study.backdrop.stats if study.backdrop else (), plan["metrics"] if plan else ())
    others = [name for name in study.metrics if name not in wanted]
    if study.backdrop or plan:
        return others
    return [name for name in others if not _describes_artifacts(study.artifacts, name)]


def _describes_artifacts(artifacts: pd.DataFrame, metric: str) -> bool:
    people = artifacts.groupby("participant")[metric]
    # One "person" may be a file with a row for each student, whose ages and numbers are whole.
    if people.ngroups == 1 and (artifacts[metric].dropna() % 1 == 0).all():
        return False
    # For half of them, so that one birthday or one mistyped number does not publish everyone's.
    varies = people.nunique()[people.count() > 1] > 1
    return bool(varies.mean() >= 0.5) and not _is_clock(artifacts[metric].to_numpy())


def _is_clock(values: np.ndarray) -> bool:
    readings = values[np.isfinite(values) & (values > 0)]  # 0 and -1 stand for "never"
    if not len(readings):
        return False
    low, middle, high = np.quantile(readings, [0.25, 0.5, 0.75], method="nearest")
    return any(middle >= least and high - low < share * middle for least, share in _CLOCKS)


def names_in_content(study: Study) -> list[str]:
    """A heading, and a line for each artifact whose text would publish a participant's name."""
    if study.kind in FILE_KINDS:  # its text is a file's name, which no deposit holds
        return []
    made = study.artifacts
    drafts = study.drafts[study.drafts.index.isin(made["id"])]
    # A name that was typed and then deleted is still in the drafts.
    numbered = drafts.assign(order=drafts.index.map(made.set_index("id")["order"]))
    rows = pd.concat([made, numbered.assign(id=drafts.index)]) if len(drafts) else made
    find, texts = naming_any(study.participants), rows["text"]
    found = {text: name for text in texts.dropna().unique() if (name := find(text))}
    naming = rows[texts.isin(found)].drop_duplicates("id")
    if naming.empty:
        return []
    lines = [f"A participant’s name is in the text of {counted(len(naming), 'artifact')}:"]
    for row in naming.head(_MOST_LISTED).to_dict("records"):
        text, (start, end) = row["text"], found[row["text"]].span()
        start, end = max(start - _CONTEXT, 0), end + _CONTEXT
        before, after = "…" if start > 0 else "", "…" if end < len(text) else ""
        quote = before + " ".join(text[start:end].split()) + after
        place = ", ".join(filter(None, [row["participant"], row["condition"]]))
        lines.append(f"{place}, number {row['order']}: “{quote}”")
    more = len(naming) - _MOST_LISTED
    return [*lines, f"and {more:,} more"] if more > 0 else lines
