"""Who made the most? A question written by the recipe in docs/architecture.md."""

from eraca_dash.findings.figures.parts import small_figure, titled
from eraca_dash.findings.question import DESCRIPTION, Answer, Plot, Question
from eraca_dash.findings.results import Findings
from eraca_dash.findings.tables import PERSON
from eraca_dash.text_tables import table, whole


class Result(Findings):
    most_made: int


def _why_not(inputs):
    return "" if inputs.artifacts["participant"].nunique() > 1 else "It takes two to compete."


def _test(inputs, findings):
    findings["most_made"] = int(inputs.artifacts["participant"].value_counts().max())


def _answer(findings):
    return Answer(DESCRIPTION, f"The busiest made {findings['most_made']} artifacts.")


def _tables(findings):
    most = findings["most_made"]
    busiest = [each for each in findings["participants"] if each["artifacts"] == most]
    return {"The busiest people": table(busiest, PERSON | {"Made": ("artifacts", whole)})}


def _draw(study, findings, canvas):
    bar = {"type": "bar", "y": [findings["most_made"]]}
    return small_figure(canvas.theme, [bar], titled("The busiest"), titled("Pieces finished"))


QUESTION = Question(
    key="output",
    text="Who made the most?",
    method="Output is the number of artifacts that a person made.",
    why_not=_why_not,
    test=_test,
    answer=_answer,
    tables=_tables,
    plots={"output": Plot("The largest output", _draw)},
)
