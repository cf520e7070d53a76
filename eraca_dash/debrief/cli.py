"""`eraca debrief`, and the commands around it: its plan, links, notes and withdrawal."""

from datetime import UTC, datetime
from pathlib import Path

import click

from eraca_dash.server import USUAL_PORT
from eraca_dash.terminal import say

_STUDY = click.argument("folder", metavar="STUDY", type=click.Path(path_type=Path))
_LOCAL_URL = f"http://127.0.0.1:{USUAL_PORT}/"
_FILE = click.Path(path_type=Path, dir_okay=False)


@click.command()
@_STUDY
@click.argument("participant")
@click.option("-o", "--output", required=True, type=_FILE, metavar="FILE.html")
def debrief(folder: Path, participant: str, output: Path) -> None:
    """Write one participant's debrief as a page that works offline.

    The page holds nothing about anyone else. What is worth asking, and why, is printed for you.
    """
    from eraca_dash.debrief.api import crib_sheet, write_debrief
    from eraca_dash.study.study import open_study

    study = open_study(folder)
    write_debrief(study, participant, output)
    say(crib_sheet(study, participant))
    click.echo(f"Wrote {output}. “Show more” reveals each part in turn.", err=True)


@click.command("debrief-plan")
@_STUDY
@click.option(
    "--pair", "pairs", nargs=2, multiple=True, metavar="X Y", help="Once for each picture."
)
@click.option("--prompt", "prompts", multiple=True, metavar="TEXT", help="Once for each prompt.")
@click.option(
    "--name",
    "names",
    nargs=2,
    multiple=True,
    metavar="METRIC WORDS",
    help="An everyday name for an axis.",
)
def debrief_plan(
    folder: Path,
    pairs: tuple[tuple[str, str], ...],
    prompts: tuple[str, ...],
    names: tuple[tuple[str, str], ...],
) -> None:
    """Show or set the pictures and prompts of every debrief in a study."""
    from eraca_dash.debrief import plan as plans
    from eraca_dash.study.study import open_study

    study = open_study(folder)
    if pairs or prompts or names:
        plans.save_debrief_plan(
            study, pairs=pairs or None, prompts=prompts or None, names=dict(names)
        )
    plan = plans.debrief_plan(study)
    lines = [f"Pair: {x}, {y}" for x, y in plan.pairs] or ["Pair: the backdrop's best-ranked"]
    lines += [f"Name: {metric} is “{words}”" for metric, words in plan.names.items()]
    say("\n".join([*lines, *(f"Prompt: {prompt}" for prompt in plan.prompts)]))


@click.command()
@_STUDY
@click.argument("participant", required=False)
@click.option("-o", "--output", type=_FILE, metavar="FILE.csv", help="Default: standard output.")
def notes(folder: Path, participant: str | None, output: Path | None) -> None:
    """Export debrief notes as CSV, with the timed log of what was shown."""
    from eraca_dash.debrief.notes import notes_csv
    from eraca_dash.study.study import Study

    text = notes_csv(Study(folder.expanduser().resolve(), despite_damage=True), participant)
    if output:
        output.write_bytes(text.encode("utf-8-sig"))  # Excel needs the byte order mark
    else:
        click.echo(text, nl=False)


@click.command()
@_STUDY
@click.argument("participant")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
def withdraw(folder: Path, participant: str, yes: bool) -> None:
    """Delete a participant's artifacts, images, notes and links for good, and empty the cache.

    On a lab server, run it with the server's environment, so that it finds the same cache.
    """
    from eraca_dash.debrief import withdrawal
    from eraca_dash.server import clear_copies
    from eraca_dash.shell.settings import Settings
    from eraca_dash.study.study import Study
    from eraca_dash.study.withdrawal import holdings

    study = Study(folder.expanduser().resolve(), despite_damage=True)
    held = withdrawal.in_words(study, holdings(study, participant))
    if not yes:
        click.confirm(
            f"Withdraw {participant}? This deletes {held}, for good.", abort=True, err=True
        )
    settings = Settings.local([folder])
    deleted = withdrawal.withdraw(study, participant, lambda: clear_copies(settings))
    click.echo(f"Deleted {withdrawal.in_words(study, deleted)}. {withdrawal.BEYOND_REACH}")
    if deleted.mentions:
        say("\n  ".join([withdrawal.MAY_NAME_THEM, *deleted.mentions]))


@click.group()
def link() -> None:
    """Make, list and revoke participants' links, which need no account."""


@link.command("add")
@_STUDY
@click.argument("participant")
@click.option(
    "--for",
    "purpose",
    type=click.Choice(["debrief", "compose"]),
    default="debrief",
    show_default=True,
)
@click.option(
    "--condition", default="", help="What poems made through a Compose link are filed under."
)
@click.option("--hours", type=float, help="Default: a day for a debrief, a week for Compose.")
@click.option(
    "--url",
    envvar="ERACA_URL",
    help=f"The server's address.  [default: ERACA_URL, or {_LOCAL_URL}]",
)
def add_link(
    folder: Path,
    participant: str,
    purpose: str,
    condition: str,
    hours: float | None,
    url: str | None,
) -> None:
    """Print a new link. It is not stored, so it cannot be shown again."""
    from eraca_dash.study.links import create_link, link_address
    from eraca_dash.study.study import open_study

    study = open_study(folder)
    if purpose == "compose" and study.kind != "erasure":
        raise click.ClickException("Compose needs a study that was made with `eraca erasure`.")
    token = create_link(study, participant, purpose, condition=condition, hours=hours)
    if purpose == "debrief" and participant not in study.participants:
        click.echo(
            f"{participant} has no artifacts yet: check the spelling, or add them.", err=True
        )
    if not url:
        click.echo(
            "This address is for `eraca serve` on this computer. For another, give --url.", err=True
        )
    click.echo(link_address(url or _LOCAL_URL, study, purpose, token))


@link.command("list")
@_STUDY
def show_links(folder: Path) -> None:
    """List links: number, participant, purpose, condition, end and status."""
    from eraca_dash.study.links import list_links
    from eraca_dash.study.study import open_study

    for each in list_links(open_study(folder)):
        ends = f"{datetime.fromtimestamp(each.expires, UTC):%Y-%m-%d %H:%M} UTC"
        cells = (each.id, each.participant, each.purpose, each.condition, ends, each.status)
        say("\t".join(map(str, cells)))


@link.command()
@_STUDY
@click.argument("number", type=int)
def revoke(folder: Path, number: int) -> None:
    """End a link at once, by its number in the list."""
    from eraca_dash.study.links import revoke_link
    from eraca_dash.study.study import open_study

    revoke_link(open_study(folder), number)
    click.echo(f"Revoked link {number}.", err=True)


COMMANDS = [debrief, debrief_plan, notes, withdraw, link]
