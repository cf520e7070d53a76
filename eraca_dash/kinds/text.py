"""An artifact that is its text."""

from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash.kinds.kind import Kind, Row, text_of

if TYPE_CHECKING:
    from eraca_dash.study.study import Study


class Text(Kind):
    name = "text"

    def render(self, study: "Study", row: Row) -> Markup:
        text = text_of(row)
        return Markup('<p class="kind-text">{}</p>').format(text) if text else Markup()


KIND = Text()
