"""Keep a pool busy with batches of the right size, and outlive the death of its workers."""

import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import numpy as np

from eraca_dash.workflows.generation.pools import Pool
from eraca_dash.workflows.generation.task import PROCESS, Batch, Failure, Recipe, run_batch

# Long enough to hide the cost of a task, short enough for smooth progress and a cheap retry.
BATCH_SECONDS = 0.5
LARGEST_BATCH = 20_000
_RECOUNT_SECONDS = 2.0


class Schedule:
    def __init__(self, pool: Pool, recipe: Recipe, given: Sequence[Any], gaps: list[range]) -> None:
        self._pool, self._recipe, self._given = pool, recipe, given
        self._run, self._shared = secrets.token_hex(8), pool.share(recipe)
        self._gaps = deque(gaps)
        self._unsent = sum(map(len, gaps))
        self._size, self._largest = 1, LARGEST_BATCH

    def batches(self, on_idle: Callable[[], None]) -> Iterator[Batch]:
        """Every batch once, as it finishes."""
        running: dict[Future[Batch], range] = {}
        lost: list[range] = []
        slots, counted = 0, -_RECOUNT_SECONDS
        while self._gaps or running:
            if time.monotonic() > counted + _RECOUNT_SECONDS:  # a cluster may grow
                slots, counted = self._pool.slots(), time.monotonic()
            while self._gaps and not lost and len(running) < 2 * slots:
                span = self._next_span(slots)
                running[self._submit(span)] = span
            finished, _ = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            if not finished:
                on_idle()
            for future in finished:
                span = running.pop(future)
                if isinstance(future.exception(), self._pool.lost):
                    lost.append(span)
                else:
                    yield self._timed(future.result())
            while lost and not running:
                yield from self._alone(lost.pop())

    def _next_span(self, slots: int) -> range:
        gap = self._gaps.popleft()
        # Batches shrink towards the end, so that all workers finish together.
        size = max(1, min(self._size, self._largest, self._unsent // (2 * slots)))
        if len(gap) > size:
            self._gaps.appendleft(gap[size:])
        self._unsent -= len(gap[:size])
        return gap[:size]

    def _submit(self, span: range) -> Future[Batch]:
        given = self._pool.send(self._given[span.start : span.stop])
        return self._pool.submit(run_batch, self._run, self._shared, span, given)

    def _timed(self, batch: Batch) -> Batch:
        fitting = BATCH_SECONDS * len(batch.span) / max(batch.seconds, 1e-6)
        self._size = int(min(fitting, 8 * max(len(batch.span), self._size // 8)))
        return batch

    def _alone(self, span: range) -> Iterator[Batch]:
        """Run a lost batch by itself, halving it until the artifact that kills is found."""
        future = self._submit(span)
        if not isinstance(future.exception(), self._pool.lost):
            yield future.result()
        elif len(span) > 1:
            self._largest = max(16, self._largest // 2)
            yield from self._alone(span[: len(span) // 2])
            yield from self._alone(span[len(span) // 2 :])
        else:
            rows = 0 if self._recipe.generator else 1
            failure = Failure(PROCESS, span.start, "a crash", "it died, or ran out of memory")
            values = np.full((rows, len(self._recipe.metrics)), np.nan)
            yield Batch(span, values, [None] * rows, [failure])
