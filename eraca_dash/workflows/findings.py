"""A study's findings: what the Findings tab, `eraca findings` and `eraca.analyze` all show."""

from collections import Counter
from collections.abc import Sequence

import orjson
import pandas as pd

from eraca_dash import __version__
from eraca_dash.errors import EracaError
from eraca_dash.findings import wording
from eraca_dash.findings.conditions import MOST_CONDITIONS, named_conditions
from eraca_dash.findings.groups import compare_groups, planned_pairs
from eraca_dash.findings.inference import Result
from eraca_dash.findings.questions import answer
from eraca_dash.findings.reference import PROBES
from eraca_dash.findings.sampling import SEED
from eraca_dash.findings.wording import count, listing
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.study import Study, StudyLike, open_study
from eraca_dash.workflows.plan import basis, default_metrics, in_study_order

REFERENCES = (
    "Kreminski, M., Karth, I., Mateas, M. and Wardrip-Fruin, N. (2022). Evaluating "
    "mixed-initiative creative interfaces via expressive range coverage analysis. Joint "
    "Proceedings of the ACM IUI Workshops.\n"
    "Smith, G. and Whitehead, J. (2010). Analyzing the expressive range of a level generator. "
    "Proceedings of the Workshop on Procedural Content Generation in Games."
)


def analyze(
    study: StudyLike,
    metrics: Sequence[str] | None = None,
    *,
    against: str | None = None,
    seed: int = SEED,
    progress: Progress = quiet,
) -> Result:
    """Answer the five questions, and compare the study's conditions and groups.

    `metrics` are the saved plan's by default, or else all. Artifacts that were made under no group
    of the backdrop are judged against the group `against`, if one is named. The result is the
    dictionary that `eraca findings --json` prints.

    >>> findings = eraca.analyze(study)
    >>> [card["sentence"] for card in findings["cards"]]
    >>> pd.DataFrame(findings["participants"])
    """
    study = open_study(study)
    chosen = choose_metrics(study, metrics)
    # Kept as JSON, so that what one caller does to the result never reaches the next.
    kept = study.remember(
        ("findings", tuple(chosen), against, seed),
        lambda: findings_json(study, chosen, against=against, seed=seed, progress=progress),
    )
    return dict(orjson.loads(kept))


def choose_metrics(study: Study, metrics: Sequence[str] | None) -> list[str]:
    return default_metrics(study) if metrics is None else in_study_order(study, metrics)


def findings_json(
    study: Study,
    metrics: list[str],
    *,
    against: str | None = None,
    seed: int = SEED,
    progress: Progress = quiet,
) -> bytes:
    """`analyze`, for a caller with a cache of its own."""
    backdrop = study.backdrop
    if backdrop is None:
        raise EracaError(
            f"The study {study.name} has no backdrop to judge artifacts against. "
            "For a table of designs, use `eraca surprise`."
        )
    if against is not None and against not in backdrop.groups:
        has = (
            f"Its groups are {listing(list(backdrop.groups))}."
            if backdrop.groups
            else "It has no groups."
        )
        raise EracaError(f"The backdrop has no group {against!r}. {has}")
    pairs = planned_pairs(backdrop)
    share = 0.8 if pairs else 1.0
    findings = answer(
        backdrop,
        study.artifacts,
        metrics,
        against=against,
        seed=seed,
        progress=lambda done, step: progress(share * done, step),
    )
    findings["groups"] = compare_groups(
        backdrop,
        metrics,
        pairs,
        seed,
        lambda done, step: progress(share + (1 - share) * done, step),
    )
    titles = {name: study.metrics[name].title for name in metrics}
    rests_on = basis(study, metrics, other_choices=against is not None or seed != SEED)
    standing = {"exploratory": rests_on["basis"] == "exploratory", "basis": rests_on["label"]}
    findings |= standing | {"titles": titles, "basis_sentence": rests_on["sentence"]}
    findings["cards"] = [card | standing for card in wording.cards(findings, titles)]
    findings["notes"] = wording.notes(findings, titles)
    if len(backdrop.groups) > 1 and not pairs:
        findings["notes"].append(
            "There are too many groups to compare all: pick two on the Compare tab."
        )
    if len(named_conditions(findings["series"])) > MOST_CONDITIONS:
        findings["notes"].append(
            f"Conditions were not compared: there are more than {MOST_CONDITIONS}."
        )
    for test in findings["conditions"]:
        test["sentence"] = wording.condition_sentence(test, findings["common_count"])
    for test in findings["groups"]:
        test["sentence"] = wording.group_sentence(test, titles)
    findings["methods"] = methods_paragraph(study, findings)
    return orjson.dumps(findings, option=orjson.OPT_SERIALIZE_NUMPY)


