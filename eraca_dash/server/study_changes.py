"""Rename or delete a served study, together with what the server keeps about it."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

from eraca_dash.errors import EracaError
from eraca_dash.phrases import listed
from eraca_dash.server.copies import clear_copies
from eraca_dash.shell.new_studies import free_name
from eraca_dash.shell.settings import ACCOUNTS_FILE
from eraca_dash.shell.site import Refused, Site
from eraca_dash.study.folders import delete_folder, rename_folder

if TYPE_CHECKING:
    from eraca_dash.server.accounts import Accounts


def changeable_folder(site: Site, name: str) -> Path:
    """The folder of a study that this visitor may rename or delete."""
    # The machine's owner may delete a study that no longer opens.
    folder = site.studies.folders().get(name) if site.is_for_owner() else None
    folder = folder or site.study_named(name, edit=True).folder
    if folder in site.settings.demos:
        raise Refused("The demo cannot be renamed or deleted.")
    if site.settings.login and name in site.studies.named:
        raise Refused(
            "This server was started on this study’s own folder, and would not start again "
            "without it. Ask whoever runs it to serve the folder that holds the study."
        )
    return folder


def rename_study(site: Site, name: str, wanted: str) -> str:
    """Returns what to tell the visitor."""
    folder, study = changeable_folder(site, name), site.study_named(name, edit=True)
    if wanted.strip() == name:
        raise EracaError("That is its name already. Type a new one.")
    new_name, accounts = free_name(site, wanted, besides=name), _accounts(site)
    # Shared under both names meanwhile, so that a kill locks nobody out.
    if accounts:
        accounts.copy_shares(study, new_name)
    try:
        renamed = rename_folder(study, new_name)
    except EracaError:
        if accounts:
            accounts.end_shares(new_name, study.identity)
        raise
    if accounts:
        accounts.end_shares(name, study.identity)
    restart = (
        f' Next time, start with: eraca serve "{renamed}"' if name in site.studies.named else ""
    )
    site.studies.moved(folder, renamed)
    return f"“{name}” is now “{new_name}”.{restart}"


def delete_study(site: Site, name: str, typed: str) -> str:
    """Returns what to tell the visitor."""
    folder = changeable_folder(site, name)
    if normalize("NFC", typed.strip()) != normalize("NFC", name.strip()):
        raise EracaError(f"Nothing was deleted. To confirm, type the name exactly: {name}")
    if not clear_copies(site.settings, site.cache):
        raise EracaError("Nothing was deleted, because the server’s cache could not be emptied.")
    identity = ""
    with suppress(EracaError):  # A share that is left behind admits nobody to another study.
        identity = site.study_named(name).identity
    kept = delete_folder(folder)
    site.studies.moved(folder, None)
    if accounts := _accounts(site):
        accounts.end_shares(name, identity)
    message = f"Deleted “{name}”."
    if kept:
        message += f" Its folder stays, with what was not part of the study: {listed(kept, 5)}"
    if not site.cache.clear():
        message += " The server’s cache may still hold some of its results: flush it."
    return message


def _accounts(site: Site) -> "Accounts | None":
    """Also with login off, since the same studies may be served with it on another day."""
    if not (site.settings.home / ACCOUNTS_FILE).exists():
        return None
    from eraca_dash.server.accounts import Accounts

    return Accounts(site.settings.home)
