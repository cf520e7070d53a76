"""What a question is made of. docs/architecture.md says how to add one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import pandas as pd

from eraca_dash import features
from eraca_dash.arrays import Floats
from eraca_dash.backdrop.pools import Pools
from eraca_dash.findings.links import Links
from eraca_dash.findings.results import Card, Findings
from eraca_dash.findings.series import OrderedArtifacts
from eraca_dash.findings.tables import measures_table
from eraca_dash.inference import Claim
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import Figure
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.study import Study
from eraca_dash.text_tables import Tables

DESCRIPTION, UNANSWERABLE = "description", "cannot be answered"  # verdicts without a test

Result = TypeVar("Result", bound=Findings)


@dataclass(frozen=True)
class Inputs:
    """What a test works on. Each array has a row for each artifact, but for `scale`."""

    pools: Pools | None  # None where there is no backdrop
    artifacts: pd.DataFrame
    work: OrderedArtifacts  # on whole vectors, or else the same as `on_metrics`
    on_metrics: OrderedArtifacts
    on_one_scale: Floats  # the same points as `work`'s, but all divided by `scale`
    scale: Floats
    ranked: Floats  # typicality, or NaN
    task: str | None  # the label that is taken to name it
    lacks_group: bool = False  # a corpus, for which no group to judge it against was named
    progress: Progress = quiet

    @property
    def backdrop(self) -> Backdrop | None:
        return self.pools.backdrop if self.pools else None


def needs_backdrop(what: str) -> Callable[[Inputs], str]:
    """The `why_not` of a question that compares people with the generator."""
    reason = f"This needs a backdrop: a sample of the generator's output would show {what}."
    ungrouped = f"This needs a group to judge the corpus against, which would show {what}."
    return lambda inputs: ungrouped if inputs.lacks_group else "" if inputs.pools else reason


@dataclass(frozen=True)
class Answer:
    verdict: str
    sentence: str
    caution: str = ""  # what to keep in mind when reading it
    aside: str = ""  # description that has no test
    effect: str = ""  # in a few words, with its interval; without one, the sentence stands in


@dataclass(frozen=True)
class Plot(Generic[Result]):
    """A figure on one pair of axes. `draw` gives None where there is too little to draw."""

    title: str
    draw: Callable[[Study, Result, Canvas], Figure | None]
    numbers: Callable[[Result], pd.DataFrame] = measures_table  # its CSV export
    long_labels: bool = False


@dataclass(frozen=True)
class Examples:
    """Rows of the backdrop from a region that nobody visited."""

    link: str
    where: str
    group: str | None
    share: float
    rows: list[int]


@dataclass(frozen=True, kw_only=True)
class Topic(Generic[Result]):
    key: str
    text: str
    method: str  # its line of the methods paragraph
    test: Callable[[Inputs, Result], None]  # adds its result, and any notes, to the findings
    method_detail: Callable[[Result], str] = lambda findings: ""  # for this study alone
    tables: Callable[[Result], Tables] = lambda findings: {}
    plots: dict[str, Plot[Result]] = field(default_factory=dict)  # the main one first
    # Its tests, by name. One that an unnamed task could explain is withheld.
    claims: Callable[[Result], Mapping[str, Claim]] = lambda findings: {}


@dataclass(frozen=True, kw_only=True)
class Question(Topic[Result]):
    """A card of the findings. Where `why_not` gives a reason, nothing else of it is called."""

    answer: Callable[[Result], Answer]
    why_not: Callable[[Inputs], str] = lambda inputs: ""
    links: Callable[[Result, Links], dict[str, str]] = lambda findings, links: links.everything
    examples: Callable[[Result, Links], list[Examples]] = lambda findings, links: []


@dataclass(frozen=True, kw_only=True)
class Comparison(Topic[Result]):
    """A family of tests. A study with nothing to compare has no sentences."""

    sentences: Callable[[Result], list[str]]
    answer: Callable[[Result], Answer | None] = lambda findings: None  # its line of the summary
    appendix: Callable[[Result], Tables] = lambda findings: {}  # for the HTML report alone


def questions() -> list[Question[Findings]]:
    return [features.load(module).QUESTION for module in features.QUESTIONS]


def comparisons() -> list[Comparison[Findings]]:
    return [features.load(module).COMPARISON for module in features.COMPARISONS]


def answered(findings: Findings) -> list[tuple[Question[Findings], Card]]:
    pairs = zip(questions(), findings["cards"], strict=True)
    return [(question, card) for question, card in pairs if card["verdict"] != UNANSWERABLE]


def plotted(findings: Findings) -> dict[str, tuple[Topic[Findings], str]]:
    """By key, what has a result to draw, with the sentence that captions it."""
    asked: list[tuple[Topic[Findings], str]] = [
        (question, card["sentence"]) for question, card in answered(findings)
    ]
    asked += [(each, it.sentence) for each in comparisons() if (it := each.answer(findings))]
    return {topic.key: (topic, sentence) for topic, sentence in asked}
