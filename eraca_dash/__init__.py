"""Expressive range coverage analysis and surprise, for people who study creative tools."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that `eraca --help` pays for none of them.
_HOMES = {
    "EracaError": "errors",
    "import_study": "importing.api",
    "add_artifacts": "importing.api",
    "measure": "importing.measuring",
    "mark": "importing.marking",
    "open_study": "study.study",
    "hexbin": "explore.api",
    "pair_plot": "explore.api",
    "corner_plot": "explore.api",
    "trajectory_plot": "explore.api",
    "erasure_study": "redactionist.api",
    "export": "exporting.api",
    "save_view": "exporting.views",
    "write_debrief": "debrief.api",
    "save_plan": "findings.plan",
    "analyze": "findings.api",
    "analyze_parameters": "compare.parameters.api",
    "add_answers": "answers.api",
    "relate_answers": "answers.api",
    "score_surprise": "surprise.api",
    "surprise_plot": "surprise.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