def measures_table(findings: Result) -> pd.DataFrame:
    """A row for each participant in each condition, with every measure: for R or a spreadsheet."""
    rows = [
        {key: value for key, value in row.items() if key != "tau"}
        | {f"tau_{metric}": tau for metric, tau in row["tau"].items()}
        for row in findings["series"]
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["participant", "condition"])


def methods_paragraph(study: Study, findings: Result, *, reasons: bool = True) -> str:
    """What was done, for a paper. It names no participant; an exclusion's `reasons` might."""
    assert study.backdrop is not None
    titles, sampled = findings["titles"], findings["reference_rows"].values()
    parts = [
        f"We analysed {count(len(findings['artifacts']), 'artifact')} by "
        f"{count(len(findings['participants']), 'participant')} with expressive range coverage "
        "analysis (Kreminski et al., 2022; after Smith and Whitehead, 2010), in eraca_dash "
        f"{__version__}.",
        study.backdrop.provenance.sentence(study.backdrop.rows),
        _exclusions(study, reasons),
        f"The metrics were {listing(list(titles.values()))}.",
        findings["basis_sentence"],
    ]
    if study.backdrop.groups:
        parts.append(
            "Each artifact was judged against the group of the backdrop that it was made under, "
            "and standardised by that group's mean and standard deviation."
        )
    else:
        parts.append("Metrics were standardised by the backdrop's mean and standard deviation.")
    if findings["against"]:
        parts.append(
            f"Artifacts made under no such group were judged against {findings['against']}."
        )
    if findings["artifacts"]:
        parts.append(
            "The participant is the unit of every test, with one number a person (the mean over "
            "conditions), at α = 0.05; the questions are not corrected for one another."
        )
        parts += [wording.METHODS[key] for key in wording.QUESTIONS]
    if findings["coverage"]:
        ranked = ", the best-ranked on the backdrop alone" * (len(findings["space"]) > 2)
        pair = listing([titles[name] for name in findings["pair"]])
        parts.append(f"The pair for coverage was {pair}{ranked}.")
    parts += [wording.METHODS[key] for key in ("conditions", "groups") if findings[key]]
    if rows := max(sampled, default=0):
        each = (
            "up to " * (len(sampled) > 1)
            + f"{rows:,} complete backdrop rows"
            + " a group" * bool(study.backdrop.groups)
        )
        drawn = (
            "all "
            if rows == study.backdrop.rows
            else ""
            if study.backdrop.groups
            else "a random sample of "
        )
        among = f", and percentiles taken among a random {PROBES:,} of them" * (rows > PROBES)
        parts.append(f"Distances were measured to {drawn}{each}{among}.")
    parts += [*findings["notes"], f"Every random draw used seed {findings['seed']}."]
    return f"{' '.join(parts)}\n\n{REFERENCES}"


def _exclusions(study: Study, reasons: bool) -> str:
    if not study.exclusions:
        return "Nothing was excluded."
    tally = Counter(
        ("artifact" if each.artifact else "participant", f" ({each.reason})" if reasons else "")
        for each in study.exclusions
    )
    excluded = [count(number, noun) + why for (noun, why), number in sorted(tally.items())]
    total = len(study.all_artifacts) - len(study.artifacts)
    return f"We excluded {listing(excluded)}: {count(total, 'artifact')} in all."
