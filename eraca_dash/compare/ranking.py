"""The groups' ranking against a corpus, as the findings say and draw it."""

import pandas as pd

from eraca_dash.compare.corpus import SAMPLE, Result, rank_groups
from eraca_dash.compare.figures.ranking import distance_plot, reach_plot
from eraca_dash.findings import DESCRIPTION, RARE, Answer, Comparison, Plot, estimate
from eraca_dash.phrases import counted, listed, listing
from eraca_dash.text_tables import Columns, Tables, table, whole, yes_no

_MOST_NAMED = 4


def sentences(findings: Result) -> list[str]:
    ranking, corpus = findings["reference"], findings["corpus"]
    if corpus is None:
        return []
    total = corpus["compared"]
    most = max(each["reach"] for each in ranking)
    widest = [each["group"] for each in ranking if each["reach"] == most]
    drawn = f" drawn at random from {corpus['sampled_from']:,}"
    of_all = f"of the {total:,} artifacts{drawn if corpus['sampled_from'] > total else ''}"
    said = [_nearest(findings)]
    if corpus["unranked"]:  # one of them may be nearer still
        said[0] = (
            f"Leaving aside {_named(corpus['unranked'])}, which could not be ranked, {said[0]}"
        )
    if most:
        reach = "reaches" if len(widest) == 1 else "reach"
        said.append(f"{_named(widest)} {reach} the most: {most:,} {of_all}.")
    if unreached := len(corpus["unreached"]):
        said.append(f"No group reaches {unreached:,} {'of them' if most else of_all}.")
    if copies := sum(each["copies"] for each in ranking):
        equal = "equals" if copies == 1 else "equal"
        said.append(f"{counted(copies, 'generated row')} {equal} an artifact in every metric.")
    return said


def _nearest(findings: Result) -> str:
    first, *others = findings["reference"]
    distance = estimate(first["distance"], first["low"], first["high"], _form(findings))
    opening = f"{first['group']} is nearest to the corpus, at energy distance {distance}"
    if tied := [each["group"] for each in others if not each["farther"]]:
        return f"{opening}, with no evidence that it is nearer than {_named(tied)}."
    return f"{opening}, and clearly nearer than every other group." if others else f"{opening}."


def _form(findings: Result) -> str:
    """Enough places to show the narrowest interval."""
    narrowest = min(each["high"] - each["low"] for each in findings["reference"])
    return ".2f" if narrowest > 0.1 else ".3f" if narrowest > 0.01 else ".4f"


def _named(groups: list[str]) -> str:
    return listing(groups) if len(groups) <= _MOST_NAMED else listed(groups, _MOST_NAMED - 1)


def _answer(findings: Result) -> Answer | None:
    said = sentences(findings)
    return Answer(DESCRIPTION, " ".join(said), effect=said[0]) if said else None


def _tables(findings: Result) -> Tables:
    if findings["corpus"] is None:
        return {}
    distance = f"{{:{_form(findings)}}}".format
    columns: Columns = {
        "Group": ("group", str),
        "Distance": ("distance", distance),
        "95%, from": ("low", distance),
        "to": ("high", distance),
        "Clearly farther than the first": ("farther", yes_no),
        f"Reach, of {findings['corpus']['compared']:,}": ("reach", whole),
        "Rows": ("rows", whole),
        "Rows that equal an artifact": ("copies", whole),
    }
    first, *others = findings["reference"]
    rows = [{**first, "farther": None}, *others]
    return {"The groups, nearest first": table(rows, columns)}


def numbers(findings: Result) -> pd.DataFrame:
    return pd.DataFrame(findings["reference"])


def _method_detail(findings: Result) -> str:
    if findings["corpus"] is None:
        return ""
    unit = "participants" if findings["corpus"]["by_participant"] else "artifacts"
    on = "whole vectors" if findings["on_vectors"] else "metrics standardised by the whole backdrop"
    tasks = ", within each task, weighted by its artifacts" if findings["pooled_by_task"] else ""
    return f"That distance was on {on}{tasks}, and the jackknife was over the corpus's {unit}."


COMPARISON: Comparison[Result] = Comparison(
    key="corpus",
    text="Which group comes nearest to the corpus?",
    method=(
        "Groups are ranked by their unbiased energy distance to the corpus, on up to "
        f"{SAMPLE:,} random rows of each. Its interval is a jackknife over the corpus, plus the "
        "variance of the group's sample. A group is called farther than the nearest by a one-sided "
        "paired jackknife test, with Bonferroni's correction. It reaches an artifact whose "
        f"typicality in it, on the same scale, is at least {RARE:.0%}."
    ),
    method_detail=_method_detail,
    test=rank_groups,
    sentences=sentences,
    answer=_answer,
    tables=_tables,
    plots={
        "corpus": Plot("Distance of each group to the corpus", distance_plot, numbers, True),
        "reach": Plot("How much of the corpus each group reaches", reach_plot, numbers, True),
    },
)
