"""Labels that look like a task, though nobody has said whether they are one."""

from collections.abc import Sequence

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.kinds.registry import plain_labels
from eraca_dash.study import database
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study

NOT_TASKS = Setting[list[str]]("not_tasks", [])

_MOST_TASKS = 100
_MOST_ASKED = 3
_UNLIKE = 0.25  # of a person's work, on average, that would have to move to match everyone's mix


def likely_tasks(
    artifacts: pd.DataFrame, labels: Sequence[str], backdrop: Backdrop | None = None
) -> list[str]:
    """Those of the artifacts' labels that divide the backdrop, and in which people differ.

    With no backdrop, it is enough that people differ in a label whose values they share.
    """
    return [
        label
        for label in labels
        if (backdrop is None or label in backdrop.labels)
        and _people_differ(artifacts, label)
        and (backdrop is None or _divides(backdrop, label, artifacts[label]))
    ][:_MOST_ASKED]


def unnamed_tasks(study: Study) -> list[str]:
    """The labels that the user has yet to be asked about."""
    if study.has_tasks:
        return []
    answered = {*study.setting(NOT_TASKS), *study.parameters}
    labels = [label for label in plain_labels(study) if label not in answered]
    return study.remember(
        unnamed_tasks, lambda: likely_tasks(study.artifacts, labels, study.backdrop)
    )


def say_not_a_task(study: Study, label: str) -> None:
    if label not in study.labels:
        raise EracaError(f"The study {study.name} has no label {label!r}.")
    with study.write() as db:
        said = database.get_setting(db, NOT_TASKS)
        database.put_setting(db, NOT_TASKS, sorted({*said, label}))


def _people_differ(artifacts: pd.DataFrame, label: str) -> bool:
    """In how much they made under each value, or in when they made it."""
    values = artifacts[label]
    if not 1 < values.nunique() <= _MOST_TASKS or values.isna().mean() > 0.5:
        return False
    made = pd.crosstab(artifacts["participant"], values)
    if (made > 0).sum().median() < 2:  # each value is one person's, like a session's id
        return False
    mix = made.div(made.sum(axis=1), axis=0)
    unlike = (mix - mix.mean()).abs().sum(axis=1).mean() / 2
    # Where all do every task, they do them one after another.
    before = values.groupby(artifacts["participant"]).shift()
    changes = (values != before)[before.notna()].mean()
    return bool(unlike >= _UNLIKE or changes < (1 - (mix.mean() ** 2).sum()) / 2)


def _divides(backdrop: Backdrop, label: str, values: pd.Series) -> bool:
    shared = values.isin(backdrop.label(label).unique().to_pylist())
    return bool(shared.mean() >= 0.5 and values[shared].nunique() > 1)
