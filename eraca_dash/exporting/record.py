"""What a report or a deposit says of how it was made."""

import hashlib
import platform
from importlib.metadata import version

from eraca_dash import __version__
from eraca_dash.study.database import FORMAT_VERSION
from eraca_dash.study.study import Study

_LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "numba", "plotly")


def versions() -> dict[str, str]:
    own = {"eraca_dash": __version__, "study format": str(FORMAT_VERSION)}
    return own | {"Python": platform.python_version()} | {n: version(n) for n in _LIBRARIES}


def hashes(study: Study) -> dict[str, str]:
    """SHA-256 of the numbers that results rest on. A study and its deposit have the same ones."""
    made = {}
    if backdrop := study.backdrop:
        digest = hashlib.sha256(backdrop.group_codes.data)
        for name in backdrop.stats:
            digest.update(backdrop.column(name).data)
        made["backdrop"] = digest.hexdigest()
    if len(artifacts := study.artifacts):
        values = artifacts[list(study.metrics)].to_numpy("<f8")
        series = artifacts.groupby(["participant", "condition"], sort=False).indices.values()
        # Sorted, so that neither names nor who came first bear on it.
        each = sorted(hashlib.sha256(values[r].tobytes()).digest() for r in series)
        made["artifacts"] = hashlib.sha256(b"".join(each)).hexdigest()
    return made
