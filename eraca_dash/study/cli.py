"""`eraca info`."""

import json
from pathlib import Path

import click


@click.command()
@click.argument("study", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
def info(study: Path, as_json: bool) -> None:
    """Describe a study: its backdrop, participants and metrics."""
    from eraca_dash.study.study import open_study
    from eraca_dash.study.summary import summarize, summary_text

    opened = open_study(study)
    click.echo(json.dumps(summarize(opened), indent=2) if as_json else summary_text(opened))


COMMANDS = [info]
