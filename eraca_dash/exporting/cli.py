"""`eraca export`, and the saved views that it can draw."""

import sys
from pathlib import Path
from typing import Any

import click

from eraca_dash.exporting.file_names import FIGURES
from eraca_dash.name_lists import names_among
from eraca_dash.progress import progress_bar
from eraca_dash.terminal import say

_STUDY = click.argument("study", type=click.Path(path_type=Path))
_VIEW_HELP = "A link from the dashboard (in quotes), a saved view's name, or a page such as corner."


@click.command()
@_STUDY
@click.option("-o", "--output", metavar="FILE", required=True, help="Its suffix says what to make.")
@click.option("--view", metavar="VIEW", multiple=True, help=_VIEW_HELP)
@click.option("--width", metavar="one|two|MM", help="A paper's columns. Default: what suits.")
@click.option(
    "--names/--codes",
    default=None,
    help="How participants appear. Default: names, but codes in a report and a deposit.",
)
@click.option(
    "--content", is_flag=True, help="Put the artifacts themselves in a deposit or a coded figure."
)
@click.option("--labels", metavar="A,B", multiple=True, help="Text columns to put in a deposit.")
@click.option(
    "--metrics",
    metavar="A,B",
    multiple=True,
    help="Metrics to share that are left out by default, since they could identify someone.",
)
@click.option("--answers", metavar="A,B", multiple=True, help="A questionnaire's answers to share.")
def export(
    study: Path,
    output: str,
    labels: tuple[str, ...],
    metrics: tuple[str, ...],
    answers: tuple[str, ...],
    **options: Any,
) -> None:
    """Write a figure, a table, a report or a deposit.

    \b
    .svg .pdf .png  a view, for a paper
    .csv            a view's numbers; with no --view, a row for each
                    participant in each condition, with every measure
    .html           a report that works offline: each --view, or else the
                    saved ones, with the findings and methods
    .zip            a deposit for a data archive, which imports again

    \b
    With {view} in its name, there is a file for each --view, or else for
    each saved view:  eraca export STUDY -o "figures/{view}.pdf"
    """
    if Path(output).suffix.lower() in FIGURES:
        from eraca_dash.exporting.chrome import started_chrome

        # The browser gets ready on another core while the imports below run.
        click.get_current_context().with_resource(started_chrome())
    from eraca_dash.exporting.api import export as write
    from eraca_dash.study.study import open_study

    opened = open_study(study)
    known = {*opened.metrics, *opened.labels, *getattr(opened.backdrop, "labels", ())}
    with progress_bar() as progress:
        written = write(
            opened,
            output,
            labels=names_among(labels, known),
            metrics=names_among(metrics, known),
            answers=names_among(answers, opened.questions),
            confirm=_confirm,
            progress=progress,
            **options,
        )
    for path in written if isinstance(written, list) else [written]:
        click.echo(f"Wrote {path}")


def _confirm(naming: list[str]) -> None:
    say("\n  ".join(naming))
    if sys.stdin.isatty():
        click.confirm("Export them as they are?", abort=True)


@click.command()
@_STUDY
@click.option("--save", metavar="NAME", help="Keep --view under this name.")
@click.option("--view", metavar="VIEW", default="", help=_VIEW_HELP)
@click.option("--caption", metavar="TEXT", default="", help="What the report prints under it.")
@click.option("--replace", is_flag=True, help="Save over a view of that name.")
@click.option("--delete", metavar="NAME", help="Forget this view.")
def views(
    study: Path, save: str | None, view: str, caption: str, replace: bool, delete: str | None
) -> None:
    """List, save or delete the study's saved views."""
    if save is None and (view or caption or replace):
        raise click.UsageError("Name the view to keep with --save NAME.")
    from eraca_dash.exporting.views import save_view
    from eraca_dash.study.study import open_study
    from eraca_dash.study.views import delete_view, saved_views

    opened = open_study(study)
    if save is not None:
        save_view(opened, save, view, caption=caption, replace=replace)
    if delete is not None:
        delete_view(opened, delete)
    listed = [
        "\n  ".join(filter(None, [each.name, each.caption, f"#{each.fragment}"]))
        for each in saved_views(opened)
    ]
    say("\n".join(listed) or "No saved views. Keep one with --save NAME --view LINK.")


COMMANDS = [export, views]
