"""`eraca findings`, and the plan and exclusions that findings rest on."""

import json
import shlex
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eraca_dash.errors import EracaError
from eraca_dash.name_lists import names_among
from eraca_dash.progress import progress_bar
from eraca_dash.terminal import say

if TYPE_CHECKING:
    from eraca_dash.findings.results import Findings
    from eraca_dash.study.study import Study

_STUDY = click.argument("folder", metavar="STUDY", type=click.Path(path_type=Path))
_WIDTH = 100


@click.command()
@_STUDY
@click.option(
    "--metrics",
    metavar="A,B,...",
    help="Default: the saved plan, or else all. Any other choice is marked exploratory.",
)
@click.option(
    "--against",
    metavar="GROUP",
    help="Judge artifacts that were made under no group of the backdrop against this one.",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0, max=2**32),
    default=0,
    help="Another seed, to see how steady the numbers are.",
)
@click.option("--participants", is_flag=True, help="Also print each participant's numbers.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
@click.option("--methods", is_flag=True, help="Print only the methods paragraph.")
def findings(
    folder: Path,
    metrics: str | None,
    against: str | None,
    seed: int,
    participants: bool,
    as_json: bool,
    methods: bool,
) -> None:
    """Answer the questions, each against what chance alone would give."""
    from eraca_dash.findings.api import analyze
    from eraca_dash.study.study import open_study

    study = open_study(folder)
    with progress_bar() as progress:
        found = analyze(
            study, _names(study, metrics), against=against, seed=seed, progress=progress
        )
    if as_json:
        click.echo(json.dumps(found, indent=2))
    else:
        say(found["methods"] if methods else _report(found, participants))


@click.command()
@_STUDY
@click.option("--metrics", metavar="A,B,...", help="Save these as the plan, with today's date.")
@click.option("--drop", is_flag=True, help="Go back to all the metrics.")
@click.option("--not-task", metavar="LABEL", help="Say that this label is not a task.")
@click.option("--not-drafts", is_flag=True, help="Say that each row is a finished artifact.")
def plan(
    folder: Path, metrics: str | None, drop: bool, not_task: str | None, not_drafts: bool
) -> None:
    """Show or save the metrics that the study's findings are to rest on."""
    from eraca_dash.findings.plan import basis, choose_metrics, save_plan
    from eraca_dash.findings.tasks import say_not_a_task
    from eraca_dash.study.edit_logs import NOT_DRAFTS
    from eraca_dash.study.study import open_study

    if drop and metrics is not None:
        raise EracaError("Give either --metrics or --drop.")
    study = open_study(folder)
    if not_task is not None:
        say_not_a_task(study, not_task)
    if not_drafts:
        study.save_setting(NOT_DRAFTS, True)
    if drop or metrics is not None:
        save_plan(study, _names(study, metrics))
    chosen = choose_metrics(study)
    say(f"{', '.join(chosen)}\n{basis(study, chosen, other_choices=False).sentence}")


@click.command()
@_STUDY
@click.argument("participant")
@click.option("--order", type=float, help="Only their artifact at this place in the order.")
@click.option("--condition", help="Only their artifacts in this condition.")
@click.option("--reason", default="", help="Why; the methods paragraph reports it.")
@click.option("--undo", is_flag=True, help="Take them back in.")
def exclude(
    folder: Path,
    participant: str,
    order: float | None,
    condition: str | None,
    reason: str,
    undo: bool,
) -> None:
    """Leave a participant, or some of their artifacts, out of every view and result."""
    from eraca_dash.study import artifacts
    from eraca_dash.study.study import open_study

    study = open_study(folder)
    chosen = study.all_artifacts
    for role, value in {"participant": participant, "condition": condition, "order": order}.items():
        if value is not None and (chosen := chosen[chosen[role] == value]).empty:
            raise EracaError(
                f"No artifact matches the {role} {value!r}. `eraca info` lists the participants."
            )
    whole = order is None and condition is None
    for who in (
        [{"participant": participant}] if whole else [{"artifact": each} for each in chosen["id"]]
    ):
        if undo:
            artifacts.include(study, **who)
        else:
            artifacts.exclude(study, reason=reason, **who)
    click.echo(f"{len(study.artifacts):,} of {len(study.all_artifacts):,} artifacts now count.")


def _names(study: "Study", metrics: str | None) -> list[str] | None:
    return None if metrics is None else names_among([metrics], study.metrics)


def _report(found: "Findings", participants: bool) -> str:
    from eraca_dash.findings.inputs import NO_GROUP, NO_VECTOR, TO_EMBED
    from eraca_dash.findings.report import comparison_sections, question_sections, summary

    def wrapped(heading: str, lines: list[str]) -> str:
        return "\n".join([heading, *(textwrap.fill(line, _WIDTH) for line in lines if line)])

    mark = " [exploratory]" if found["exploratory"] else ""
    opening = [", ".join(found["titles"].values()), found["basis_sentence"], *found["notes"]]
    if any(each["unranked"] == NO_GROUP for each in found["artifacts"]):
        aim = "For coverage and typicality" if found["is_corpus"] else "To include them"
        opening.append(f"{aim}, name a group to judge the artifacts against: --against GROUP.")
    if any(each["unranked"] == NO_VECTOR for each in found["artifacts"]):
        opening.append(TO_EMBED)
    for label in found["unnamed_tasks"]:
        opening += [
            f"If {label} is the task: eraca mark STUDY --task {shlex.quote(label)}",
            f"If it is not: eraca plan STUDY --not-task {shlex.quote(label)}",
        ]
    if found["unnamed_drafts"]:
        opening.append(
            "If the rows are drafts, import again with --replace --draft-of COLUMN. If not, say "
            "so: eraca plan STUDY --not-drafts."
        )
    if not found["artifacts"]:
        opening.append("There are no artifacts to ask the questions of: see `eraca add`.")
    parts, brief = [], summary(found)
    if found["artifacts"]:
        answers = [
            f"{line.question}\n" + textwrap.indent(textwrap.fill(line.worded, _WIDTH - 2), "  ")
            for line in brief.lines
        ]
        heading = "\n".join([f"ANSWERS{mark}", *answers])
        parts.append(wrapped(heading, [brief.caveats, brief.left_open]))
    rests_on = "VECTORS AND METRICS" if found["on_vectors"] else "METRICS"
    parts.append(wrapped(rests_on + mark, opening))
    asked = question_sections(found) if found["artifacts"] else []
    for section in asked + comparison_sections(found):
        heading = section.key.replace("_", " ").upper() + mark
        if section.verdict:
            heading += f": {section.heading}"
        parts.append(wrapped(heading, [*section.sentences, section.aside, section.caution]))
        for title, table in section.tables.items():
            if participants or "Participant" not in table:
                parts.append(textwrap.indent(f"{title}\n{table.to_string(index=False)}", "  "))
    if found["artifacts"] and brief.reasons:
        reasons = [f"{line.question} {line.effect}" for line in brief.reasons]
        parts.append(wrapped("NOT ANSWERED", reasons))
    if found["artifacts"] and not participants:
        parts.append("--participants adds each participant's numbers.")
    return "\n\n".join(parts)


COMMANDS = [findings, plan, exclude]
