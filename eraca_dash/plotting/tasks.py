"""Artifacts are drawn over the backdrop of their own tasks."""

from collections.abc import Iterable

from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study, remembered

Tasks = tuple[str, ...]
"""The tasks to which a backdrop is narrowed. With none, it is whole."""


@remembered()
def backdrop_tasks(study: Study) -> frozenset[str | None]:
    """Empty unless the backdrop says what each row was generated for. None is a row of no task."""
    backdrop = study.backdrop
    if backdrop is None or TASK not in backdrop.labels:
        return frozenset()
    return frozenset(backdrop.label(TASK).unique().to_pylist())


def tasks_behind(study: Study, made_on: Iterable[object]) -> Tasks:
    """The backdrop for artifacts that were made on these tasks. One with no task asks for none."""
    named = {task for task in made_on if isinstance(task, str) and task}
    known = backdrop_tasks(study)
    return () if known <= named or not any(known) else tuple(sorted(named))
