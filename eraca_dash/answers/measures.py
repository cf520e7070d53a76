"""What an answer can be set against. Each has the name of its column in the measures table."""

from eraca_dash.drafts import travelling_actors
from eraca_dash.study.study import Study, remembered

MEAN = "mean_"

_OVER_A_BACKDROP = {
    "typicality": "Typicality",
    "rare": "Rare artifacts",
    "cells_at_common_count": "Cells reached",
    "beyond_share": "Share beyond the backdrop’s range",
    "typicality_tau": "Trend in typicality",
    "excursions": "Excursions",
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
        | _of_drafts(study)
        | {MEAN + name: f"{title} (mean)" for name, title in metrics.items()}
        | {f"tau_{name}": f"{title} (trend)" for name, title in metrics.items()}
    )


@remembered()
def _of_drafts(study: Study) -> dict[str, str]:
    if study.drafts.empty:
        return {}
    return {"drafts": "Drafts", "travel": "Distance that a draft travelled"} | {
        f"travel_share_{actor}": f"Share of the travel by {actor}"
        for actor in travelling_actors(study.drafts)
    }
