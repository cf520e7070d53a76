"""A study's findings, whole: the numbers, the cards and the methods paragraph."""

from dataclasses import replace

import orjson

from eraca_dash.backdrop.sampling import SEED
from eraca_dash.errors import EracaError
from eraca_dash.findings.inputs import omissions, prepare
from eraca_dash.findings.paragraph import methods_paragraph
from eraca_dash.findings.plan import basis
from eraca_dash.findings.question import (
    UNANSWERABLE,
    Answer,
    Inputs,
    Question,
    comparisons,
    questions,
)
from eraca_dash.findings.results import Card, Findings
from eraca_dash.phrases import listing
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.study import Study

# The JSON begins with these keys, in this order.
_FIRST_KEYS = (
    "metrics space unused far pair seed against reference_rows typicality style convergence "
    "home_regions trends series coverage coverage_curve unvisited common_count homes participants "
    "artifacts conditions groups exploratory basis titles basis_sentence cards notes methods"
)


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
    inputs, findings = prepare(
        backdrop,
        study.artifacts,
        metrics,
        against=against,
        seed=seed,
        progress=lambda done, step: progress(0.6 * done, step),
    )
    rests_on = basis(study, metrics, other_choices=against is not None or seed != SEED)
    findings["exploratory"], findings["basis"] = rests_on.kind == "exploratory", rests_on.label
    findings["titles"] = {name: study.metrics[name].title for name in metrics}
    findings["basis_sentence"] = rests_on.sentence
    findings["notes"], findings["cards"] = omissions(findings), []
    for done, question in enumerate(asked := questions()):
        progress(0.6 + 0.2 * done / len(asked), "Answering the questions")
        findings["cards"].append(_ask(question, inputs, findings))
    inputs = replace(inputs, progress=lambda done, step: progress(0.8 + 0.2 * done, step))
    for comparison in comparisons():
        comparison.test(inputs, findings)
    findings["methods"] = methods_paragraph(study, findings)
    first = {key: findings.get(key) for key in _FIRST_KEYS.split() if key in findings}
    return orjson.dumps({**first, **findings}, option=orjson.OPT_SERIALIZE_NUMPY)


def _ask(question: Question[Findings], inputs: Inputs, findings: Findings) -> Card:
    if reason := question.why_not(inputs):
        answer = Answer(UNANSWERABLE, reason)
    else:
        question.test(inputs, findings)
        answer = question.answer(findings)
    return {
        "key": question.key,
        "question": question.text,
        "aside": answer.aside,
        "verdict": answer.verdict,
        "sentence": answer.sentence,
        "caution": answer.caution,
        "exploratory": findings["exploratory"],
        "basis": findings["basis"],
    }
