"""The 9,001 Mario levels, from their .zip to a study, beside plain loops for the same metrics."""

import json
import os
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import eraca_dash as eraca
from benchmarks.harness import Result, command, timed
from eraca_dash.kinds.legend import TILE_ROLES, tiles_that_are
from eraca_dash.kinds.tiles import KIND
from tests.kinds import plain_level_metrics as plain


def by_hand(archive: Path, counted: list[str], roles: list[set[str]]) -> list[list[float]]:
    with zipfile.ZipFile(archive) as files:
        grids = (files.read(name).decode().split() for name in files.namelist() if ".txt" in name)
        return [
            [*(plain.by_legend(grid, *roles) if roles else ()), *plain.general(grid, counted)]
            for grid in grids
        ]


def run(scratch: Path) -> Iterator[Result]:
    if not os.environ.get("ERACA_SAMPLES"):
        print("Skipped: ERACA_SAMPLES does not name the folder that holds mario-levels.")
        return
    folder = Path(os.environ["ERACA_SAMPLES"], "mario-levels")
    archive, legend = folder / "generated.zip", folder / "vglc-legend.json"
    tags = json.loads(legend.read_bytes())["tiles"]
    roles = [set(tiles_that_are(role, tags)) for role in TILE_ROLES]
    for has_legend in (False, True):
        target = scratch / f"mario-{has_legend}"
        words = ["import", target, "--backdrop", archive, *["--legend", legend] * has_legend]

        def make(words=words, target=target) -> None:
            command(*words, *["--replace"] * target.exists())

        seconds = timed(make, repeats=3)
        study = eraca.open_study(target)
        start = time.perf_counter()
        theirs = by_hand(archive, KIND.measuring(study)["counted"], roles * has_legend)
        peer_seconds = time.perf_counter() - start
        ours = np.column_stack([study.backdrop.column(name) for name in study.metrics])
        np.testing.assert_allclose(np.sort(ours, axis=0), np.sort(theirs, axis=0), atol=1e-9)
        work = f"{len(ours):,} levels to a study with {len(study.metrics)} metrics"
        peer = "plain loops, to a list only"
        yield Result(work, "CLI", seconds, peer, peer_seconds, "5×; a few seconds", "equal values")
