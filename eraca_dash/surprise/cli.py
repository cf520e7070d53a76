"""`eraca surprise`."""

import sys
from pathlib import Path
from typing import Any

import click

from eraca_dash.importing import file_options
from eraca_dash.name_lists import split_names
from eraca_dash.surprise.method import DEFAULT_WINDOW, FITS, FORMS, PERIODS, SIDES


@click.command()
@click.argument("table", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--time", metavar="COL", help="When each design appeared: a year, date or order.")
@click.option("--attribute", metavar="COL", multiple=True, help="Score only this. Repeat for more.")
@click.option("--text", metavar="COL", help="The designs' names.")
@click.option(
    "--fit",
    type=click.Choice(FITS),
    help="One line a period from all earlier designs (the default), one line for all history, "
    "or one line a period from a window before it.",
)
@click.option("--window", type=int, metavar="N", help=f"Its periods. Default: {DEFAULT_WINDOW}.")
@click.option("--form", type=click.Choice(FORMS), default="auto", show_default=True)
@click.option("--period", type=click.Choice(PERIODS), help="Default: year, or step for an order.")
@click.option("--horizon", type=int, metavar="N", help="The periods of hindsight behind a verdict.")
@click.option("--given", metavar="A,B", default="", help="Expect from these attributes and time.")
@click.option("--frontier", type=int, metavar="N", help="Fit only to the N leading designs so far.")
@click.option(
    "--leading", type=click.Choice(list(SIDES)), help="Default: as earlier periods moved."
)
@click.option("--firsts", is_flag=True, help="Score categories: the first design of each kind.")
@click.option(
    "--by-design",
    is_flag=True,
    help="One row a design: its most surprising attribute, and its novelty.",
)
@click.option("--keep-zeros", is_flag=True, help="Score even the zeros that look like gaps.")
@file_options
def surprise(table: Path, given: str, **options: Any) -> None:
    """Print, as CSV, how far each design lay from what was expected. FILE may be a study."""
    from eraca_dash.study.csv_out import write_csv
    from eraca_dash.surprise.api import score_surprise

    write_csv(score_surprise(table, given=split_names([given]), **options), sys.stdout)


COMMANDS = [surprise]
