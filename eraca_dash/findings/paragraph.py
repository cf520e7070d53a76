"""The methods paragraph: what was done, ready for a paper."""

from collections import Counter
from collections.abc import Iterator

from eraca_dash import __version__
from eraca_dash.backdrop.group_order import ordered_groups
from eraca_dash.drafts import travel_sentences
from eraca_dash.findings.question import answered, comparisons
from eraca_dash.findings.reference import PROBES
from eraca_dash.findings.results import Findings
from eraca_dash.inference import FEWEST_PEOPLE, TOO_FEW
from eraca_dash.phrases import counted, listing
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.components import Space
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study

REFERENCES = (
    "Kreminski, M., Karth, I., Mateas, M. and Wardrip-Fruin, N. (2022). Evaluating "
    "mixed-initiative creative interfaces via expressive range coverage analysis. Joint "
    "Proceedings of the ACM IUI Workshops.\n"
    "Smith, G. and Whitehead, J. (2010). Analyzing the expressive range of a level generator. "
    "Proceedings of the Workshop on Procedural Content Generation in Games."
)

_MOST_NAMED = 12


def methods_paragraph(study: Study, findings: Findings, *, reasons: bool = True) -> str:
    """What was done, for a paper. It names no participant; an exclusion's `reasons` might."""
    backdrop = study.backdrop
    made, people = len(findings["artifacts"]), len(findings["participants"])
    by = f" by {counted(people, 'participant')}" if people > 1 or not findings["is_corpus"] else ""
    analysed = f"{'a corpus of ' if findings['is_corpus'] else ''}{counted(made, 'artifact')}{by}"
    titles = list(findings["titles"].values())
    is_asked = findings["reference_rows"] if backdrop else made
    if findings["is_corpus"] and not findings["against"]:
        is_asked = people >= FEWEST_PEOPLE
    parts = [
        f"We analysed {analysed if made else 'a backdrop'} with expressive range coverage analysis "
        f"(Kreminski et al., 2022; after Smith and Whitehead, 2010), in eraca_dash {__version__}.",
        f"The {'participants were' if by else 'corpus was'} simulated."
        if study.is_simulated
        else "",
        backdrop.provenance.sentence(backdrop.rows) if backdrop else "There was no backdrop.",
        _groups(backdrop) if backdrop else "",
        f"The vectors came from {space}." if (space := Space.of(study)) else "",
        exclusions_sentence(study, reasons) if len(study.all_artifacts) else "",
        f"The metrics were {listing(titles)}. {findings['basis_sentence']}" if titles else "",
        *(_questions(backdrop, findings) if is_asked else ()),
        travel_sentences(findings["drafts"]) if findings["drafts"] else "",
        *(
            sentence
            for each in comparisons()
            if each.sentences(findings)
            for sentence in (each.method, each.method_detail(findings))
        ),
        *findings["notes"],
        f"Every random draw used seed {findings['seed']}.",
    ]
    return f"{' '.join(filter(None, parts))}\n\n{REFERENCES}"


def exclusions_sentence(study: Study, reasons: bool) -> str:
    earlier = study.setting(Setting("excluded_before_deposit", ""))
    if not study.exclusions:
        return earlier or "Nothing was excluded."
    tally = Counter(
        ("artifact" if each.artifact else "participant", f" ({each.reason})" if reasons else "")
        for each in study.exclusions
    )
    excluded = [counted(number, noun) + why for (noun, why), number in sorted(tally.items())]
    total = len(study.all_artifacts) - len(study.artifacts)
    opening = f"{earlier} We then" if earlier else "We"
    return f"{opening} excluded {listing(excluded)}: {counted(total, 'artifact')} in all."


def _groups(backdrop: Backdrop) -> str:
    if not 0 < len(backdrop.groups) <= _MOST_NAMED:
        return f"It has {len(backdrop.groups):,} groups." if backdrop.groups else ""
    sizes = [
        f"{name} ({counted(backdrop.groups[name], 'row')})" for name in ordered_groups(backdrop)
    ]
    return f"Its groups are {listing(sizes)}."


def _scale(backdrop: Backdrop | None, findings: Findings) -> Iterator[str]:
    if tasks := findings["tasks"]:
        yield (
            f"There {'was' if len(tasks) == 1 else 'were'} {counted(len(tasks), 'task')}. People "
            "were compared only with others who had the same tasks, and change over time was "
            "measured within each task and then averaged for each person."
        )
    by_task = findings["pooled_by_task"]
    is_judged = bool(findings["reference_rows"])
    if is_judged and backdrop and backdrop.groups:
        on = ", on its own task" if by_task else ""
        yield f"Each artifact was judged against the group that it was made under{on}."
    elif is_judged and by_task:
        yield "Each artifact was judged against the backdrop's rows for its own task."
    if findings["on_vectors"]:
        yield "Distances were Euclidean, between whole vectors, which were not standardised."
    elif not is_judged:
        less = ", after each task's mean was taken out" if tasks else ""
        whole = "the whole backdrop" if backdrop else "all the artifacts together"
        yield f"Metrics were standardised by {whole}{less}."
    else:
        whose = "those rows'" if (backdrop and backdrop.groups) or by_task else "the backdrop's"
        yield f"Metrics were standardised by {whose} mean and standard deviation."


def _questions(backdrop: Backdrop | None, findings: Findings) -> Iterator[str]:
    yield from _scale(backdrop, findings)
    if len(findings["artifacts"]) == len(findings["participants"]) > 1:
        yield "Each artifact was assumed to have its own maker."
    if findings["against"]:
        yield f"Artifacts made under no such group were judged against {findings['against']}."
    yield (
        "The participant is the unit of every test, with one number a person (the mean over "
        "conditions), at α = 0.05; the questions are not corrected for one another."
    )
    run = [question for question, card in answered(findings) if card["verdict"] != TOO_FEW]
    yield from (question.method for question in run)
    yield from (question.method_detail(findings) for question in run)
    if backdrop is None or not findings["reference_rows"]:
        return
    rows = max(findings["reference_rows"].values())
    parts = ["group"] if backdrop.groups else []
    if findings["pooled_by_task"]:
        parts.append("task")
    if parts:
        sample = (
            f"up to {rows:,} complete rows of each {listing(parts)}, at random where it had more"
        )
    elif rows < backdrop.rows:
        sample = f"a random sample of {rows:,} complete backdrop rows"
    else:
        sample = f"all {rows:,} backdrop rows"
    among = f", and percentiles taken among a random {PROBES:,} of them" if rows > PROBES else ""
    yield f"Distances were measured to {sample}{among}."
