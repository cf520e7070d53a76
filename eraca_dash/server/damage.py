"""Find the damage that opening a study does not, by reading all of its files."""

import hashlib
import math
import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.kinds.registry import FILE_KINDS
from eraca_dash.study import database
from eraca_dash.study.column_stats import describe
from eraca_dash.study.column_writer import LabelDigest, backdrop_hash
from eraca_dash.study.columns import GROUP_FILE, Backdrop, label_file, metric_file
from eraca_dash.study.study import Study

_CHUNK_ROWS = 1 << 17
_NAMED_BY_CONTENT = re.compile(r"(.*-)?(?P<digest>[0-9a-f]{16,})\.\w+")


def check_whole(folder: Path) -> None:
    """Raise an error that names the damaged file. Nothing is written."""
    study = Study(folder)
    with study.read() as db:
        if db.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise EracaError(f"Its {database.FILE_NAME} is damaged. Restore an earlier backup.")
    if backdrop := study.backdrop:
        for name in backdrop.labels:
            _check_label(backdrop, name)
        backdrop.take([0])  # opens every column, and so finds one that was cut short
        if _hash_now(backdrop) != backdrop.hash:
            raise _damaged(backdrop, _changed_columns(backdrop) or ["one of the column files"])


def damaged_files(study: Study) -> list[str]:
    """Its kept files, such as pictures, that no longer have the content that they are named by."""
    return [
        path.name
        for path in sorted(study.files.glob("*"))
        if (named := _NAMED_BY_CONTENT.fullmatch(path.name))
        and not hashlib.sha256(path.read_bytes()).hexdigest().startswith(named["digest"])
    ]


def missing_files(study: Study) -> list[str]:
    """The files that its rows name, and that it lacks."""
    if not (kind := FILE_KINDS.get(study.kind)):
        return []
    named = set(study.all_rows.reindex(columns=[kind.column])[kind.column].dropna())
    if study.backdrop and kind.column in study.backdrop.labels:
        named.update(study.backdrop.label(kind.column).unique().drop_null().to_pylist())
    return sorted(named - {path.name for path in study.files.glob("*")})


def _check_label(backdrop: Backdrop, name: str) -> None:
    try:
        backdrop.label(name).validate(full=True)
    except pa.ArrowInvalid as error:
        raise _damaged(backdrop, [f"{label_file(backdrop.labels.index(name))} ({name})"]) from error


def _hash_now(backdrop: Backdrop) -> str:
    return backdrop_hash(
        {name: hashlib.sha256(backdrop.column(name).data).hexdigest() for name in backdrop.stats},
        {name: LabelDigest().update(backdrop.label(name)) for name in backdrop.labels},
        backdrop.groups,
        hashlib.sha256(backdrop.group_codes.data).hexdigest(),
        "" if backdrop.vectors is None else hashlib.sha256(backdrop.vectors.data).hexdigest(),
    )


def _changed_columns(backdrop: Backdrop) -> list[str]:
    """There is one hash for all the files, so their summaries must tell which it was."""
    changed = []
    for position, (name, then) in enumerate(backdrop.stats.items()):
        cuts = range(_CHUNK_ROWS, backdrop.rows, _CHUNK_ROWS)
        now = describe(np.split(backdrop.column(name), cuts), backdrop.rows)
        same_mean = math.isclose(now.mean or 0, then.mean or 0, abs_tol=1e-12)
        if not same_mean or (now.min, now.max, now.missing) != (then.min, then.max, then.missing):
            changed.append(f"{metric_file(position)} ({name})")
    sizes = np.unique_counts(backdrop.group_codes).counts.tolist()
    if sizes != list(backdrop.groups.values()):
        changed.append(GROUP_FILE)
    return changed


def _damaged(backdrop: Backdrop, files: list[str]) -> EracaError:
    return EracaError(
        f"Its backdrop is damaged, in {' and '.join(files)} of {backdrop.folder}. "
        "Restore an earlier backup, or import the backdrop again with --replace."
    )
