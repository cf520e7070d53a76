"""Read participants, tasks and the like out of files' names."""

import re
import unicodedata

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.options import fold
from eraca_dash.importing.reader.sources import TableSource

NAMED_ROLES = ("participant", "condition", "task", "order", "time", "group")


class NamePattern:
    """`{condition}/{participant}_{}` fits `plain/P1_final.txt`. Other fields become labels."""

    def __init__(self, typed: str) -> None:
        pieces = re.split(r"\{([^{}]*)\}", _composed(typed.replace("\\", "/")))
        between, fields = pieces[::2], [fold(field) for field in pieces[1::2]]
        self.names = [field for field in fields if field]
        is_sound = all(between[1:-1]) and not set("{}") & set("".join(between))
        if not (is_sound and 0 < len(self.names) == len(set(self.names))):
            raise EracaError(
                f"{typed!r} is no pattern. Name each field once and keep them apart, as in ",
                Option("pattern", '"{participant}_{task}_{}"'),
                ".",
            )
        # A field holds no separator, so that a name can fit in only one way.
        separators = "|".join(map(re.escape, {"/", *between[1:-1]}))
        part = f"(?:(?!{separators}).)+?"
        loose = next((at for at in (len(fields) - 1, 0) if not fields[at]), None)
        parts = [
            f"({part})" if field else "[^/]+?" if at == loose else part
            for at, field in enumerate(fields)
        ]
        whole = "".join(re.escape(a) + b for a, b in zip(between, [*parts, ""], strict=True))
        self._depth = "".join(between).count("/") + 1
        self._regex = re.compile(whole, re.IGNORECASE)

    @property
    def roles(self) -> dict[str, str]:
        return {name: name if name in NAMED_ROLES else "label" for name in self.names}

    def fields(self, file: TableSource) -> dict[str, str]:
        """Nothing, if the name does not fit. A pattern may leave out the name's ending."""
        name = _composed("/".join(file.path.parts[-self._depth :])) if file.path else ""
        for spelling in (re.sub(r"(?i)\.\w+(\.gz)?$", "", name), name):
            if found := self._regex.fullmatch(spelling):
                return dict(zip(self.names, found.groups(), strict=True))
        return {}


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
