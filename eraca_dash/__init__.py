"""Expressive range coverage analysis and surprise, for people who study creative tools."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that `eraca --help` pays for none of them.
_HOMES = {
    "EracaError": "errors",
    "import_study": "workflows.importing",
    "add_artifacts": "workflows.importing",
    "open_study": "study.study",
    "hexbin": "workflows.notebook",
    "pair_plot": "workflows.notebook",
    "corner_plot": "workflows.notebook",
    "trajectory_plot": "workflows.notebook",
    "erasure_study": "workflows.erasure",
    "export": "workflows.export",
    "save_view": "workflows.exports.views",
    "write_debrief": "workflows.debrief",
    "save_plan": "findings.plan",
    "analyze": "workflows.findings",
    "score_surprise": "workflows.surprise",
    "surprise_plot": "workflows.surprise",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
