"""What the page, its figure and the command say of parameters."""

from eraca_dash.compare.parameters.aims import Aimed
from eraca_dash.compare.parameters.effects import Effect, are_independent
from eraca_dash.compare.parameters.levels import written
from eraca_dash.compare.parameters.sample import POOLED, Sample
from eraca_dash.compare.parameters.settings import Setting
from eraca_dash.phrases import counted, listed
from eraca_dash.study.metrics import title_from
from eraca_dash.study.study import Study

NEEDS = "parameters in its backdrop, which an editor can mark on the Data tab"
NOTHING_VARIES = "No parameter and metric both vary in these rows."
SHARES = "Each is the share of a metric’s variance that lies between a parameter’s values."
CHECKED = "Half of the rows chose and ranked these settings, and the other half gave their shares."
_NEGLIGIBLE = 0.005  # shows as 0%


def title(study: Study, name: str) -> str:
    return study.metrics[name].title if name in study.metrics else title_from(name)


def percent(share: float) -> str:
    """With no rounding to none or to all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def question(study: Study, sample: Sample) -> str:
    verb = "moves" if are_independent(study, sample) else "goes with"
    return f"Which parameter {verb} which metric?"


def effect_sentence(study: Study, sample: Sample, effect: Effect) -> str:
    parameter, metric = title(study, effect["parameter"]), title(study, effect["metric"])
    if (explained := effect["share"]) is None:
        return f"{metric} has too few different values here to have a share."
    moves, move = ("moves", "move") if are_independent(study, sample) else ("goes with", "go with")
    if explained < _NEGLIGIBLE:
        return f"By itself, {parameter} does not measurably {move} the mean of {metric}."
    rho = "" if effect["rho"] is None else f" (Spearman’s ρ = {effect['rho']:.2f})"
    return f"{parameter} {moves} {metric}: {share(effect)} of its variance{rho.replace('-', '−')}."


def basis(study: Study, sample: Sample) -> str:
    """Which rows were used, and what they cannot show."""
    rows = counted(sample.total, "generated row")
    if len(sample.rows) < sample.total:
        rows = f"a seeded sample of {len(sample.rows):,} of the {rows}"
    if sample.group != POOLED:
        rows += f" of the group “{sample.group}”"
    if sample.task != POOLED:
        rows += f" on the task “{sample.task}”"
    if not sample.total:
        return f"There are {rows}. Choose another group or task."
    sentences = [f"From {rows}."]
    sentences += [f"All {column}s are pooled." for column in sample.pooled]
    if sample.parameters and not are_independent(study, sample):
        sentences.append(
            "The parameters are not known to have been sampled independently, so changing one "
            "need not move a metric."
        )
    if left_out := [title(study, name) for name in sample.names if name not in sample.parameters]:
        sentences.append(f"Left out, with one value or too many words: {listed(left_out)}.")
    return " ".join(sentences)


def fixed(study: Study, setting: Setting) -> dict[str, str]:
    """The titles and values of the parameters that a setting fixes."""
    values = setting["parameters"].items()
    return {title(study, name): written(it) for name, it in values if name not in setting["free"]}


def left_free(study: Study, setting: Setting) -> str:
    free = [title(study, name) for name in setting["free"]]
    return f"These may be anything: {listed(free, 4)}." if free else ""


def share(effect: Effect) -> str:
    return "–" if effect["share"] is None else f"{effect['share']:.0%}"


def region(aimed: Aimed) -> str:
    if not aimed["settings"] or aimed["inside"] is None:
        return aimed["region"]
    return (
        f"{aimed['region']} Over all settings, {percent(aimed['inside'])} of the rows land there."
    )


def interval(setting: Setting) -> str:
    ends = f"{100 * setting['low']:.0f}–{setting['high']:.0%}"
    return f"{ends}, from {counted(setting['rows'], 'row')}"


def expected(setting: Setting) -> str:
    return f"{percent(setting['share'])} ({interval(setting)})"
