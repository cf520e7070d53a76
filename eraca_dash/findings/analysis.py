"""A study's findings, whole: the numbers, the cards and the methods paragraph."""

from collections.abc import Collection
from dataclasses import replace
from typing import cast

import numpy as np
import orjson

from eraca_dash.backdrop.sampling import SEED
from eraca_dash.drafts import Travel, measure_travel
from eraca_dash.errors import EracaError
from eraca_dash.findings.inputs import Choices, omissions, prepare
from eraca_dash.findings.paragraph import methods_paragraph
from eraca_dash.findings.plan import basis, repeated_metrics, uses_vectors, usual_pair
from eraca_dash.findings.question import (
    UNANSWERABLE,
    Answer,
    Inputs,
    Question,
    Topic,
    comparisons,
    questions,
)
from eraca_dash.findings.results import Card, Findings
from eraca_dash.findings.tasks import unnamed_tasks
from eraca_dash.inference import FOUND, NO_CLAIM, withhold
from eraca_dash.phrases import listing
from eraca_dash.progress import Progress, quiet, within
from eraca_dash.study.corpus import has_corpus
from eraca_dash.study.plane_shares import why_spread_misleads
from eraca_dash.study.roles import TASK
from eraca_dash.study.settings import DESIGNS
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
    if not has_findings(study):
        raise EracaError(
            f"The study {study.name} is a table of designs, which have no makers to ask about. "
            "Use `eraca surprise`."
        )
    groups = list(study.backdrop.groups) if study.backdrop else []
    if against is not None and against not in groups:
        has = f"Its groups are {listing(groups)}." if groups else "It has no groups."
        raise EracaError(f"The backdrop has no group {against!r}. {has}")
    choices = Choices(
        metrics,
        vectors=study.vectors if uses_vectors(study, metrics) else None,
        task=TASK if study.has_tasks else None,
        pair=usual_pair(study, metrics),
        against=against,
        is_corpus=has_corpus(study),
        seed=seed,
    )
    inputs, findings = _tested(study, choices, progress)
    findings["unnamed_tasks"] = unnamed_tasks(study)
    doubts = _withhold_what_tasks_explain(study, choices, inputs, findings, progress)
    findings["unnamed_drafts"] = study.unnamed_drafts is not None
    doubts |= _withhold_what_drafts_explain(study, choices, inputs, findings, progress)
    findings["drafts"] = _travel(study, inputs, findings)
    findings["cards"] = [_card(question, inputs, findings, doubts) for question in questions()]
    findings["methods"] = methods_paragraph(study, findings)
    return orjson.dumps(findings, option=orjson.OPT_SERIALIZE_NUMPY)


def has_findings(study: Study) -> bool:
    return study.backdrop is not None or not study.setting(DESIGNS)


def _tested(
    study: Study, choices: Choices, progress: Progress, without: Collection[str] = ()
) -> tuple[Inputs, Findings]:
    """`without` the artifacts of these ids."""
    artifacts = study.artifacts
    if without:
        kept = ~artifacts["id"].isin(list(without)).to_numpy()
        artifacts = artifacts[kept].reset_index(drop=True)
        if choices.vectors is not None:
            choices = replace(choices, vectors=choices.vectors[kept])
    preparing = within(progress, 0, 0.6)
    inputs, findings = prepare(study.backdrop, artifacts, choices, progress=preparing)
    other_choices = choices.against is not None or choices.seed != SEED
    rests_on = basis(study, choices.metrics, other_choices=other_choices)
    findings["exploratory"], findings["basis"] = rests_on.kind == "exploratory", rests_on.label
    findings["titles"] = {name: study.metrics[name].title for name in choices.metrics}
    findings["basis_sentence"] = rests_on.sentence
    findings["repeated"] = {
        name: first
        for name, first in (repeated_metrics(study) if rests_on.kind == "all" else {}).items()
        if name not in choices.metrics
    }
    findings["notes"] = omissions(findings, has_backdrop=study.backdrop is not None)
    if uneven := why_spread_misleads(study, findings["pair"]):
        findings["notes"].append(f"Coverage is counted on a plane. {uneven}.")
    for done, question in enumerate(asked := _answerable(inputs)):
        progress(0.6 + 0.2 * done / len(asked), "Answering the questions")
        question.test(inputs, findings)
    inputs = replace(inputs, progress=within(progress, 0.8, 1))
    for comparison in comparisons():
        comparison.test(inputs, findings)
    return inputs, findings


