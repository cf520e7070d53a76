"""`eraca backup` and `eraca restore`: a server's studies and accounts."""

from contextlib import suppress
from pathlib import Path

import click

from eraca_dash.errors import EracaError
from eraca_dash.phrases import listed
from eraca_dash.resources import server_home

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("target", type=click.Path(resolve_path=True, path_type=Path))
@click.argument("paths", nargs=-1, type=FOLDER)
def backup(target: Path, paths: tuple[Path, ...]) -> None:
    """Copy studies and accounts to the new folder TARGET, also while they are in use.

    PATHS are studies or folders of them; without any, those of ERACA_STUDIES.
    If each PATH is one study and none is shared, the accounts are left out.
    """
    from eraca_dash.server.accounts import Accounts
    from eraca_dash.server.backup import back_up
    from eraca_dash.shell.settings import ACCOUNTS_FILE, study_paths
    from eraca_dash.shell.studies import by_name, studies_in
    from eraca_dash.study.database import is_study

    shelves = [path for path in paths if not is_study(path)]
    studies = (
        by_name([*filter(is_study, paths), *studies_in(shelves)]) if paths else served_studies()
    )
    accounts = server_home() / ACCOUNTS_FILE
    with_accounts = accounts.exists()
    if with_accounts and paths and not shelves:
        people = Accounts(server_home()).users()
        with_accounts = any(studies.keys() & person.studies for person in people)
    if not studies and not with_accounts:
        places = ", ".join(map(str, paths or study_paths()))
        raise EracaError(f"There is no study in {places}. Name its folder, or set ERACA_STUDIES.")
    left_out, spoilt_files = back_up(target, studies, accounts if with_accounts else None)
    copied = sorted(studies.keys() - left_out) + (["the accounts"] if with_accounts else [])
    click.echo(f"Backed up to {target}: {', '.join(copied) or 'nothing'}.")
    faults = [f"The backup lacks the study {name}. {why}" for name, why in left_out.items()]
    faults += [
        f"The study {name} is saved, but these are missing or damaged in {studies[name] / 'files'}"
        f": {listed(files, 10)}. Copy them from an earlier backup, or import again with --replace."
        for name, files in spoilt_files.items()
    ]
    if faults:
        raise EracaError("\n".join(faults))


@click.command()
@click.argument("source", type=FOLDER)
@click.option("--study", "only", multiple=True, help="Restore only this study, and no accounts.")
@click.option(
    "--into",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="The folder for the studies.  [default: where ERACA_STUDIES serves them]",
)
@click.option("--replace", is_flag=True, help="Set aside what is in the way.")
def restore(source: Path, only: tuple[str, ...], into: Path | None, replace: bool) -> None:
    """Check the backup SOURCE and put it back. Stop the server first."""
    from eraca_dash.server import restore as restoring
    from eraca_dash.server.backup import ACCOUNTS
    from eraca_dash.shell.settings import ACCOUNTS_FILE, private_folder

    names = restoring.studies_in(source)
    if unknown := sorted(set(only) - set(names)):
        raise EracaError(f"The backup has no study {unknown[0]}. It has: {', '.join(names)}.")
    studies = {name: into / name if into else _served_place(name, names) for name in only or names}
    with_accounts = not only and (source / ACCOUNTS).exists()
    accounts = private_folder(server_home()) / ACCOUNTS_FILE if with_accounts else None
    set_aside = restoring.restore(source, studies, accounts, replace=replace)
    for place in filter(None, [*studies.values(), accounts]):
        click.echo(f"Restored {place}")
    for name in () if only else restoring.left_out_of(source):
        click.echo(f"This backup lacks the study {name}. Restore it from another.", err=True)
    served = {} if only else served_studies()
    others = {name: folder for name, folder in served.items() if name not in studies}
    for name in others:
        click.echo(f"The study {name} is not in this backup, and stays as it is.", err=True)
    _name_unshared(studies | others)
    for place in set_aside:
        click.echo(f"Set aside {place}", err=True)
    if set_aside:
        click.echo("Delete those once you are sure: no withdrawal reaches them.", err=True)
    click.echo(
        "Repeat any withdrawal, revoked link or removal of a user made since the backup.", err=True
    )


def served_studies() -> dict[str, Path]:
    from eraca_dash.shell.settings import Settings, study_paths
    from eraca_dash.shell.studies import Studies

    return Studies(Settings(study_paths(), server_home())).folders()


def _name_unshared(studies: dict[str, Path]) -> None:
    """Restored accounts know nothing of a later study, nor later accounts of a deleted one."""
    from eraca_dash.server.accounts import Accounts
    from eraca_dash.shell.settings import ACCOUNTS_FILE
    from eraca_dash.study.study import Study

    if not (server_home() / ACCOUNTS_FILE).exists():
        return
    with suppress(EracaError):  # The restore is done, whatever else is unreadable.
        people = Accounts(server_home()).users()
        shared = {(name, share.identity) for one in people for name, share in one.studies.items()}
        for name, folder in studies.items():
            with suppress(EracaError):
                if (name, Study(folder).identity) not in shared:
                    advice = f'eraca user share NAME "{name}"'
                    click.echo(f"{name} is shared with nobody. To share it: {advice}", err=True)


def _served_place(name: str, backed_up: list[str]) -> Path:
    from eraca_dash.shell.settings import study_paths
    from eraca_dash.study.database import is_study

    paths = study_paths()
    own = [path for path in paths if is_study(path) or path.name in backed_up]
    folders = [path for path in paths if path not in own]
    places = [path for path in own if path.name == name] + [path / name for path in folders]
    if not places:
        raise EracaError(f"ERACA_STUDIES has no place for the study {name}. Give one with --into.")
    return next((place for place in places if place.exists()), places[0])


COMMANDS = [backup, restore]
