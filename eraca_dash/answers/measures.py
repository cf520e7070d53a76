"""What an answer can be set against. Each has the name of its column in the measures table."""

from eraca_dash.study.study import Study

MEAN = "mean_"

_OVER_A_BACKDROP = {
    "typicality": "Typicality",
    "cells_at_common_count": "Cells reached",
    "beyond_share": "Share beyond the backdrop’s range",
    "typicality_tau": "Trend in typicality",
    "home_percentile": "Return distance (percentile)",
}
_ALWAYS = {
    "distinctness": "Distinctness",
    "log_spread_ratio": "Log of later ÷ earlier spread",
    "artifacts": "Artifacts made",
}


def measure_titles(study: Study) -> dict[str, str]:
    metrics = {name: study.metrics[name].title for name in study.visible_metrics}
    return (
        (_OVER_A_BACKDROP if study.backdrop else {})
        | _ALWAYS
        | {MEAN + name: f"{title} (mean)" for name, title in metrics.items()}
        | {f"tau_{name}": f"{title} (trend)" for name, title in metrics.items()}
    )
