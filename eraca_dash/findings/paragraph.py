"""The methods paragraph: what was done, ready for a paper."""

from collections import Counter
from collections.abc import Iterator

from eraca_dash import __version__
from eraca_dash.findings import groups, home, wording
from eraca_dash.findings.inference import Result
from eraca_dash.findings.phrases import listing
from eraca_dash.findings.reference import PROBES
from eraca_dash.phrases import counted
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study

METHODS = {
    "coverage": (
        "Coverage is the number of cells reached, of those that the backdrop fills, on 5 × 5, "
        "10 × 10 and 20 × 20 grids over the backdrop's range on a pair of metrics. It is described "
        "beside the central 95% of as many random backdrop rows, and not tested."
    ),
    "typicality": (
        "An artifact's typicality is the share of backdrop rows that lie in sparser places, by "
        "distance to the k-th nearest of n rows (k = √n, ties mid-ranked). Each person's mean is "
        "tested against 50% by a t test that also counts the baseline's own sampling error."
    ),
    "style": (
        "Lasting style is the summed squared distance from the mean of each person's first 30% of "
        "artifacts to the mean of their last 30%, against pairing early work with other people's "
        "late work (a permutation test). No claim is made where carry-over from one artifact to "
        "the next could explain the result."
    ),
    "convergence": (
        "Convergence is the log of the mean pairwise distance in the later half of a person's "
        "artifacts over that in the earlier half, tested against 0 (t test)."
    ),
    "home_regions": (
        "Return to a home region is the median distance from an artifact to the person's nearest "
        f"one at least three steps away, as a percentile among {home.RANDOM_SETS:,} sets of as "
        "many backdrop rows, tested against 50% (one-sided t test), with no claim "
        "under strong carry-over."
    ),
    "trends": (
        "A trend is Kendall's τ-b between a metric and order, within each person, tested against 0 "
        "(t test) with Holm's correction over the metrics."
    ),
    "conditions": (
        "Conditions are compared on coverage (cells of the 10 × 10 grid that each person reached "
        "with the same number of first artifacts), typicality and convergence, by a paired t test "
        "where the same people did both (effect size d_z) and otherwise by Welch's (Hedges' g), "
        "with Holm's correction over these comparisons."
    ),
    "groups": (
        "Groups of the backdrop are compared by energy distance on the standardised metrics, on up "
        f"to {groups.SAMPLE} random rows each, against {groups.PERMUTATIONS} shuffles of their "
        "labels, with Holm's correction over the pairs; and metric by metric by the "
        "Kolmogorov–Smirnov test, with Holm's correction over the metrics."
    ),
}

REFERENCES = (
    "Kreminski, M., Karth, I., Mateas, M. and Wardrip-Fruin, N. (2022). Evaluating "
    "mixed-initiative creative interfaces via expressive range coverage analysis. Joint "
    "Proceedings of the ACM IUI Workshops.\n"
    "Smith, G. and Whitehead, J. (2010). Analyzing the expressive range of a level generator. "
    "Proceedings of the Workshop on Procedural Content Generation in Games."
)

_MOST_NAMED = 12


def methods_paragraph(study: Study, findings: Result, *, reasons: bool = True) -> str:
    """What was done, for a paper. It names no participant; an exclusion's `reasons` might."""
    backdrop = study.backdrop
    assert backdrop is not None
    made, people = len(findings["artifacts"]), len(findings["participants"])
    analysed = (
        f"{counted(made, 'artifact')} by {counted(people, 'participant')}" if made else "a backdrop"
    )
    parts = [
        f"We analysed {analysed} with expressive range coverage analysis (Kreminski et al., 2022; "
        f"after Smith and Whitehead, 2010), in eraca_dash {__version__}.",
        "The participants were simulated." * study.is_simulated,
        backdrop.provenance.sentence(backdrop.rows),
        _groups(backdrop),
        exclusions_sentence(study, reasons) if len(study.all_artifacts) else "",
        f"The metrics were {listing(list(findings['titles'].values()))}.",
        findings["basis_sentence"],
        *(_questions(backdrop, findings) if findings["reference_rows"] else ()),
        *(METHODS[key] for key in ("conditions", "groups") if findings[key]),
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
        f"{name} ({counted(backdrop.groups[name], 'row')})"
        for name in groups.ordered_groups(backdrop)
    ]
    return f"Its groups are {listing(sizes)}."


def _questions(backdrop: Backdrop, findings: Result) -> Iterator[str]:
    if backdrop.groups:
        yield (
            "Each artifact was judged against the group that it was made under, and standardised "
            "by that group's mean and standard deviation."
        )
    else:
        yield "Metrics were standardised by the backdrop's mean and standard deviation."
    if findings["against"]:
        yield f"Artifacts made under no such group were judged against {findings['against']}."
    yield (
        "The participant is the unit of every test, with one number a person (the mean over "
        "conditions), at α = 0.05; the questions are not corrected for one another."
    )
    yield from (METHODS[key] for key in wording.QUESTIONS)
    if findings["coverage"]:
        pair = listing([findings["titles"][name] for name in findings["pair"]])
        ranked = ", the best-ranked on the backdrop alone" * (len(findings["space"]) > 2)
        yield f"The pair for coverage was {pair}{ranked}."
    rows = max(findings["reference_rows"].values())
    if backdrop.groups:
        sample = f"up to {rows:,} complete rows of each group, at random where it had more"
    elif rows < backdrop.rows:
        sample = f"a random sample of {rows:,} complete backdrop rows"
    else:
        sample = f"all {rows:,} backdrop rows"
    among = f", and percentiles taken among a random {PROBES:,} of them" * (rows > PROBES)
    yield f"Distances were measured to {sample}{among}."
