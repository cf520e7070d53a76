"""The findings as a summary and sections, which the command, the page and the report all show."""

from dataclasses import dataclass, field

from eraca_dash.findings.question import UNANSWERABLE, answered, comparisons
from eraca_dash.findings.results import Card, Findings
from eraca_dash.findings.wording import NOT_ABSENCE, SMALL
from eraca_dash.inference import TOO_FEW, TOO_FEW_TO_TELL
from eraca_dash.phrases import listing
from eraca_dash.text_tables import Tables

_BRACKETS = "Brackets hold 95% intervals, which are not corrected for several comparisons."
_SAID_ONCE = (NOT_ABSENCE, SMALL)


@dataclass(frozen=True)
class Line:
    question: str
    verdict: str
    effect: str
    key: str  # of its card

    @property
    def beside_verdict(self) -> str:
        """Without opening words that only repeat the verdict."""
        rest = self.effect.removeprefix(TOO_FEW_TO_TELL)
        return rest if rest == self.effect else rest[:1].upper() + rest[1:]

    @property
    def worded(self) -> str:
        """Where there are too few to tell, the sentence begins by saying so."""
        if self.verdict == TOO_FEW:
            return self.effect
        return f"{self.verdict.capitalize()}. {self.effect}"


@dataclass(frozen=True)
class Summary:
    """`left_open` names the questions that the study cannot answer, and `reasons` says why."""

    lines: list[Line]
    caveats: str
    left_open: str
    reasons: list[Line]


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


def summary(findings: Findings) -> Summary:
    cards = [card for card in findings["cards"] if not _is_left_open(card, findings)]
    lines = [
        Line(card["question"], card["verdict"], card["effect"] or card["sentence"], card["key"])
        for card in cards
    ]
    cautions = [card["caution"] for card in cards]
    for each in comparisons():
        if answer := each.answer(findings):
            lines.append(
                Line(each.text, answer.verdict, answer.effect or answer.sentence, each.key)
            )
            cautions.append(answer.caution)
    caveats = [_BRACKETS] if any("]" in line.effect for line in lines) else []
    caveats += [caveat for caveat in _SAID_ONCE if caveat in " ".join(cautions)]
    folded = [card for card in findings["cards"] if _is_left_open(card, findings)]
    names = [card["key"].replace("_", " ") for card in folded]
    return Summary(
        lines,
        " ".join(caveats),
        f"This study says nothing about {listing(names)}." if names else "",
        [Line(card["question"], card["verdict"], card["sentence"], card["key"]) for card in folded],
    )


def question_sections(findings: Findings) -> list[Section]:
    return [
        Section(
            card["key"],
            card["question"],
            [card["sentence"]],
            _filled(question.tables(findings)),
            card["verdict"],
            card["aside"],
            _own_caution(card),
        )
        for question, card in answered(findings)
        if not _is_left_open(card, findings)
    ]


def comparison_sections(findings: Findings) -> list[Section]:
    return [
        Section(
            each.key,
            each.text,
            sentences,
            each.tables(findings),
            answer.verdict if (answer := each.answer(findings)) else "",
            appendix=each.appendix(findings),
        )
        for each in comparisons()
        if (sentences := each.sentences(findings))
    ]


def _is_left_open(card: Card, findings: Findings) -> bool:
    """With one artifact a person, or a corpus, more people would not help."""
    one_each = len(findings["artifacts"]) == len(findings["participants"])
    past_help = one_each or findings["is_corpus"]
    return card["verdict"] == UNANSWERABLE or (card["verdict"] == TOO_FEW and past_help)


def _own_caution(card: Card) -> str:
    caution = card["caution"]
    for caveat in _SAID_ONCE:
        caution = caution.replace(caveat, "")
    return caution.strip()


def _filled(tables: Tables) -> Tables:
    return {title: frame for title, frame in tables.items() if len(frame)}
