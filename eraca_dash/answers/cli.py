"""`eraca answers`."""

import json
from pathlib import Path
from typing import Any

import click

from eraca_dash.importing import file_options
from eraca_dash.name_lists import names_among, split_names
from eraca_dash.phrases import counted
from eraca_dash.terminal import say


@click.command()
@click.argument("study", type=click.Path(path_type=Path))
@click.argument("file", required=False)
@click.option("--participant", metavar="COL", help="Who answered.")
@click.option("--condition", metavar="COL", help="The condition that a row is about; or: none.")
@click.option("--task", metavar="COL", help="The task that a row is about; or: none.")
@click.option("--ignore", metavar="A,B", multiple=True, help="Leave these columns out.")
@file_options
@click.option("--answer", metavar="A,B", multiple=True, help="Test these. Default: all.")
@click.option("--measure", metavar="A,B", multiple=True, help="Against these, such as mean_words.")
@click.option("--json", "as_json", is_flag=True, help="Print the tests as JSON.")
@click.option("--remove", metavar="QUESTION", help="Delete everyone's answers to it.")
def answers(
    study: Path,
    file: str | None,
    answer: tuple[str, ...],
    measure: tuple[str, ...],
    as_json: bool,
    remove: str | None,
    ignore: tuple[str, ...],
    **options: Any,
) -> None:
    """Join a questionnaire's FILE to a study; with no FILE, test its answers against measures."""
    from eraca_dash.answers.analysis import METHOD, NUMBERS, among
    from eraca_dash.answers.api import add_answers, related, remove_answers
    from eraca_dash.answers.measures import measure_titles
    from eraca_dash.study.study import open_study
    from eraca_dash.text_tables import Columns, table

    if sum(map(bool, (file, remove, answer or measure or as_json))) > 1:
        raise click.UsageError("Add a FILE, --remove a question, or test answers: one at a time.")
    opened = open_study(study)
    if file:
        say(str(add_answers(opened, file, ignore=split_names(ignore), **options)))
        return
    if remove:
        say(f"Removed {counted(remove_answers(opened, remove), 'answer')}.")
        return
    tests = related(
        opened, names_among(answer, opened.questions), names_among(measure, measure_titles(opened))
    )
    if as_json:
        click.echo(json.dumps(tests, indent=2))
        return
    rows = [{**test, "among": among(test["condition"], test["minus"])} for test in tests]
    names: Columns = {key.capitalize(): (key, str) for key in ("answer", "measure", "among")}
    shown = table(rows, names | NUMBERS | {"Verdict": ("verdict", str)})
    say(shown.to_string(index=False) if rows else "Nobody has both that answer and that measure.")
    say(f"\n{METHOD}")


COMMANDS = [answers]
