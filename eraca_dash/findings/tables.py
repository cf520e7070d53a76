"""The numbers behind each finding, as tables for people to read."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from eraca_dash.findings.comparison_wording import in_stated_units
from eraca_dash.findings.inference import FOUND, Result
from eraca_dash.findings.phrases import signed

Column = tuple[str, Callable[[Any], str]]  # a key, and how to write its value

_whole, _share, _two, _short = "{:,}".format, "{:.0%}".format, "{:.2f}".format, "{:.4g}".format


def result_tables(findings: Result, key: str) -> dict[str, pd.DataFrame]:
    """The tables of a question, or of "conditions", "participants" or "groups", by title."""
    titles, people = findings["titles"], findings["participants"]
    person: dict[str, Column] = {"Participant": ("participant", str)}
    series = person | (
        {"Condition": ("condition", str)}
        if any(row["condition"] for row in findings["series"])
        else {}
    )

    def marks(listed: list[Result]) -> str:
        return (
            "; ".join(f"{titles[each['metric']]} {signed(each['difference'])}" for each in listed)
            or "none"
        )

    def named(metrics: list[str]) -> str:
        return ", ".join(titles[name] for name in metrics) or "none"

    def differing(tests: list[Result]) -> str:
        found = [each["metric"] for each in tests if each["verdict"] == FOUND]
        others = [each["metric"] for each in tests if each["verdict"] != FOUND]
        if len(found) <= max(len(others), 3):
            return named(found)
        return f"all but {named(others)}" if others else "all"

    layouts: dict[str, dict[str, tuple[Iterable[Result], dict[str, Column]]]] = {
        "coverage": {
            "Cells reached": (
                findings["coverage"],
                {
                    "Grid": ("grid", "{0} × {0}".format),
                    "Backdrop fills": ("occupied", _whole),
                    "Reached": ("reached", _whole),
                    "Random, from": ("random_low", _whole),
                    "to": ("random_high", _whole),
                    "Unfilled cells reached": ("unfilled", _whole),
                },
            ),
            "Largest unvisited regions": (
                findings["unvisited"],
                {
                    "Region": ("outline", lambda outline: region_text(findings, outline)),
                    **(
                        {"Group": ("group", str)}
                        if any(each["group"] for each in findings["unvisited"])
                        else {}
                    ),
                    "Share of the backdrop": ("share", "{:.1%}".format),
                },
            ),
            "Artifacts beyond the backdrop": (
                (each for each in findings["artifacts"] if each["beyond"]),
                series | {"Order": ("order", str), "Outside its range on": ("beyond", named)},
            ),
        },
        "typicality": {
            "Percentiles by participant": (
                people,
                person
                | {
                    "Artifacts": ("artifacts", _whole),
                    "Mean": ("typicality", _share),
                    "Lower quartile": ("typicality_q1", _share),
                    "Median": ("typicality_median", _share),
                    "Upper quartile": ("typicality_q3", _share),
                    "In the rarest 5%": ("rare", _whole),
                },
            )
        },
        "style": {
            "What marks each participant": (
                people,
                person | {"Standard deviations from the others": ("marks", marks)},
            )
        },
        "convergence": {
            "Spread by participant": (
                findings["series"],
                series | {"Later half ÷ earlier half": ("spread_ratio", _two)},
            )
        },
        "home_regions": {
            "Returns by participant": (
                findings["series"],
                series
                | {
                    "Return distance (SD)": ("home_distance", _two),
                    "Percentile (low is near)": ("home_percentile", _share),
                },
            ),
            "Regions, as drawn on the pair": (
                findings["homes"],
                series
                | {
                    "Centre": ("centre", lambda centre: ", ".join(map(_short, centre))),
                    "Radius (SD)": ("radius", _two),
                    "Artifacts inside": ("members", lambda members: str(len(members))),
                },
            ),
        },
        "trends": {
            "Trends by metric": (
                (each for each in findings["trends"] if each["people"]),
                {
                    "Metric": ("metric", titles.get),
                    "People": ("people", _whole),
                    "Mean τ": ("tau", signed),
                }
                | _INTERVAL,
            ),
            "Trips to the rarest 5%": (
                findings["series"],
                series
                | {
                    "Trips": ("excursions", _whole),
                    "Came back": ("came_back", _yes_no),
                    "τ of typicality with order": ("typicality_tau", signed),
                },
            ),
        },
        "conditions": {
            "Conditions (B − A)": (
                map(in_stated_units, findings["conditions"]),
                {
                    "Measure": ("measure", str),
                    "A": ("a", str),
                    "B": ("b", str),
                    "Paired": ("paired", _yes_no),
                    "In A": ("people_a", _whole),
                    "In B": ("people_b", _whole),
                    "Left out": ("left_out", _whole),
                    "Effect size": ("effect_size", signed),
                    "Difference": ("difference", signed),
                    "Unit": ("unit", str),
                }
                | _INTERVAL,
            )
        },
        "participants": {
            "By participant": (
                findings["series"],
                series
                | {
                    "Cells reached": ("cells_at_common_count", _whole),
                    "Mean percentile": ("typicality", _share),
                    "Later ÷ earlier spread": ("spread_ratio", _two),
                },
            )
        },
        "groups": {
            "Groups": (
                findings["groups"],
                {
                    "A": ("a", str),
                    "B": ("b", str),
                    "Energy distance": ("energy", "{:.3f}".format),
                    "Shuffled, 95% under": ("chance_high", "{:.3f}".format),
                    "Corrected p": ("p_holm", _p),
                    "Metrics that differ": ("metrics", differing),
                },
            )
        },
    }
    made = {title: _table(*layout) for title, layout in layouts[key].items()}
    return {title: table for title, table in made.items() if len(table)}


def measures_table(findings: Result) -> pd.DataFrame:
    """A row for each participant in each condition, with every measure: for R or a spreadsheet."""
    rows = [
        {key: value for key, value in row.items() if key != "tau"}
        | {f"tau_{metric}": tau for metric, tau in row["tau"].items()}
        for row in findings["series"]
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["participant", "condition"])


def metric_differences(test: Result, titles: dict[str, str]) -> pd.DataFrame:
    """How two groups differ on each metric, the largest difference first."""
    columns: dict[str, Column] = {
        "Metric": ("metric", titles.__getitem__),
        f"Mean of {test['a']}": ("mean_a", _short),
        f"Mean of {test['b']}": ("mean_b", _short),
        "Shift (SD)": ("shift", signed),
        "Largest gap (KS)": ("gap", _two),
        "Corrected p": ("p_holm", _p),
        "Differs": ("verdict", str),
    }
    return _table(sorted(test["metrics"], key=lambda each: -(each["gap"] or 0)), columns)


def region_text(findings: Result, outline: list[float]) -> str:
    x, y = (findings["titles"][name] for name in findings["pair"])
    return f"{x} {outline[0]:.4g} to {outline[1]:.4g}, {y} {outline[2]:.4g} to {outline[3]:.4g}"


def _table(rows: Iterable[Result], columns: dict[str, Column]) -> pd.DataFrame:
    cells = [
        ["–" if row[key] is None else write(row[key]) for key, write in columns.values()]
        for row in rows
    ]
    return pd.DataFrame(cells, columns=list(columns), dtype=object)


def _p(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _yes_no(value: bool) -> str:
    return "yes" if value else "no"


_INTERVAL: dict[str, Column] = {
    "95%, from": ("low", signed),
    "to": ("high", signed),
    "Corrected p": ("p_holm", _p),
}
