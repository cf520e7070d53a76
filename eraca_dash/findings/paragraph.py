"""The methods paragraph: what was done, ready for a paper."""

from collections import Counter

from eraca_dash import __version__
from eraca_dash.findings import wording
from eraca_dash.findings.inference import Result
from eraca_dash.findings.reference import PROBES
from eraca_dash.findings.wording import count, listing
from eraca_dash.study.study import Study

REFERENCES = (
    "Kreminski, M., Karth, I., Mateas, M. and Wardrip-Fruin, N. (2022). Evaluating "
    "mixed-initiative creative interfaces via expressive range coverage analysis. Joint "
    "Proceedings of the ACM IUI Workshops.\n"
    "Smith, G. and Whitehead, J. (2010). Analyzing the expressive range of a level generator. "
    "Proceedings of the Workshop on Procedural Content Generation in Games."
)


def methods_paragraph(study: Study, findings: Result, *, reasons: bool = True) -> str:
    """What was done, for a paper. It names no participant; an exclusion's `reasons` might."""
    assert study.backdrop is not None
    titles, sampled = findings["titles"], findings["reference_rows"].values()
    parts = [
        f"We analysed {count(len(findings['artifacts']), 'artifact')} by "
        f"{count(len(findings['participants']), 'participant')} with expressive range coverage "
        "analysis (Kreminski et al., 2022; after Smith and Whitehead, 2010), in eraca_dash "
        f"{__version__}.",
        study.backdrop.provenance.sentence(study.backdrop.rows),
        exclusions_sentence(study, reasons),
        f"The metrics were {listing(list(titles.values()))}.",
        findings["basis_sentence"],
    ]
    if study.backdrop.groups:
        parts.append(
            "Each artifact was judged against the group of the backdrop that it was made under, "
            "and standardised by that group's mean and standard deviation."
        )
    else:
        parts.append("Metrics were standardised by the backdrop's mean and standard deviation.")
    if findings["against"]:
        parts.append(
            f"Artifacts made under no such group were judged against {findings['against']}."
        )
    if findings["artifacts"]:
        parts.append(
            "The participant is the unit of every test, with one number a person (the mean over "
            "conditions), at α = 0.05; the questions are not corrected for one another."
        )
        parts += [wording.METHODS[key] for key in wording.QUESTIONS]
    if findings["coverage"]:
        ranked = ", the best-ranked on the backdrop alone" * (len(findings["space"]) > 2)
        pair = listing([titles[name] for name in findings["pair"]])
        parts.append(f"The pair for coverage was {pair}{ranked}.")
    parts += [wording.METHODS[key] for key in ("conditions", "groups") if findings[key]]
    if rows := max(sampled, default=0):
        each = (
            "up to " * (len(sampled) > 1)
            + f"{rows:,} complete backdrop rows"
            + " a group" * bool(study.backdrop.groups)
        )
        drawn = (
            "all "
            if rows == study.backdrop.rows
            else ""
            if study.backdrop.groups
            else "a random sample of "
        )
        among = f", and percentiles taken among a random {PROBES:,} of them" * (rows > PROBES)
        parts.append(f"Distances were measured to {drawn}{each}{among}.")
    parts += [*findings["notes"], f"Every random draw used seed {findings['seed']}."]
    return f"{' '.join(parts)}\n\n{REFERENCES}"


def exclusions_sentence(study: Study, reasons: bool) -> str:
    earlier = study.setting("excluded_before_deposit")
    if not study.exclusions:
        return earlier or "Nothing was excluded."
    tally = Counter(
        ("artifact" if each.artifact else "participant", f" ({each.reason})" if reasons else "")
        for each in study.exclusions
    )
    excluded = [count(number, noun) + why for (noun, why), number in sorted(tally.items())]
    total = len(study.all_artifacts) - len(study.artifacts)
    opening = f"{earlier} We then" if earlier else "We"
    return f"{opening} excluded {listing(excluded)}: {count(total, 'artifact')} in all."
