"""A study's findings, whole: the numbers, the cards and the methods paragraph."""

import orjson

from eraca_dash.backdrop.sampling import SEED
from eraca_dash.errors import EracaError
from eraca_dash.findings import wording
from eraca_dash.findings.comparison_wording import condition_sentence, group_sentence
from eraca_dash.findings.conditions import MOST_CONDITIONS, named_conditions
from eraca_dash.findings.groups import compare_groups, planned_pairs
from eraca_dash.findings.paragraph import methods_paragraph
from eraca_dash.findings.phrases import listing
from eraca_dash.findings.plan import basis
from eraca_dash.findings.questions import answer
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.study import Study


def findings_json(
    study: Study,
    metrics: list[str],
    *,
    against: str | None = None,
    seed: int = SEED,
    progress: Progress = quiet,
) -> bytes:
    """The findings on these metrics, as JSON, which is how every cache keeps them."""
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
        test["sentence"] = condition_sentence(test, findings["common_count"])
    for test in findings["groups"]:
        test["sentence"] = group_sentence(test, titles)
    findings["methods"] = methods_paragraph(study, findings)
    return orjson.dumps(findings, option=orjson.OPT_SERIALIZE_NUMPY)
