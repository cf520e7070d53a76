"""Add its kind's standard metrics to a study."""

import logging

import numpy as np

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.computed import add_metrics, taken_names
from eraca_dash.importing.generation.given import Workers
from eraca_dash.importing.reader.sources import Place
from eraca_dash.importing.standard import Cells, Standard, commonest, content_column
from eraca_dash.kinds.kind import Kind
from eraca_dash.kinds.legend import GivenLegend, read_legend
from eraca_dash.kinds.measurer import Legend
from eraca_dash.kinds.registry import kind_named
from eraca_dash.progress import Progress, quiet, within
from eraca_dash.study.database import put_setting
from eraca_dash.study.study import Study, StudyLike, open_study, remembered
from eraca_dash.vectors import Axes, add_vectors

log = logging.getLogger(__name__)


def measure(
    study: StudyLike,
    *,
    legend: GivenLegend | None = None,
    embed: bool = False,
    model: Place | None = None,
    axes: Axes | None = None,
    workers: Workers = None,
    client: Workers = None,
    progress: Progress = quiet,
) -> Study:
    """Add the standard metrics of a study's texts, levels or pictures, or bring them up to date.

    >>> measure("mario", legend="legend.json").metrics["density"].definition

    `legend` says which tiles are solid, enemies, rewards and hazards. The study keeps it, and
    measures alike whatever is added later. The work runs on every core, or on a Dask `client`.

    With `embed`, `model` or `axes`, it adds vectors and their metrics instead:

    >>> measure("essays", embed=True, axes={"tone": ("playful", "solemn")})
    """
    study = open_study(study)
    study.refresh()
    workers, wants_vectors = client or workers, embed or model or axes
    if legend is not None or not wants_vectors:
        for notice in add_standard_metrics(study, legend, workers, progress):
            log.warning("%s", notice)
    if wants_vectors:
        named = str(model) if model else None
        add_vectors(study, embed=embed, model=named, axes=axes, workers=workers, progress=progress)
    return study


def add_standard_metrics(
    study: Study, legend: GivenLegend | None, workers: Workers = None, progress: Progress = quiet
) -> list[str]:
    """Returns what the user should know."""
    if refusal := why_not_measurable(study):
        raise EracaError(refusal)
    kind = kind_named(study.kind)
    generated, made = _cells(study)
    former, notices = kind.measuring(study), list[str]()
    standard = Standard.chosen(
        kind, former, legend_for(kind, legend), generated, made, taken_names(study), notices.append
    )
    files = {path.name: path for path in study.files.glob("*")}
    share = 0.9 * made.rows / (made.rows + generated.rows)
    if made.rows:
        values = standard.values(made, files, workers, within(progress, 0, share))
    else:
        values = np.full((len(study.all_rows), len(standard.names)), np.nan)
    blocks = standard.blocks(generated, files, workers, within(progress, share, 0.9))
    add_metrics(
        study,
        standard.metrics,
        backdrop=blocks if generated.rows else None,
        artifacts=values,
        drop=list(former.get("columns", {}).values()),
        pooled=standard.pooled,
        also=lambda db: put_setting(db, kind.setting, standard.measuring),
        progress=progress,
    )
    if study.backdrop and not generated.rows:
        notices.append("The backdrop holds only numbers, so it was not measured.")
    return notices


def why_not_measurable(study: Study) -> str:
    kind = kind_named(study.kind)
    if not kind.has_standard_metrics:
        return f"The artifacts of {study.name} are of a kind that has no standard metrics."
    has_only_names = kind.is_prose and not study.subject.has_makers
    if has_only_names or not any(cells.rows for cells in _cells(study)):
        return (
            f"The study {study.name} holds no texts, levels or pictures to measure. "
            "Import it again with the column that holds them."
        )
    return ""


def legend_for(kind: Kind, given: GivenLegend | None) -> Legend | None:
    if given is not None and not kind.has_legend:
        raise EracaError(
            "A legend is for levels, and these were not read as levels. If they are, name their "
            "column at import with ",
            Option("tiles"),
            ".",
        )
    return None if given is None else read_legend(given)


@remembered()
def tiles_found(study: Study) -> list[str]:
    """The tiles of a sample of the levels, commonest first."""
    kind = kind_named(study.kind)
    generated, made = (kind.tiles_in(cells.sample()) for cells in _cells(study))
    return commonest(generated + made)


def _cells(study: Study) -> tuple[Cells, Cells]:
    """Of the backdrop and of the artifacts. A part that holds only numbers has none."""
    column = content_column(kind_named(study.kind))
    backdrop, made = study.backdrop, study.all_rows
    return (
        Cells.of(backdrop.label(column)) if backdrop and column in backdrop.labels else Cells(),
        Cells.of(made[column]) if column in made and made[column].notna().any() else Cells(),
    )
