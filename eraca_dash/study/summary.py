"""What `eraca info` says about a study."""

from dataclasses import asdict
from typing import Any

from eraca_dash.study.column_stats import ColumnStats, describe
from eraca_dash.study.database import FORMAT_VERSION
from eraca_dash.study.study import Study


def metric_stats(study: Study, name: str) -> ColumnStats:
    """The backdrop's summary of a metric, or the artifacts' where only they have it."""
    if study.backdrop and name in study.backdrop.stats:
        return study.backdrop.stats[name]
    values = study.artifacts[name].to_numpy()
    return study.remember(("stats", name), lambda: describe([values], len(values)))


def summarize(study: Study) -> dict[str, Any]:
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
        "participants": artifacts.groupby("participant", sort=False).size().to_dict(),
        "conditions": artifacts["condition"][artifacts["condition"] != ""]
        .value_counts(sort=False)
        .to_dict(),
        "labels": study.labels,
        "metrics": metrics,
    }


def summary_text(summary: dict[str, Any]) -> str:
    lines = [f"Study {summary['name']}", summary["backdrop"] or "It has no backdrop."]
    noun = "designs" if summary["designs"] else "artifacts"
    excluded = f", and {summary['excluded']:,} excluded" if summary["excluded"] else ""
    lines.append(f"It has {summary['artifacts']:,} {noun}{excluded}.")
    for part in ("groups",) if summary["designs"] else ("groups", "participants", "conditions"):
        if summary[part]:
            counts = ", ".join(f"{name} ({count:,})" for name, count in summary[part].items())
            lines.append(f"{part.capitalize()}: {counts}")
    if summary["labels"]:
        lines.append(f"Labels: {', '.join(summary['labels'])}")

    width = max(map(len, ["Metric", *summary["metrics"]]))
    lines += ["", f"{'Metric':{width}}  {'Min':>11}  {'Max':>11}  {'Missing':>9}"]
    for name, metric in summary["metrics"].items():
        low, high = ("-" if metric[end] is None else f"{metric[end]:.6g}" for end in ("min", "max"))
        notes = [note for note in ("constant", "hidden") if metric[note]]
        if summary["backdrop_rows"] and not metric["in_backdrop"]:
            notes.append("artifacts only")
        line = f"{name:{width}}  {low:>11}  {high:>11}  {metric['missing']:>9,}  {', '.join(notes)}"
        lines.append(line.rstrip())
    return "\n".join(lines)
