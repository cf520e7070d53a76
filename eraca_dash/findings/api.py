"""`eraca.analyze`: the findings that the Findings tab and `eraca findings` show."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import orjson

from eraca_dash.backdrop.sampling import SEED
from eraca_dash.findings.analysis import findings_json
from eraca_dash.findings.plan import choose_metrics
from eraca_dash.findings.results import Findings
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.study import StudyLike, open_study


def analyze(
    study: StudyLike,
    metrics: Sequence[str] | None = None,
    *,
    against: str | None = None,
    seed: int = SEED,
    progress: Progress = quiet,
) -> Findings:
    """Answer the questions, and compare the study's conditions and groups.

    `metrics` are the saved plan's by default, or else the usual ones. Artifacts that were made
    under no group of the backdrop are judged against the group `against`, if one is named. The
    result is the dictionary that `eraca findings --json` prints.

    >>> findings = eraca.analyze(study)
    >>> [card["sentence"] for card in findings["cards"]]
    >>> pd.DataFrame(findings["participants"])
    """
    study = open_study(study)
    chosen = choose_metrics(study, metrics)
    # Kept as JSON, so that what one caller does to the result never reaches the next.
    find = partial(findings_json, study, chosen, against=against, seed=seed, progress=progress)
    return cast(Findings, orjson.loads(study.remember((analyze, *chosen, against, seed), find)))
