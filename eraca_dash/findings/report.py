"""The findings as sections, which the command, the page and the HTML report all show."""

from dataclasses import dataclass, field

from eraca_dash.findings.question import answered, comparisons
from eraca_dash.findings.results import Findings
from eraca_dash.text_tables import Tables


@dataclass(frozen=True)
class Section:
    key: str
    heading: str
    sentences: list[str]
    tables: Tables
    verdict: str = ""
    aside: str = ""
    caution: str = ""
    appendix: Tables = field(default_factory=dict)


def question_sections(findings: Findings) -> list[Section]:
    tables = {question.key: question.tables(findings) for question, _ in answered(findings)}
    return [
        Section(
            card["key"],
            card["question"],
            [card["sentence"]],
            _filled(tables.get(card["key"], {})),
            card["verdict"],
            card["aside"],
            card["caution"],
        )
        for card in findings["cards"]
    ]


def comparison_sections(findings: Findings) -> list[Section]:
    return [
        Section(
            each.key, each.text, sentences, each.tables(findings), appendix=each.appendix(findings)
        )
        for each in comparisons()
        if (sentences := each.sentences(findings))
    ]


def _filled(tables: Tables) -> Tables:
    return {title: frame for title, frame in tables.items() if len(frame)}
