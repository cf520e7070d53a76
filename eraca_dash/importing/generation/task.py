"""What a worker does: make and measure one batch of artifacts. It imports little, to start fast."""

import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.importing.generation.as_text import as_text
from eraca_dash.importing.generation.given import ArtifactGenerator, MetricFunctions
from eraca_dash.importing.generation.seeding import borrowed_generators, reseed, with_randomness
from eraca_dash.importing.generation.shipping import unpack
from eraca_dash.importing.generation.sweep import Parameter
from eraca_dash.importing.generation.time_limit import TimeLimit, TimeLimitReached

Given = Sequence[Any] | Floats
"""For each position, its artifact, or the numbers of its generator's setting; or else nothing."""
Parts = list[tuple[range, Given]]

GENERATOR = "The generator"
PROCESS = "The worker process"
_FAILURES = (Exception, SystemExit, TimeLimitReached)
PROBES = 8
_PROBE_SECONDS = 0.5


@dataclass(frozen=True)
class GroupRecipe:
    """How one group is made. With no generator, the artifacts are given."""

    generator: ArtifactGenerator | None
    metrics: MetricFunctions
    seed: int
    group: str
    parameters: tuple[Parameter, ...] = ()


class Failure(NamedTuple):
    culprit: str
    position: int
    kind: str
    message: str


@dataclass
class Batch:
    span: range
    values: Floats
    """A row for each artifact that exists, and a column for each metric and then each parameter."""
    texts: list[str | None]
    failures: list[Failure] = field(default_factory=list)
    seconds: float = 0.0


def run_batches(
    run: str, recipe: GroupRecipe | bytes, parts: Parts | bytes, time_limit: float | None
) -> list[Batch]:
    loaded = _unpacked(run, recipe) if isinstance(recipe, bytes) else recipe
    given: Parts = unpack(parts) if isinstance(parts, bytes) else parts
    return [_run_batch(loaded, span, artifacts, time_limit) for span, artifacts in given]


def _run_batch(recipe: GroupRecipe, span: range, given: Given, time_limit: float | None) -> Batch:
    failures: list[Failure] = []
    rows, texts = [], []
    started = time.perf_counter()
    with borrowed_generators(), TimeLimit(time_limit) as limit:
        names = [parameter.name for parameter in recipe.parameters]
        generate = recipe.generator and with_randomness(recipe.generator, names)
        metrics = {name: limit.on(metric) for name, metric in recipe.metrics.items()}
        for position in span:
            numbers = given[position - span.start].tolist() if names else []
            if generate:
                setting = {
                    parameter.name: parameter.argument(number)
                    for parameter, number in zip(recipe.parameters, numbers, strict=True)
                }
                try:
                    make = limit.on(partial(generate, **setting))
                    artifact = make(reseed(recipe.seed, recipe.group, position))
                    if artifact is None:
                        raise TypeError("it returned None instead of an artifact")
                except _FAILURES as error:
                    failures.append(_failure(GENERATOR, position, error))
                    continue
            else:
                artifact = given[position - span.start]
            texts.append(_text(artifact, position, failures))
            if not generate:
                # By content, so that an artifact measures the same whenever it is added.
                reseed(recipe.seed, texts[-1] or position)
            rows.append(_measure(artifact, metrics, position, failures) + numbers)
    values = np.array(rows, np.float64).reshape(len(rows), len(recipe.metrics) + len(names))
    return Batch(span, values, texts, failures, time.perf_counter() - started)


def probe(recipe: GroupRecipe | bytes, given: Given, time_limit: float | None) -> tuple[bool, str]:
    """Make the first artifacts twice: whether the seed settles them, and what the first was."""
    loaded = unpack(recipe) if isinstance(recipe, bytes) else recipe
    deadline, seen = time.perf_counter() + _PROBE_SECONDS, []
    for position in range(PROBES):
        span = range(position, position + 1)
        pair = [_run_batch(loaded, span, given[position:], time_limit) for _ in range(2)]
        first, again = (
            repr(made.texts if any(made.texts) else made.values.tolist()) for made in pair
        )
        seen.append(first)
        if first != again or time.perf_counter() > deadline:
            break
    return first == again, seen[0]


@lru_cache(maxsize=1)
def _unpacked(run: str, recipe: bytes) -> GroupRecipe:
    """Once a run, since a function may hold a large model."""
    return unpack(recipe)


def _text(artifact: object, position: int, failures: list[Failure]) -> str | None:
    try:
        return as_text(artifact)
    except Exception as error:
        failures.append(_failure("Showing the artifact as text", position, error))
        return None


def _measure(
    artifact: object, metrics: MetricFunctions, position: int, failures: list[Failure]
) -> list[float]:
    row = []
    for name, metric in metrics.items():
        try:
            value = metric(artifact)
            row.append(np.nan if value is None else float(value))
        except _FAILURES as error:
            failures.append(_failure(f"The metric {name!r}", position, error))
            row.append(np.nan)
    return row


def _failure(culprit: str, position: int, error: BaseException) -> Failure:
    message = str(error)[:300]
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__package__") not in (__package__, "concurrent.futures"):
            message += f" (line {line}, in {frame.f_code.co_name})"
            break
    return Failure(culprit, position, type(error).__name__, message)
