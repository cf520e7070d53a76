"""An artifact that is its text."""

import unicodedata
from collections import Counter
from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash.kinds.kind import Kind, Row, text_of
from eraca_dash.kinds.measurer import Measurer, Measuring

if TYPE_CHECKING:
    from eraca_dash.study.study import Study


class Text(Kind):
    name = raw_noun = "text"
    has_standard_metrics = True
    raw_suffixes = (".txt", ".md", ".text")

    def recognises_file(self, text: str) -> bool:
        # Marks count as letters, since many scripts write their vowels with them.
        classes = Counter(unicodedata.category(each)[0] for each in "".join(text[:2_000].split()))
        return classes["L"] + classes["M"] > 0.6 * classes.total()

    def measurer(self, measuring: Measuring) -> Measurer[str]:
        from eraca_dash.kinds.text_metrics import TextMeasurer

        return TextMeasurer()

    def render(self, study: "Study", row: Row) -> Markup:
        text = text_of(row)
        return Markup('<p class="kind-text">{}</p>').format(text) if text else Markup()


KIND = Text()
