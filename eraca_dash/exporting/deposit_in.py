"""A study from a deposit."""

import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile, ZipInfo

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eraca_dash import limits
from eraca_dash.errors import EracaError
from eraca_dash.exporting import deposit_format as parts
from eraca_dash.exporting.deposit_drafts import with_drafts
from eraca_dash.importing import Yes, check_target, create_study
from eraca_dash.kinds.registry import kind_named
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.answers import COLUMNS, store_answers
from eraca_dash.study.columns import Provenance
from eraca_dash.study.components import SPACE
from eraca_dash.study.derived import DERIVED
from eraca_dash.study.metrics import Metric
from eraca_dash.study.settings import PARAMETERS
from eraca_dash.study.sources import Incoming
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import VECTOR, from_column, pack_vectors

_DAMAGE = (BadZipFile, zlib.error, EOFError, pa.ArrowException, ValueError, KeyError, TypeError)


def is_deposit(path: str | os.PathLike[str]) -> bool:
    try:
        with ZipFile(path) as archive:
            return _manifest_entry(archive) is not None
    except (OSError, BadZipFile):
        return False


def import_deposit(
    folder: str | os.PathLike[str],
    deposit: str | os.PathLike[str],
    *,
    replace: bool = False,
    yes: Yes = False,
    progress: Progress = quiet,
) -> Study:
    """Make a study from a .zip that `export` wrote. It gives the same findings."""
    target, path = Path(folder).expanduser().resolve(), Path(deposit).expanduser()
    check_target(target, replace=replace, designs=None)
    if not path.is_file():
        raise EracaError(f"There is no file {path}.")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        # Beside the study, because the system's temporary folder may be small or in memory.
        with ZipFile(path) as archive, TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            progress(0.0, "Unpacking")
            return _create(target, _unpack(archive, path, scratch), replace, yes, progress)
    except EracaError:
        raise
    except _DAMAGE as error:
        raise EracaError(
            f"The deposit {path.name} is damaged or incomplete ({error}). Download it again."
        ) from error


def _manifest_entry(archive: ZipFile) -> ZipInfo | None:
    """It may be in a folder, where someone unpacked the deposit and packed it again."""
    found = (each for each in archive.infolist() if Path(each.filename).name == parts.MANIFEST)
    return next(found, None)


def _unpack(archive: ZipFile, path: Path, scratch: str) -> Path:
    if (manifest := _manifest_entry(archive)) is None:
        raise EracaError(
            f"{path.name} is no deposit: it holds no {parts.MANIFEST}. Unpack it, and import its "
            "tables with --backdrop and --artifacts."
        )
    size = sum(each.file_size for each in archive.infolist())
    most = max(limits.UNCHECKED_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * path.stat().st_size)
    if size > most or manifest.file_size > limits.MAX_DOCUMENT_BYTES:
        raise EracaError(
            f"{path.name} would unpack to {size // limits.MEGABYTE:,} MB, far more than a deposit "
            "of its size holds. Check where it came from."
        )
    archive.extractall(scratch)
    return Path(archive.extract(manifest, scratch)).parent


def _create(target: Path, unpacked: Path, replace: bool, yes: Yes, progress: Progress) -> Study:
    manifest = json.loads((unpacked / parts.MANIFEST).read_bytes())
    if manifest["deposit_version"] > parts.VERSION:
        raise EracaError("A newer eraca_dash wrote this deposit. Upgrade to import it.")
    for part, name in (("backdrop", parts.BACKDROP), ("artifacts", parts.ARTIFACTS)):
        if part in manifest["hashes"] and not (unpacked / name).is_file():
            raise ValueError(f"it lacks {name}")
    kind, provenance = str(manifest["kind"]), manifest["provenance"]
    given = dict(manifest["settings"])
    names = (*parts.SETTINGS, SPACE.key, kind_named(kind).name)
    frame, derived = _artifacts(unpacked / parts.ARTIFACTS), list(given.get(DERIVED.key, ()))
    if frame is not None and manifest.get("has_drafts"):
        if (drafts := _artifacts(unpacked / parts.DRAFTS)) is None:
            raise ValueError(f"it lacks {parts.DRAFTS}")
        frame = with_drafts(frame, drafts)
    answers = unpacked / parts.ANSWERS
    answered = pd.read_parquet(answers, columns=COLUMNS) if answers.is_file() else None
    study = create_study(
        target,
        backdrop=_backdrop(unpacked / parts.BACKDROP, progress) if provenance else None,
        artifacts=None if frame is None else Incoming.from_frame(frame, derived),
        provenance=Provenance(**provenance) if provenance else None,
        metrics=[
            Metric(**metric, computed=metric["name"] in manifest.get("computed", ()))
            for metric in manifest["metrics"]
        ],
        kind=kind,
        settings={SPACE.key: None, PARAMETERS.key: []}
        | {name: given[name] for name in names if name in given},
        files={file.name: file for file in (unpacked / parts.FILES).glob("*") if file.is_file()},
        replace=replace,
        yes=yes,
        progress=progress,
    )
    if answered is not None:
        with study.write() as db:
            store_answers(db, answered)
    return study


def _backdrop(path: Path, progress: Progress) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        done = 0
        for batch in file.iter_batches():
            done += len(batch)
            progress(0.9 * done / file.metadata.num_rows, "Reading the backdrop")
            yield batch


def _artifacts(path: Path) -> pd.DataFrame | None:
    if not path.is_file():
        return None
    if pq.read_metadata(path).num_rows > limits.MAX_ROWS_IN_MEMORY:
        raise EracaError(
            f"The deposit has over {limits.MAX_ROWS_IN_MEMORY:,} artifacts, the limit."
        )
    table = pq.read_table(path)
    if VECTOR not in table.column_names:
        return table.to_pandas()
    frame = table.drop_columns(VECTOR).to_pandas()
    return frame.assign(**{VECTOR: pack_vectors(from_column(table[VECTOR]))})
