"""Are the artifacts typical of the generator, or unusual?"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NotRequired, cast

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Floats
from eraca_dash.findings.figures.parts import MOST_NAMED, people_plot, people_with, share_axis
from eraca_dash.findings.links import Links
from eraca_dash.findings.question import Answer, Inputs, Plot, Question, needs_backdrop
from eraca_dash.findings.results import Findings, Quartiles, by_person, unrepeated
from eraca_dash.findings.series import OrderedArtifacts
from eraca_dash.findings.tables import PERSON
from eraca_dash.findings.typicality import RARE, rare_artifacts
from eraca_dash.findings.wording import estimate, interval, judged, too_few
from eraca_dash.inference import (
    FOUND,
    NO_CLAIM,
    MeanTest,
    known,
    mean_of,
    p_text,
    percentile_test,
    withhold,
)
from eraca_dash.phrases import counted
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import scatter
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study
from eraca_dash.text_tables import Columns, Tables, percent, table, whole


class TypicalityTest(MeanTest):
    artifacts: int
    median: float | None
    rare: int
    rare_by_chance: float
    repeats: NotRequired[int]  # artifacts that repeat a backdrop row


class Result(Findings):
    typicality: TypicalityTest


def _test(inputs: Inputs, findings: Result) -> None:
    own = defaultdict(list)
    for row, each in zip(findings["series"], inputs.work.series, strict=True):
        row.update(quartiles(inputs.ranked[each.complete]))
        own[each.participant].append(inputs.ranked[each.complete])
    for person in findings["participants"]:
        person.update(quartiles(np.concatenate(own[person["participant"]])))
    means = by_person(findings, "typicality")
    test = findings["typicality"] = typicality_test(inputs.work, inputs.ranked, means)
    test["repeats"] = sum(bool(each["copies"]) for each in findings["artifacts"])
    if _is_more_typical(test) and len(kept := unrepeated(findings)) < len(inputs.ranked):
        others = defaultdict(list)
        for artifact in kept:
            others[artifact["participant"]].append(artifact["percentile"])
        means = list(map(mean_of, others.values()))
        if not _is_more_typical(typicality_test(inputs.work, inputs.ranked, means)):
            withhold(test)


def _is_more_typical(test: TypicalityTest) -> bool:
    return test["verdict"] == FOUND and (test["mean"] or 0) > 0.5


def quartiles(ranked: Floats) -> Quartiles:
    """The mean, quartiles and number of rare ones among some artifacts' percentiles."""
    values = known(ranked)
    if not len(values):
        return cast(Quartiles, dict.fromkeys(Quartiles.__annotations__))
    q1, median, q3 = np.interp([0.25, 0.5, 0.75], np.linspace(0, 1, len(values)), values).tolist()
    return {
        "typicality": float(values.mean()),
        "typicality_q1": q1,
        "typicality_median": median,
        "typicality_q3": q3,
        "rare": int((values < RARE).sum()),
    }


def typicality_test(
    work: OrderedArtifacts, ranked: Floats, means: Sequence[float | None]
) -> TypicalityTest:
    pools: NDArray[np.object_] = work.pools[np.isfinite(ranked)]
    # Each pool's baseline errs on its own, and weighs as much as its share of the artifacts.
    error = sum(
        np.mean(pools == pool) ** 2 / len(work.references[pool].probed)
        for pool in sorted(set(pools))
    )
    overall = quartiles(ranked)
    return {
        **percentile_test(means, 1 / (float(error) or 1)),
        "artifacts": len(pools),
        "median": overall["typicality_median"],
        "rare": overall["rare"] or 0,
        "rare_by_chance": RARE * len(pools),
    }


def _answer(findings: Result) -> Answer:
    test = findings["typicality"]
    mean = estimate(test["mean"], test["low"], test["high"], ".1%")
    side = "More typical" if (test["mean"] or 0) > 0.5 else "More unusual"
    opening = f"{side}: mean" if test["verdict"] == FOUND else "Mean"
    effect = f"{opening} percentile {mean}, against 50% by chance"
    return judged(test, _sentence(test), _repeats(findings), effect)


def _repeats(findings: Result) -> str:
    repeats = findings["typicality"]["repeats"]
    if not repeats or findings["enumerated"]:
        return ""
    made = counted(len(findings["artifacts"]), "artifact")
    verb = "repeats" if repeats == 1 else "repeat"
    return f"{repeats:,} of {made} {verb} a backdrop row in every metric."


def _sentence(test: TypicalityTest) -> str:
    if test["verdict"] == NO_CLAIM:
        return "No claim: the work looks typical only with the artifacts that repeat backdrop rows."
    if test["p"] is None or test["mean"] is None:
        return too_few(test, 1)
    numbers = (
        f"their mean percentile is {test['mean']:.1%} against 50% by chance "
        f"({interval(test['low'], test['high'], '.1%')}{p_text(test['p'])}), with "
        f"{test['rare']:,} of {test['artifacts']:,} in the rarest 5%."
    )
    if test["verdict"] != FOUND:
        return f"No evidence that the artifacts are unusual, or especially typical: {numbers}"
    kind = "unusual" if test["mean"] < 0.5 else "more typical than the generator's own"
    return f"The artifacts are {kind}: {numbers}"


def _tables(findings: Result) -> Tables:
    columns: Columns = {
        "Artifacts": ("artifacts", whole),
        "Mean": ("typicality", percent),
        "Lower quartile": ("typicality_q1", percent),
        "Median": ("typicality_median", percent),
        "Upper quartile": ("typicality_q3", percent),
        "In the rarest 5%": ("rare", whole),
    }
    return {"Percentiles by participant": table(findings["participants"], PERSON | columns)}


def _links(findings: Result, links: Links) -> dict[str, str]:
    return (
        links.selecting("Select {} in the rarest 5%", rare_artifacts(findings)) or links.everything
    )


def _draw(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    theme, axis = canvas.theme, share_axis("Mean percentile and quartiles: rare ← → typical")
    test = findings["typicality"]
    estimate = test["mean"], test["low"], test["high"]
    figure = people_plot(study, findings, "typicality", estimate, 0.5, axis, theme)
    if figure:
        people = people_with(findings, "typicality")
        spans = [(each["typicality_q1"], each["typicality_q3"], None) for each in people]
        x, y = np.ravel(np.array(spans, float)), np.repeat(np.arange(len(people)), 3)
        line = {"color": theme.shades(1)[0], "width": 4 if len(people) <= MOST_NAMED else 1}
        figure["data"].insert(0, scatter("lines", x, y, line=line))
    return figure


QUESTION: Question[Result] = Question(
    key="typicality",
    text="Is their work typical of the generator, or unusual?",
    method=(
        "An artifact's typicality is the share of backdrop rows that lie in sparser places, by "
        "distance to the k-th nearest of n rows (k = √n, ties mid-ranked). Each person's mean is "
        "tested against 50% by a t test that also counts the baseline's own sampling error."
    ),
    why_not=needs_backdrop("how usual each artifact is for it"),
    test=_test,
    claims=lambda findings: {"typicality": findings["typicality"]},
    method_detail=_repeats,
    answer=_answer,
    tables=_tables,
    plots={"typicality": Plot("Typicality by participant", _draw)},
    links=_links,
)
