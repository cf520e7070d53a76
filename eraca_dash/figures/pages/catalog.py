"""The pages that can be drawn away from the dashboard.

Each is a module here with `State`, `draw(study, state, canvas)` and `numbers(study, state)`.
`draw` and `numbers` take a state that has been resolved against the study.
"""

from importlib import import_module
from types import ModuleType

from eraca_dash.errors import EracaError

DRAWABLE = ("pair", "corner", "trajectories", "compare", "findings", "surprise")


def drawable_page(name: str) -> ModuleType:
    if name not in DRAWABLE:
        raise EracaError(f"The page {name!r} has no plot. These have one: {', '.join(DRAWABLE)}.")
    return import_module(f"{__package__}.{name}")
