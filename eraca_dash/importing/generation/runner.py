"""Run groups to their end: the one path that local processes and a cluster share."""

import logging
import secrets
import sqlite3
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain

from eraca_dash.errors import EracaError
from eraca_dash.importing.generation.checkpoint import Checkpoint
from eraca_dash.importing.generation.given import MetricFunctions, Workers
from eraca_dash.importing.generation.pools import Pool, Processes, pool_for
from eraca_dash.importing.generation.schedule import Schedule
from eraca_dash.importing.generation.shipping import fingerprint
from eraca_dash.importing.generation.sources import ArtifactGroup
from eraca_dash.importing.generation.task import PROBES, PROCESS, Batch, GroupRecipe, probe
from eraca_dash.progress import Progress, progress_bar, quiet

log = logging.getLogger(__name__)

# A generator that has done nothing but fail this often is broken rather than unlucky.
HOPELESS_ERRORS = 200
HOPELESS_CRASHES = 3
_LONG_RUN_SECONDS = 20
_WARNING = "%s failed with %s: %s. The run goes on."


class _Hopeless(Exception):
    """Ends a run that makes nothing."""


@dataclass(frozen=True)
class Finished:
    source: ArtifactGroup
    checkpoint: Checkpoint
    seeded: bool
    problems: list[str]


@dataclass
class Runner:
    metrics: MetricFunctions
    seed: int
    workers: Workers
    progress: Progress
    time_limit: float | None
    _done = _total = 0

    def run(
        self, db: sqlite3.Connection, sources: list[ArtifactGroup], noun: str
    ) -> list[Finished]:
        self._total = sum(source.count for source in sources)
        pool = pool_for(self.workers, self._total)
        with ExitStack() as cleanup:
            cleanup.callback(pool.stop)
            if self.progress is quiet:  # A run may take hours, so it never runs unseen.
                self.progress = cleanup.enter_context(progress_bar())
            return [self._run_group(db, pool, source, noun) for source in sources]

    def _run_group(
        self, db: sqlite3.Connection, pool: Pool, source: ArtifactGroup, noun: str
    ) -> Finished:
        recipe = GroupRecipe(
            source.generator, dict(self.metrics), self.seed, source.group, source.parameters
        )
        try:
            run = fingerprint([recipe, source.count, source.given])
        except Exception as error:  # pickling runs the user's code, which may raise anything
            run, pool = secrets.token_hex(), self._unsendable(error)
        seeded, first = self._probe(pool, recipe, source) if source.generator else (True, None)
        checkpoint = Checkpoint(db, run)
        checkpoint.begin(unseeded_first=None if seeded else first)
        of = f"the {source.count:,} {noun}" + (source.group and f" of {source.group}")
        notes = []
        if not seeded:
            notes.append(self._unseeded_notice(of))
            pool.stop()  # Fresh workers forget what the probe drew.
            if self.workers is None and isinstance(pool, Processes):
                pool = Processes(1)
        try:
            self._fill(pool, recipe, source, checkpoint)
        finally:
            if not seeded:
                pool.stop()
        problems = checkpoint.problems(of)
        if not checkpoint.rows():
            raise EracaError(f"No artifact was made. {problems[0]}")
        return Finished(source, checkpoint, seeded, notes + problems)

    def _fill(
        self, pool: Pool, recipe: GroupRecipe, source: ArtifactGroup, checkpoint: Checkpoint
    ) -> None:
        gaps = checkpoint.gaps(source.count)
        left, made = sum(map(len, gaps)), checkpoint.rows()
        if left < source.count:
            log.info("Resuming: %s artifacts were already done.", f"{source.count - left:,}")
        self._done += source.count - left
        errors, crashes, warned = 0, 0, set()

        def save(batches: list[Batch]) -> None:
            nonlocal left, made, errors, crashes
            for batch in batches:
                checkpoint.save(batch)
                left, made = left - len(batch.span), made + len(batch.texts)
                self._done += len(batch.span)
                is_long = batch.seconds / len(batch.span) * left > _LONG_RUN_SECONDS
                for culprit, _, kind, message in batch.failures:
                    errors, crashes = errors + 1, crashes + (culprit == PROCESS)
                    if is_long and culprit not in warned:
                        warned.add(culprit)
                        log.warning(_WARNING, culprit, kind, message)
            self._report()
            if not made and (errors >= HOPELESS_ERRORS or crashes >= HOPELESS_CRASHES):
                raise _Hopeless

        with suppress(_Hopeless):
            Schedule(pool, recipe, source.given, self.time_limit).run(chain(*gaps), save)

    def _report(self) -> None:
        self.progress(self._done / self._total, f"Measured {self._done:,} of {self._total:,}")

    def _probe(
        self, pool: Pool, recipe: GroupRecipe, source: ArtifactGroup
    ) -> tuple[bool, str | None]:
        self._report()
        try:
            first = source.given[0:PROBES]
            return pool.submit(probe, pool.send(recipe), first, self.time_limit).result()
        except pool.lost:
            return True, None  # The run itself finds and reports the artifact that crashes.

    def _unsendable(self, error: Exception) -> Pool:
        if self.workers:
            raise EracaError(
                f"The functions or artifacts cannot be sent to workers: {error}. Open files and "
                "connections inside the function, or pass workers=0 to run in this process."
            ) from error
        log.info("Running in this process alone, with no resuming: %s.", error)
        return Pool()

    def _unseeded_notice(self, of: str) -> str:
        effect = (
            "if it holds a state of its own, workers may repeat one another"
            if self.workers
            else "it ran in one process, so that workers could not repeat one another"
        )
        return (
            f"The seed does not settle {of}: {effect}. "
            "Let the generator take `rng` or `seed`, and draw only from that."
        )
