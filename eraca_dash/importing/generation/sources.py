"""The forms in which users hand over generators, raw artifacts and metrics."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral
from os import PathLike

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.importing.generation.given import (
    ArtifactGenerator,
    MetricFunctions,
    RawArtifacts,
    RawBackdrop,
)
from eraca_dash.importing.generation.seeding import borrowed_generators, reseed, with_randomness
from eraca_dash.importing.generation.sweep import Parameter, Sweep
from eraca_dash.limits import MAX_ROWS_IN_MEMORY
from eraca_dash.study.roles import ROLES

RAW_COLUMNS = ("artifact", "text")


@dataclass(frozen=True)
class ArtifactGroup:
    """One group: a generator to call `count` times, or that many given artifacts."""

    group: str
    count: int
    generator: ArtifactGenerator | None = None
    given: list[object] | Sweep = field(default_factory=list)
    """The artifacts, or the generator's settings."""
    beside: pd.DataFrame | None = None
    """The other columns of the table that held the given artifacts."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.given.parameters if isinstance(self.given, Sweep) else ()


def check_metrics(metrics: MetricFunctions) -> None:
    if not metrics:
        raise EracaError('metrics is empty. Give at least one function, as in {"length": len}.')
    for name, metric in metrics.items():
        if not isinstance(name, str) or not name.strip() or name.strip().lower() in ROLES:
            raise EracaError(f"A metric cannot be named {name!r}. Give it another name, as text.")
        if not callable(metric):
            raise EracaError(
                f"The metric {name!r} is not a function. Pass the function itself, uncalled."
            )


def backdrop_sources(
    backdrop: RawBackdrop, count: int | None, seed: int, parameters: tuple[Parameter, ...] = ()
) -> list[ArtifactGroup]:
    if count is not None and (not isinstance(count, Integral) or count < 1):
        raise EracaError(f"count is {count!r}. Give a whole number of artifacts, such as 10_000.")
    groups = backdrop if isinstance(backdrop, Mapping) else {"": backdrop}
    if not groups:
        raise EracaError("backdrop is an empty dict. Give a generator for each group's name.")
    return [
        _source(str(group), source, count, seed, parameters) for group, source in groups.items()
    ]


def artifact_source(artifacts: RawArtifacts, column: str | None) -> ArtifactGroup:
    if isinstance(artifacts, Mapping):
        rows = [(str(name), raw) for name, made in artifacts.items() for raw in _listed(made)]
        beside = pd.DataFrame({"participant": [name for name, _ in rows]})
        return _given("", [raw for _, raw in rows], beside)
    if isinstance(artifacts, pd.DataFrame):
        return _from_table("", artifacts, column)
    return _given("", _listed(artifacts))


def _source(
    group: str, source: RawBackdrop, count: int | None, seed: int, parameters: tuple[Parameter, ...]
) -> ArtifactGroup:
    if isinstance(source, pd.DataFrame):
        return _from_table(group, source.iloc[:count], None)
    if not callable(source):
        return _given(group, _listed(source, count))
    try:
        generate = with_randomness(source, [parameter.name for parameter in parameters])
    except TypeError as error:
        raise EracaError(
            f"The generator cannot be called: {error}. It may take `rng`, `seed` or nothing"
            f"{', and each of the parameters' if parameters else ''}; "
            "fix its other arguments with functools.partial."
        ) from None
    if inspect.isgeneratorfunction(source):
        if parameters:
            raise EracaError("With parameters, a generator must return one artifact, not yield.")
        with borrowed_generators():
            return _given(group, _listed(generate(reseed(seed, group)), count))
    if count is None:
        raise EracaError("Say how many artifacts the generator should make, as in count=10_000.")
    return ArtifactGroup(group, int(count), source, Sweep(parameters, seed) if parameters else [])


def _from_table(group: str, table: pd.DataFrame, column: str | None) -> ArtifactGroup:
    names = {str(name).strip().lower(): name for name in table.columns}
    wanted = [column.strip().lower()] if column else RAW_COLUMNS
    found = next((names[name] for name in wanted if name in names), None)
    if found is None:
        raise EracaError(
            f"The table has no column named {wanted[0]!r} for the metric functions to read. "
            f"Its columns are {', '.join(map(str, table.columns))}."
        )
    return _given(group, table[found].tolist(), table.drop(columns=found).reset_index(drop=True))


def _given(
    group: str, artifacts: list[object], beside: pd.DataFrame | None = None
) -> ArtifactGroup:
    if not artifacts:
        raise EracaError(f"There are no artifacts to measure{group and f' in the group {group}'}.")
    return ArtifactGroup(group, len(artifacts), given=artifacts, beside=beside)


def _listed(artifacts: object, count: int | None = None) -> list[object]:
    if isinstance(artifacts, str | bytes | PathLike) or not isinstance(artifacts, Iterable):
        raise EracaError(
            f"Metric functions need a list or DataFrame of artifacts, not a "
            f"{type(artifacts).__name__}. Put one artifact in a list; read a file with pandas."
        )
    listed = list(islice(artifacts, min(count or MAX_ROWS_IN_MEMORY + 1, MAX_ROWS_IN_MEMORY + 1)))
    if len(listed) > MAX_ROWS_IN_MEMORY:
        raise EracaError(
            f"There are more than {MAX_ROWS_IN_MEMORY:,} raw artifacts, which are held in memory. "
            "Give a smaller count, or a function that returns one artifact a call."
        )
    return listed