def _answerable(inputs: Inputs) -> list[Question[Findings]]:
    return [question for question in questions() if not question.why_not(inputs)]


def _withhold_what_tasks_explain(
    study: Study, choices: Choices, inputs: Inputs, findings: Findings, progress: Progress
) -> dict[str, str]:
    """A claim stands only if it also holds with each doubtful label taken as the task.

    The result says, for each question that has lost all its claims, why.
    """
    topics: list[Topic[Findings]] = [*_answerable(inputs), *comparisons()]
    doubts: dict[str, str] = {}
    for label in findings["unnamed_tasks"]:
        findings["notes"].append(
            f"The label {label} looks like a task, so no claim is made that it could explain."
        )
        if not any(_found(topic, findings) for topic in topics):
            continue
        _, by_label = _tested(study, replace(choices, task=label), within(progress, 1, 1))
        why = f"No claim: {label} looks like a task, and the result does not hold within it."
        doubts |= _withhold_unless(by_label, topics, findings, why)
    return doubts


def _withhold_what_drafts_explain(
    study: Study, choices: Choices, inputs: Inputs, findings: Findings, progress: Progress
) -> dict[str, str]:
    """A claim stands only if it also holds for the rows that seem to be last drafts."""
    if not (log := study.unnamed_drafts):
        return {}
    findings["notes"].append(
        "The rows look like an edit log, so no claim is made that drafts could explain."
    )
    left, last = _tested(study, choices, within(progress, 1, 1), log.earlier)
    why = "No claim: the rows look like drafts, and the result does not hold for the last ones."
    topics: list[Topic[Findings]] = [*_answerable(inputs), *comparisons()]
    unchecked = [question for question in questions() if question.why_not(left)]
    # Coverage has no test to withhold, but its baseline takes each row for a separate draw.
    uncounted = "No claim: the rows look like drafts, which would each count as a separate draw."
    return _withhold_unless(last, topics, findings, why, unchecked) | {"coverage": uncounted}


def _withhold_unless(
    check: Findings,
    topics: list[Topic[Findings]],
    findings: Findings,
    why: str,
    unchecked: Collection[Topic[Findings]] = (),
) -> dict[str, str]:
    doubts = {}
    for topic in topics:
        upheld = set() if topic in unchecked else _found(topic, check)
        explained = _found(topic, findings) - upheld
        for name in explained:
            test = topic.claims(findings)[name]
            withhold(test)
            if "sentence" in test:
                cast(dict[str, str], test)["sentence"] = f"{name}. {why}"
        if explained and not _found(topic, findings):
            doubts[topic.key] = why
    return doubts


def _travel(study: Study, inputs: Inputs, findings: Findings) -> Travel | None:
    """In the units of the other distances: those of each artifact's own pool."""
    if study.drafts.empty:
        return None
    by_pool = inputs.pools and not inputs.lacks_group
    scales = np.tile(np.nan * inputs.scale if by_pool else inputs.scale, (len(inputs.ranked), 1))
    for pool, reference in inputs.work.references.items():
        scales[inputs.work.pools == pool] = reference.scale
    return measure_travel(study, None if findings["on_vectors"] else findings["space"], scales)


def _found(topic: Topic[Findings], findings: Findings) -> set[str]:
    return {name for name, test in topic.claims(findings).items() if test["verdict"] == FOUND}


def _card(
    question: Question[Findings], inputs: Inputs, findings: Findings, doubts: dict[str, str]
) -> Card:
    if reason := question.why_not(inputs):
        answer = Answer(UNANSWERABLE, reason)
    elif question.key in doubts:
        answer = Answer(NO_CLAIM, doubts[question.key])
    else:
        answer = question.answer(findings)
    return {
        "key": question.key,
        "question": question.text,
        "aside": answer.aside,
        "verdict": answer.verdict,
        "sentence": answer.sentence,
        "effect": answer.effect,
        "caution": answer.caution,
        "exploratory": findings["exploratory"],
        "basis": findings["basis"],
    }
