"""Where the bundled assets and data are, and where the product keeps its own files."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries the two folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
DATA = _ROOT / "data"


def server_home() -> Path:
    """The private folder for accounts, the cache and the demo."""
    chosen = os.environ.get("ERACA_HOME") or platformdirs.user_data_dir("eraca", appauthor=False)
    return Path(chosen).expanduser().resolve()
