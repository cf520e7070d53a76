"""Let joblib size and dispatch the batches, and outlive the death of a worker."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from itertools import chain, islice, pairwise

import numpy as np
from joblib import Parallel, ParallelBackendBase
from joblib.parallel import AutoBatchingMixin

from eraca_dash.importing.generation.pools import Pool
from eraca_dash.importing.generation.sweep import Sweep
from eraca_dash.importing.generation.task import PROCESS, Batch, Failure, GroupRecipe, run_batches

Save = Callable[[list[Batch]], None]
Ended = tuple[list[int], Future[list[Batch]]]

_RECOUNT_SECONDS = 2.0


class Schedule(AutoBatchingMixin, ParallelBackendBase):
    """A joblib backend: each task gives a position, and a pool makes the artifacts there.

    joblib's own backends cannot start one fresh process or fix the hash seed, and do not say
    what a dead worker held.
    """

    supports_retrieve_callback = True
    # Seconds, counting the wait behind another batch.
    MIN_IDEAL_BATCH_DURATION = 0.7
    MAX_IDEAL_BATCH_DURATION = 3.0

    def __init__(
        self,
        pool: Pool,
        recipe: GroupRecipe,
        given: Sequence[object] | Sweep,
        time_limit: float | None,
    ) -> None:
        super().__init__(nesting_level=0)
        self._pool, self._recipe, self._given, self._time_limit = pool, recipe, given, time_limit
        self._run, self._shared = secrets.token_hex(8), pool.share(recipe)

    def run(self, positions: Iterator[int], save: Save) -> None:
        for first in positions:  # A round ends early when a worker dies or the cluster grows.
            self.reset_batch_stats()
            self.parallel = Parallel(-1, self, return_as="generator_unordered")
            run_round = self._in_parallel if self._pool.is_remote else self._in_turn
            for lost in run_round(chain([first], positions), save):
                self._alone(lost, save)

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, self._pool.slots())  # With one, joblib would bypass the backend.

    def submit(self, func: Callable[[], list[int]], callback: Callable[[Ended], None]) -> None:
        positions = func()
        self._start(positions).add_done_callback(lambda future: callback((positions, future)))

    def retrieve_result_callback(self, out: Ended) -> list[Ended]:
        self._ending |= out[1].cancelled() or out[1].exception() is not None
        return [out]

    def _in_parallel(self, positions: Iterator[int], save: Save) -> list[list[int]]:
        """Returns the batches that were lost with a worker."""
        self._ending, lost = False, []
        slots, counted = self._pool.slots(), time.monotonic()
        going_on = iter(lambda: self._ending, True)
        ended = self.parallel((int, [at], {}) for _, at in zip(going_on, positions, strict=False))
        try:
            for held, future in ended:
                if isinstance(future.exception(), self._pool.lost):
                    lost.append(held)
                else:
                    save(future.result())
                if time.monotonic() > counted + _RECOUNT_SECONDS:
                    counted = time.monotonic()
                    if self._pool.slots() > slots:
                        self._ending = True
        except BaseException as error:
            ended.throw(error)  # Stops joblib, which would warn of unused results if closed.
        return lost

    def _in_turn(self, positions: Iterator[int], save: Save) -> list[list[int]]:
        while held := list(islice(positions, self.compute_batch_size())):
            started = time.monotonic()
            save(self._start(held).result())
            self.batch_completed(len(held), 2 * (time.monotonic() - started))
        return []

    def _start(self, positions: list[int]) -> Future[list[Batch]]:
        cuts = [0, *np.flatnonzero(np.diff(positions) > 1) + 1, len(positions)]
        spans = [range(positions[a], positions[b - 1] + 1) for a, b in pairwise(cuts)]
        try:
            parts = self._pool.send([(span, self._given[span.start : span.stop]) for span in spans])
            return self._pool.submit(run_batches, self._run, self._shared, parts, self._time_limit)
        except Exception as error:  # Raised in joblib's callback, it would hang the run.
            failed: Future[list[Batch]] = Future()
            failed.set_exception(error)
            return failed

    def _alone(self, positions: list[int], save: Save) -> None:
        """Run a lost batch by itself, halving it until the artifact that kills is found."""
        future = self._start(positions)
        if not isinstance(future.exception(), self._pool.lost):
            save(future.result())
        elif half := len(positions) // 2:
            self._alone(positions[:half], save)
            self._alone(positions[half:], save)
        else:
            (at,), rows = positions, 0 if self._recipe.generator else 1
            cause = "ran out of memory or time" if self._time_limit else "ran out of memory"
            failure = Failure(PROCESS, at, "a crash", f"it died, or {cause}")
            values = np.full((rows, len(self._recipe.metrics)), np.nan)
            save([Batch(range(at, at + 1), values, [None] * rows, [failure])])
