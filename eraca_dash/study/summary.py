"""What `eraca info` says about a study."""

from collections import Counter
from dataclasses import asdict

from eraca_dash.study.column_stats import ColumnStats, describe
from eraca_dash.study.database import FORMAT_VERSION
from eraca_dash.study.study import Study, remembered


@remembered()
def metric_stats(study: Study, name: str) -> ColumnStats:
    """The backdrop's summary of a metric, or the artifacts' where only they have it."""
    if study.backdrop and name in study.backdrop.stats:
        return study.backdrop.stats[name]
    return describe([study.artifacts[name].to_numpy()], len(study.artifacts))


def summarize(study: Study) -> dict[str, object]:
    """What `eraca info --json` prints."""
    backdrop, artifacts = study.backdrop, study.artifacts
    metrics = {}
    for name, metric in study.metrics.items():
        stats = metric_stats(study, name)
        metrics[name] = {
            "title": metric.title,
            "definition": metric.definition,
            "min": stats.min,
            "max": stats.max,
            "missing": stats.missing,
            "constant": stats.constant,
            "hidden": metric.hidden,
            "in_backdrop": bool(backdrop and name in backdrop.stats),
        }
    return {
        "name": study.name,
        "format_version": FORMAT_VERSION,
        "kind": study.kind,
        "designs": not study.subject.has_makers,
        "backdrop_rows": backdrop.rows if backdrop else 0,
        "backdrop_hash": backdrop.hash if backdrop else None,
        "provenance": asdict(backdrop.provenance) if backdrop else None,
        "backdrop": backdrop.provenance.sentence(backdrop.rows) if backdrop else None,
        "groups": backdrop.groups if backdrop else {},
        "artifacts": len(artifacts),
        "excluded": len(study.all_artifacts) - len(artifacts),
        "participants": _rows_by(study, "participant"),
        "conditions": _rows_by(study, "condition"),
        "labels": study.labels,
        "parameters": study.parameters,
        "metrics": metrics,
    }


def summary_text(study: Study) -> str:
    backdrop, rows = study.backdrop, len(study.artifacts)
    made = backdrop.provenance.sentence(backdrop.rows) if backdrop else "It has no backdrop."
    excluded = len(study.all_artifacts) - rows
    others = f", and {excluded:,} excluded" if excluded else ""
    lines = [f"Study {study.name}", made, f"It has {rows:,} {study.subject.noun}s{others}."]
    parts = {"Groups": backdrop.groups if backdrop else {}}
    if study.subject.has_makers:
        parts["Participants"] = _rows_by(study, "participant")
        parts["Conditions"] = _rows_by(study, "condition")
    for part, counts in parts.items():
        if counts:
            lines.append(f"{part}: {', '.join(f'{name} ({n:,})' for name, n in counts.items())}")
    if study.labels:
        lines.append(f"Labels: {', '.join(study.labels)}")
    if study.parameters:
        lines.append(f"Parameters: {', '.join(study.parameters)}")

    width = max(map(len, ["Metric", *study.metrics]))
    lines += ["", f"{'Metric':{width}}  {'Min':>11}  {'Max':>11}  {'Missing':>9}"]
    for name, metric in study.metrics.items():
        stats = metric_stats(study, name)
        low, high = ("-" if end is None else f"{end:.6g}" for end in (stats.min, stats.max))
        is_own = backdrop is not None and name not in backdrop.stats
        notes = {"constant": stats.constant, "hidden": metric.hidden, "artifacts only": is_own}
        noted = ", ".join(note for note, holds in notes.items() if holds)
        line = f"{name:{width}}  {low:>11}  {high:>11}  {stats.missing:>9,}  {noted}"
        lines.append(line.rstrip())
    return "\n".join(lines)


def _rows_by(study: Study, role: str) -> dict[str, int]:
    names = study.artifacts[role]
    return dict(Counter(names[names != ""].tolist()))
