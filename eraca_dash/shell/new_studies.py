"""The names that studies are given in the browser, and where a new one goes."""

import re
from pathlib import Path

from eraca_dash.errors import EracaError
from eraca_dash.shell.site import Refused, Site
from eraca_dash.study.file_names import check_folder_name

_NAME = re.compile(r"\w([\w .-]{0,58}\w)?")


def check_may_create(site: Site) -> None:
    if not site.access.may_create():
        raise Refused("Only an editor may start a study.")


def new_study_folder(site: Site, name: str) -> Path:
    """The folder for a new study of this name, if the visitor may make one."""
    check_may_create(site)
    return site.studies.folder_for_new / free_name(site, name)


def free_name(site: Site, name: str, *, besides: str = "") -> str:
    """The name as typed, if it suits a folder and no study `besides` that one has it."""
    name = name.strip()
    if not _NAME.fullmatch(name):
        raise EracaError("Name the study with up to 60 letters, digits, spaces and hyphens.")
    check_folder_name(name)
    if name.casefold() in (each.casefold() for each in site.studies.names() if each != besides):
        raise EracaError(f"The name “{name}” is taken. Choose another.")
    return name
