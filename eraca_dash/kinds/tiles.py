"""An artifact that is a tile map."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash.kinds.kind import ColumnKind, Likeness, Row, text_of
from eraca_dash.kinds.level_files import holds_levels, levels_in
from eraca_dash.kinds.measurer import Measurer, Measuring
from eraca_dash.kinds.tile_grids import tile_rows

if TYPE_CHECKING:
    from eraca_dash.study.study import Study


class Tiles(ColumnKind):
    name = "tiles"
    title = "Tile map"
    help = "The artifact as a tile map."
    headers = ("tiles|tile ?map", "(.* )?(level|map|grid|layout|room|maze|board|text)( .*)?")
    has_standard_metrics = has_legend = True
    unmeasurable = "empty or too large"
    raw_noun = "level"
    raw_suffixes = (".txt", ".lvl", ".level", ".map", ".sok", ".xsb")

    def recognises_file(self, text: str) -> bool:
        return holds_levels(_in_lines(text))

    def split(self, text: str) -> list[tuple[str, str]]:
        return levels_in(_in_lines(text))

    def recognises(self, cell: str) -> bool:
        grid = tile_rows(cell)
        return len(grid) > 1 and len(grid[0]) > 1 and len(set(map(len, grid))) == 1

    def render(self, study: "Study", row: Row) -> Markup:
        from eraca_dash.kinds.tile_drawing import drawing

        return drawing(tile_rows(text_of(row)), self.measuring(study).get("legend", {}))

    def likeness(self, study: "Study", row: Row, aspect: float) -> Likeness:
        from eraca_dash.kinds.tile_drawing import folded

        return folded(tile_rows(text_of(row)), self.measuring(study).get("legend", {}), aspect)

    def measurer(self, measuring: Measuring) -> Measurer[str]:
        from eraca_dash.kinds.tile_metrics import TileMeasurer

        return TileMeasurer(measuring.get("counted", []), measuring.get("legend", {}))

    def tiles_in(self, contents: Iterable[str]) -> Counter[str]:
        from eraca_dash.kinds.tile_metrics import count_tiles

        return count_tiles(contents)


KIND = Tiles()


def _in_lines(text: str) -> str:
    """A level that was written on one line, with a line for each row. A date is too short."""
    is_one_line = "\n" not in text.strip() and len(text) > 20
    return re.sub(r"\\n" if "\\n" in text else r"[|/;]", "\n", text) if is_one_line else text
