"""Options that take several names, with commas between them."""

import csv
import re
from collections.abc import Collection, Iterable


def one_or_many(names: str | Iterable[str] | None) -> list[str]:
    """What a Python caller gave, with each name once."""
    return (
        [names] if isinstance(names, str) else list(dict.fromkeys(() if names is None else names))
    )


def split_names(lists: Iterable[str]) -> list[str]:
    """Split at the commas that are not inside double quotes."""
    rows = csv.reader((text.replace("\n", " ") for text in lists), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def names_among(lists: Iterable[str], known: Collection[str]) -> list[str]:
    """Split at commas, but for those inside a known name."""
    from eraca_dash.importing import rejoined

    def key(name: str) -> str:
        return re.sub(r"\s*,\s*", ",", name)

    spelled = {key(name): name for name in known}
    names = []
    for text in lists:
        parts = [text] if text in known else split_names([text])
        for run in rejoined(parts, lambda name: key(name) in spelled):
            name = ",".join(run)
            names.append(name if name in known else spelled.get(key(name), name))
    return names


def starting_with(pattern: str, known: Iterable[str]) -> list[str]:
    """The names that `gene_*` stands for. A pattern with no final star stands for none."""
    start = pattern.removesuffix("*").casefold()
    return [name for name in known if pattern.endswith("*") and name.casefold().startswith(start)]
