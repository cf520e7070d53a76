"""The pages that can be drawn away from the dashboard.

Each module in `features.VIEWS` has `State`, `draw(study, state, canvas)` and
`numbers(study, state)`. Both take a state that has been resolved against the study.
"""

from types import ModuleType

from eraca_dash.errors import EracaError
from eraca_dash.features import VIEWS, load


def drawable_page(name: str) -> ModuleType:
    if name not in VIEWS:
        raise EracaError(f"The page {name!r} has no plot. These have one: {', '.join(VIEWS)}.")
    return load(VIEWS[name])
