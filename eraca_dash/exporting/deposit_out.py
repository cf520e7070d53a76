"""A study as a .zip for a data archive."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pyarrow as pa
import pyarrow.parquet as pq

from eraca_dash.errors import EracaError
from eraca_dash.exporting import deposit_format as parts
from eraca_dash.exporting import record
from eraca_dash.exporting.coded import CodedStudy
from eraca_dash.exporting.deposit_drafts import drafts_table
from eraca_dash.exporting.tables import csv_bytes, measures
from eraca_dash.exporting.templating import fill
from eraca_dash.findings import analyze, exclusions_sentence, has_findings, methods_paragraph
from eraca_dash.importing import backdrop_rows
from eraca_dash.kinds.kind import FileKind, Kind
from eraca_dash.kinds.registry import kind_named
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.components import SPACE, Space
from eraca_dash.study.edit_logs import SEEMING_DRAFT
from eraca_dash.study.files import files_of_backdrop, files_of_kind
from eraca_dash.study.roles import TASK
from eraca_dash.study.settings import PARAMETERS, Setting
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import VECTOR, to_column

_BATCH_ROWS = 1 << 18


def write_deposit(
    source: Study,
    file: IO[bytes],
    *,
    content: bool = False,
    labels: Sequence[str] = (),
    without: Sequence[str] = (),
    answers: Sequence[str] = (),
    progress: Progress = quiet,
) -> None:
    """Only what is named here leaves the study: whatever else it holds or gains stays behind."""
    generated = source.backdrop.labels if source.backdrop else ()
    if unknown := [name for name in labels if name not in (*source.labels, *generated)]:
        raise EracaError(f"The study has no label {unknown[0]!r}. `eraca info` lists its labels.")
    kind = kind_named(source.kind if content else "text")
    labels = [*labels, *(name for name in source.parameters if name in generated)]
    study = CodedStudy(
        source, content=content, labels=labels, without=without, vectors=content, answers=answers
    )
    kept = [*labels, TASK, *kind.labels, *(["text"] if study.has_text else ())]
    # As they were given, so that a reader may judge otherwise of zeros that were called gaps.
    given = study.all_artifacts[study.all_artifacts["id"].isin(study.artifacts["id"])]
    artifacts = given.drop(columns="id").reset_index(drop=True)
    if log := study.unnamed_drafts:
        is_earlier = study.artifacts["id"].isin(log.earlier)
        artifacts[SEEMING_DRAFT] = is_earlier.map({True: "yes"}).astype("str")
    artifacts = artifacts.loc[:, artifacts.notna().any() | artifacts.columns.isin(study.metrics)]
    manifest = _manifest(study, kind)

    with ZipFile(file, "w") as archive:

        def put(name: str, data: bytes | str) -> None:
            archive.writestr(_entry(name), data, ZIP_DEFLATED)

        def put_tables(name: str, tables: Iterator[pa.Table]) -> None:
            first = next(tables)
            with (
                archive.open(_entry(name), "w", force_zip64=True) as member,
                pq.ParquetWriter(member, first.schema, use_dictionary=["group"]) as writer,
            ):
                writer.write_table(first)
                for table in tables:
                    writer.write_table(table)

        put(parts.MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False))
        if study.backdrop:
            put_tables(parts.BACKDROP, _backdrop_tables(study, kept, progress))
        if len(artifacts):
            table = pa.Table.from_pandas(artifacts, preserve_index=False)
            if study.vectors is not None:
                table = table.append_column(VECTOR, to_column(study.vectors))
            put_tables(parts.ARTIFACTS, iter([table.replace_schema_metadata()]))
            put("artifacts.csv", csv_bytes(artifacts))
        if (drafts := drafts_table(study)) is not None:
            put_tables(parts.DRAFTS, iter([drafts]))
        if study.questions:
            put(parts.ANSWERS, study.answers.to_parquet(index=False))
            put("answers.csv", csv_bytes(study.answers))
        methods = ""
        if has_findings(study):
            found = analyze(study, progress=lambda done, step: progress(0.5 + done / 2, step))
            methods = methods_paragraph(study, found, reasons=False)
            put("findings.json", json.dumps(found | {"methods": methods}, ensure_ascii=False))
            put("measures.csv", csv_bytes(measures(study)))
        for name in _files(study, kind) if content else ():
            put(f"{parts.FILES}/{name}", (study.files / name).read_bytes())
        about = {"methods": methods, "content": content, "members": archive.namelist()}
        put("README.txt", fill("deposit.txt", study=study, **about, **manifest))


def _entry(name: str) -> ZipInfo:
    entry = ZipInfo(name)  # dated 1980, so it says nothing of when anyone took part
    entry.external_attr = 0o100644 << 16
    return entry


def _manifest(study: CodedStudy, kind: Kind) -> dict[str, object]:
    names = (*parts.SETTINGS, kind.name)
    stored = {name: study.setting(Setting[object](name, None)) for name in names}
    settings = {name: value for name, value in stored.items() if value is not None}
    if PARAMETERS.key in settings:  # Not the name of one that stays behind.
        settings[PARAMETERS.key] = study.parameters
    if study.shows_content and (space := Space.of(study)):
        settings[SPACE.key] = asdict(space.shared(study.metrics, study.hide))
    if study.exclusions:
        settings[parts.EXCLUDED] = exclusions_sentence(study, reasons=False)
    return {
        "deposit_version": parts.VERSION,
        "kind": kind.name,
        "provenance": asdict(study.backdrop.provenance) if study.backdrop else None,
        "metrics": [
            {field: getattr(metric, field) for field in parts.METRIC_FIELDS}
            for metric in study.metrics.values()
        ],
        **({"has_drafts": True} if study.artifacts["id"].isin(study.drafts.index).any() else {}),
        "computed": [name for name, metric in study.metrics.items() if metric.computed],
        "metrics_left_out": [study.hide(name) for name in study.withheld],
        "settings": settings,
        "versions": record.versions(),
        "hashes": record.hashes(study),
    }


def _backdrop_tables(study: Study, labels: list[str], progress: Progress) -> Iterator[pa.Table]:
    # Its text goes only with the artifacts': a row with the same metrics would give theirs away.
    backdrop = study.backdrop
    assert backdrop is not None
    read = backdrop_rows(backdrop, backdrop.vectors, labels)
    step = _BATCH_ROWS // (1 + backdrop.dimensions // 32)
    for start in range(0, backdrop.rows, step):
        progress(start / backdrop.rows / 2, "Packing the backdrop")
        yield pa.table(read(slice(start, start + step)))


def _files(study: Study, kind: Kind) -> list[str]:
    """The files that the deposit needs, which those of excluded artifacts are not."""
    with study.read() as db:
        wanted = files_of_kind(db, study.folder)
    stored = {path.name for path in study.files.glob("*")}
    if isinstance(kind, FileKind):
        drafts = study.drafts[study.drafts.index.isin(study.artifacts["id"])]
        for rows in (study.artifacts, drafts):
            wanted.update(stored.intersection(rows.get(kind.name, ())))
        if study.backdrop and kind.name in study.backdrop.labels:
            wanted.update(files_of_backdrop(study.backdrop, kind.labels, stored))
    return sorted(wanted)
