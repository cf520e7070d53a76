"""What the Import page sends with a request."""

import json
from dataclasses import dataclass, field
from typing import Any

from flask import request

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.web.wording import FIELDS
from eraca_dash.kinds.legend import checked_legend
from eraca_dash.kinds.measurer import Legend
from eraca_dash.name_lists import split_names
from eraca_dash.vectors import check_hub_name

_MOST_JSON_BYTES = 1 << 20


@dataclass(frozen=True)
class Choices:
    """Each route reads the fields that concern it."""

    study: str = ""  # The study to add to; none, to make one.
    name: str = ""  # Of the new study, or of a file to take back.
    table: str = ""
    files: int = 0
    size: int = 0
    tables: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    method: str = "unknown"
    legend: str = ""  # The text of a legend's file.
    agreed: str = ""  # The digest of the change that the user confirmed.
    as_new: bool = False
    readmit: list[str] = field(default_factory=list)

    def read_legend(self) -> Legend | None:
        try:
            content = json.loads(self.legend) if self.legend else None
        except (ValueError, RecursionError) as error:
            raise EracaError(f"That legend is not JSON ({error}). Choose another.") from error
        # Checked here, so that a visitor cannot send the name of a file on the server.
        return checked_legend(content) if self.legend else None

    def read_options(self) -> ReadOptions:
        # Only the page's own fields, so that a visitor names no path and no code on the server.
        typed = {name: str(self.options.get(name, "")).strip() for name in FIELDS}
        missing, names, header = typed.pop("missing"), typed.pop("names"), typed.pop("header")
        embed = bool(typed.pop("embed"))
        if typed["model"]:
            check_hub_name(typed["model"])
        texts: dict[str, Any] = {name: text for name, text in typed.items() if text}
        return ReadOptions(
            missing=[part.strip() for part in missing.split(";") if part.strip()],
            names=split_names([names]),
            header=int(header) if header.isdecimal() else None,
            roles=self.roles,
            embed=embed,
            **texts,
        )


def sent_choices() -> Choices:
    request.max_content_length = _MOST_JSON_BYTES
    body, defaults = request.get_json(), vars(Choices())
    if isinstance(body, dict):
        sent = {name: body.get(name) or default for name, default in defaults.items()}
        if all(isinstance(sent[name], type(default)) for name, default in defaults.items()):
            return Choices(**sent)
    raise EracaError("This page is out of date. Reload it, then try again.")
