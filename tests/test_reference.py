import re
from pathlib import Path

import click
import pytest

import eraca_dash
from eraca_dash.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_reference_lists_every_command_and_function_and_no_other():
    text = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert set(re.findall(r"`eraca ([a-z-]+)", text)) == set(main.commands)
    assert set(re.findall(r"`eraca\.(\w+)", text)) == set(eraca_dash.__all__)
    assert all(callable(getattr(eraca_dash, name)) for name in eraca_dash.__all__)


def options_of(command):
    found = {name for param in command.params for name in param.opts + param.secondary_opts}
    for each in command.commands.values() if isinstance(command, click.Group) else ():
        found |= options_of(each)
    return {name for name in found if name.startswith("--")}


@pytest.mark.parametrize("name", sorted(main.commands))
def test_the_reference_lists_a_commands_options_and_no_other(name):
    text = (ROOT / "docs" / "reference.md").read_text("utf-8")
    (row,) = re.findall(rf"^\| `eraca {name} .*", text, re.MULTILINE)
    listed = row.rsplit(" |", 2)[1]
    shared = re.search(r"The \*column.*?(The \*file.*?)Importing.*?\n\n", text, re.DOTALL)
    if "the column and file options" in listed:
        listed += shared[0]
    elif "the file options" in listed:
        listed += shared[1]
    assert set(re.findall(r"`(--[a-z-]+)`", listed)) == options_of(main.commands[name])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ]
