"""Printing text that came from a study."""

import re

import click

_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str, *, err: bool = False) -> None:
    """Print, keeping tabs and lines: a name must not be able to send the terminal a command."""
    click.echo(_CONTROL_CODES.sub(" ", text), err=err)
