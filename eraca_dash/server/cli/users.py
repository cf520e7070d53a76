"""`eraca user`: the accounts of a server with login."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eraca_dash.errors import EracaError
from eraca_dash.resources import server_home
from eraca_dash.server.cli.backup import served_studies

if TYPE_CHECKING:
    from eraca_dash.server.accounts import Accounts, Share
    from eraca_dash.shell.access import Role
    from eraca_dash.study.study import Study

ROLES = click.Choice(["viewer", "editor"])


@click.group()
def user() -> None:
    """Manage who may sign in to the server, and which studies they see.

    Run this as the server's own user, with the same ERACA_HOME. Changes hold at once.
    A password is asked for, or read from standard input if that is a pipe.
    """


@user.command()
@click.argument("name")
@click.option(
    "--role",
    type=ROLES,
    default="viewer",
    show_default=True,
    help="An editor may make studies, and change those shared with them.",
)
@click.option("--study", "studies", multiple=True, help="A study to share. May be repeated.")
def add(name: str, role: "Role", studies: tuple[str, ...]) -> None:
    """Make an account."""
    accounts, found = _accounts(), [*map(_find, studies)]
    accounts.add(name, _ask_password(), role)
    click.echo(f"Added {name} ({role}) to {accounts.path}.")
    _share(accounts, name, found, role)
    if not studies:
        click.echo(f"They see no study until you run: eraca user share {name} STUDY", err=True)


@user.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete an account and end its sessions."""
    _accounts().remove(name)
    click.echo(f"Removed {name}.")


@user.command("list")
def list_users() -> None:
    """Show each account, its role and its studies."""
    accounts = _accounts()
    people = accounts.users()
    for person in people:
        studies = ", ".join(_described(*shared) for shared in person.studies.items())
        click.echo(f"{person.name}\t{person.role}\t{studies or 'no studies'}")
    if not people:
        click.echo(f"No accounts in {accounts.path}. Add one: eraca user add NAME", err=True)


@user.command()
@click.argument("name")
@click.argument("studies", nargs=-1, required=True)
@click.option("--role", type=ROLES, help="Role in these studies.  [default: the account's]")
def share(name: str, studies: tuple[str, ...], role: "Role | None") -> None:
    """Let someone see studies, each given by its name on the server or its folder."""
    _share(_accounts(), name, [*map(_find, studies)], role)


@user.command()
@click.argument("name")
@click.argument("study")
def unshare(name: str, study: str) -> None:
    """Stop someone from seeing a study."""
    _accounts().unshare(name, _folder_name(study))
    click.echo(f"{name} no longer sees {_folder_name(study)}.")


@user.command()
@click.argument("name")
def password(name: str) -> None:
    """Set a new password, end the account's sessions and lift any sign-in lockout."""
    from eraca_dash.server.attempts import Attempts

    accounts = _accounts()
    accounts.set_password(accounts.find(name).name, _ask_password())
    Attempts(accounts).lift(name)
    click.echo(f"Changed the password of {name}.")


def _accounts() -> "Accounts":
    from eraca_dash.server.accounts import Accounts

    return Accounts(server_home())


def _ask_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _folder_name(study: str) -> str:
    return Path(study).resolve().name


def _find(study: str) -> "Study":
    from eraca_dash.shell.settings import study_paths
    from eraca_dash.study.database import is_study
    from eraca_dash.study.study import open_study

    folder = served_studies().get(study) or Path(study)
    if not is_study(folder):
        raise EracaError(
            f"There is no study named {study} in {', '.join(map(str, study_paths()))}. "
            "Check the spelling, import it first, or give the path of its folder."
        )
    return open_study(folder)


def _share(accounts: "Accounts", name: str, studies: list["Study"], role: "Role | None") -> None:
    for study in studies:
        click.echo(f"{name} sees {study.name} as {accounts.share(name, study, role)}.")


def _described(study: str, share: "Share") -> str:
    from eraca_dash.study.study import open_study

    with suppress(EracaError):  # one unreadable study must not hide the list
        folder = served_studies().get(study)
        if folder and open_study(folder).identity != share.identity:
            return f"{study} (ended: another study has this name now)"
    return f"{study} ({share.role})"


COMMANDS = [user]
