"""`eraca erasure` and `eraca import-redactionist`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from eraca_dash.importing import YES
from eraca_dash.progress import progress_bar

if TYPE_CHECKING:
    from eraca_dash.importing import Yes
    from eraca_dash.study.study import Study

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("study", type=click.Path(path_type=Path))
@click.option("--text", type=_FILE, required=True, help="English prose, as a plain text file.")
@click.option(
    "--sample",
    type=click.IntRange(1),
    help="The most poems to keep; of more, a uniform sample is drawn.  "
    "[default: 1,000,000, or fewer for a text of many paragraphs]",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The sample's seed.  [default: 0]")
@click.option("--subtlex", type=_FILE, help="A SUBTLEX-US table, to use in place of wordfreq.")
@click.option("--replace", is_flag=True, help="Give an existing study a new backdrop.")
def erasure(
    study: Path, text: Path, sample: int | None, seed: int, subtlex: Path | None, replace: bool
) -> None:
    """Make a study of erasure poems from a source text."""
    from eraca_dash.redactionist.api import erasure_study

    with progress_bar() as progress:
        made = erasure_study(
            study,
            text,
            sample=sample,
            seed=seed,
            subtlex=subtlex,
            replace=replace,
            progress=progress,
        )
    _report(made, f"Run `eraca serve {study}`, and open Compose to collect poems.")


@click.command("import-redactionist")
@click.argument("study", type=click.Path(path_type=Path))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace an existing study's backdrop and poems.")
@YES
def import_redactionist(study: Path, folder: Path, replace: bool, yes: "Yes") -> None:
    """Make the paper's study from a clone of github.com/mkremins/redactionist-eraca."""
    from eraca_dash.redactionist import api as erasure

    with progress_bar() as progress:
        made = erasure.import_redactionist(
            study, folder, replace=replace, yes=yes, progress=progress
        )
    _report(made, f"Run `eraca serve {study}` to explore it.")


def _report(study: "Study", next_step: str) -> None:
    from eraca_dash.study.summary import summary_text

    click.echo(summary_text(study))
    click.echo(next_step, err=True)


COMMANDS = [erasure, import_redactionist]
