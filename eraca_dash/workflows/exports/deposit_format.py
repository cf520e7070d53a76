"""What a deposit holds, as its writer and its reader both know it."""

from importlib import import_module
from typing import Any

from eraca_dash.figures import kinds
from eraca_dash.figures.kinds.registry import KINDS

VERSION = 1
MANIFEST = "eraca-deposit.json"
BACKDROP = "backdrop.parquet"
ARTIFACTS = "artifacts.parquet"
FILES = "files"

EXCLUDED = "excluded_before_deposit"
SETTINGS = ("designs", "plans", "simulated", EXCLUDED)


def kind_needs(kind: str, part: str) -> Any:
    """The `LABELS`, `SETTINGS` or `files` with which a kind shows an artifact, if it has any."""
    module = import_module(f"{kinds.__name__}.{kind if kind in KINDS else 'text'}")
    return getattr(module, part, ())
