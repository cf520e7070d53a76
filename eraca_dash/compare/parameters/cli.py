"""`eraca parameters`."""

import json
from pathlib import Path

import click

from eraca_dash.terminal import say


@click.command()
@click.argument("study", type=click.Path(path_type=Path))
@click.option("--view", metavar="URL|NAME", default="", help="Aim at this view's selection.")
@click.option("--group", metavar="NAME", default="", help='The group to judge; "*" pools them.')
@click.option("--task", metavar="NAME", default="", help='The task to judge; "*" pools them.')
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def parameters(study: Path, view: str, group: str, task: str, as_json: bool) -> None:
    """Say which parameter moves which metric, and which settings land in a region.

    The region is the view's selection, or else the one that the artifacts occupy.
    """
    import pandas as pd

    from eraca_dash.compare.parameters import words
    from eraca_dash.compare.parameters.api import chosen_state, report
    from eraca_dash.compare.parameters.effects import by_strength
    from eraca_dash.study.study import open_study

    opened = open_study(study)
    state = chosen_state(opened, view, None, group, task)
    found = report(opened, state)
    if as_json:
        click.echo(json.dumps(found, indent=2))
        return
    shares = {
        name: {effect["metric"]: words.share(effect) for effect in effects}
        for name, effects in by_strength(found["effects"]).items()
    }
    say(f"{words.question(opened, state.sample(opened))} {words.SHARES}\n")
    say(pd.DataFrame(shares).T.to_string() if shares else words.NOTHING_VARIES)
    say(f"\n{found['basis']}\n\nWhich settings make this? {words.region(found)}\n")
    if not found["settings"]:
        say(found["why_none"])
        return
    rows = [
        words.fixed(opened, setting) | {"Share to expect": words.expected(setting)}
        for setting in found["settings"]
    ]
    say(pd.DataFrame(rows).to_string(index=False))
    say(f"\n{words.CHECKED} {words.left_free(opened, found['settings'][0])}")


COMMANDS = [parameters]
