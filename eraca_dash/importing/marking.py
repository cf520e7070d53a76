"""Say what a study's columns are after its import, with none of its files."""

import logging
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import pyarrow as pa

from eraca_dash import findings
from eraca_dash.errors import EracaError
from eraca_dash.importing import recipe as import_recipe
from eraca_dash.importing.reader.options import NO_COLUMN
from eraca_dash.importing.rewriting import backdrop_rows, rewriting
from eraca_dash.kinds.registry import kind_named
from eraca_dash.name_lists import one_or_many, starting_with
from eraca_dash.phrases import listed
from eraca_dash.plotting.catalog import naming_fields
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.artifacts import rename_label
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.components import Space, project_artifacts
from eraca_dash.study.drafts import link_drafts
from eraca_dash.study.roles import ACTOR, DRAFT_OF, ROLES, TASK
from eraca_dash.study.settings import PARAMETERS
from eraca_dash.study.study import Study, StudyLike, open_study
from eraca_dash.study.views import rename_label_in_views

log = logging.getLogger(__name__)

_BATCH_ROWS = 1 << 18


def mark(
    study: StudyLike,
    *,
    parameters: Sequence[str] | None = None,
    task: str | None = None,
    progress: Progress = quiet,
) -> Study:
    """Say which of a study's columns are its generator's parameters, or which label is the task.

    >>> mark("sweep", parameters=["type", "difficulty"])

    `parameters` takes the place of the earlier list, so `[]` unmarks them all.
    """
    study = open_study(study)
    study.refresh()
    names = None if parameters is None else _checked_parameters(study, parameters)
    plan = findings.current_plan(study)
    if planned := [name for name in names or () if plan and name in plan["metrics"]]:
        raise EracaError(
            f"The study's plan rests on {listed(planned)}, and a parameter is in no finding. "
            "Save another plan first, or drop it. Nothing was changed."
        )
    if task is not None:
        if task in (study.parameters if names is None else names):
            raise EracaError(f"{task!r} cannot be both a parameter and the task.")
        if notice := name_task(study, task, progress):
            log.warning("%s", notice)
    if names is not None:
        study.save_setting(PARAMETERS, names)
    return study


def possible_parameters(study: Study) -> list[str]:
    """What a file gave. A metric that was computed from the rows cannot have caused them."""
    if not study.subject.has_makers:
        return []
    numbers = [name for name, metric in study.metrics.items() if not metric.computed]
    labels = _plain(study, study.backdrop.labels if study.backdrop else [])
    return list(dict.fromkeys([*numbers, *labels, *study.parameters]))


def possible_tasks(study: Study) -> list[str]:
    """None, once the artifacts have a task."""
    if study.has_tasks or not study.subject.has_makers:
        return []
    generated = study.backdrop.labels if study.backdrop else []
    # A backdrop that has a task already can give up none of its labels to be another.
    labels = (
        set(study.labels) - set(generated) if TASK in generated else {*study.labels, *generated}
    )
    return _plain(study, sorted(labels.difference(study.parameters)))


def name_task(study: Study, label: str, progress: Progress = quiet) -> str:
    """Make a label the task, as its import could have. Returns what the user should know."""
    if study.has_tasks:
        raise EracaError(f"The study {study.name} has a task. To change it, import with --replace.")
    _check_among(label, possible_tasks(study), "the task")
    backdrop, space = study.backdrop, Space.of(study)
    rows = _with_task(backdrop, label, progress) if backdrop and label in backdrop.labels else None
    with rewriting(study, rows, progress) as db:
        rename_label(db, label, TASK)
        import_recipe.remember_task(db, label)
        rename_label_in_views(db, label, TASK, naming_fields)
        link_drafts(db)
        project_artifacts(db, fit_again=True)
    if rows and space and space.fitted_on == "backdrop":
        return "The components still show how tasks differ. Embed again to fit them within tasks."
    return ""


def _plain(study: Study, labels: Sequence[str]) -> list[str]:
    own = {*ROLES, TASK, DRAFT_OF, ACTOR, *kind_named(study.kind).labels}
    return [name for name in labels if name not in own]


def _checked_parameters(study: Study, given: Sequence[str]) -> list[str]:
    possible, names = possible_parameters(study), list[str]()
    for word in one_or_many(given):
        if word != NO_COLUMN or NO_COLUMN in possible:  # A column may really be called that.
            names += starting_with(word, possible) or [_check_among(word, possible, "a parameter")]
    if study.visible_columns and set(study.visible_columns) <= set(names):
        raise EracaError("Leave at least one metric that is no parameter. Nothing was changed.")
    return list(dict.fromkeys(names))


def _check_among(name: str, possible: Sequence[str], what: str) -> str:
    if name in possible:
        return name
    near = get_close_matches(name, possible, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"These can: {listed(possible, 30)}."
    raise EracaError(f"No column {name!r} can be {what}. {hint if possible else 'None can.'}")


def _with_task(backdrop: Backdrop, label: str, progress: Progress) -> Iterator[pa.Table]:
    read = backdrop_rows(backdrop, backdrop.vectors, backdrop.labels)
    for start in range(0, backdrop.rows, _BATCH_ROWS):
        progress(0.9 * start / backdrop.rows, "Copying the backdrop")
        yield pa.table(read(slice(start, start + _BATCH_ROWS))).rename_columns({label: TASK})
