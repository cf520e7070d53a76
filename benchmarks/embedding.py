"""Embedding beside sentence-transformers, and a backdrop of 100,000 texts.

ERACA_PEER_PYTHON names a Python that has sentence-transformers. Without it there is no peer.
"""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from wordfreq import top_n_list

import eraca_dash as eraca
from benchmarks.harness import ERACA, Result, timed
from eraca_dash.vectors.embedding import embed_texts
from eraca_dash.vectors.model import DEFAULT_MODEL, load_model
from eraca_dash.vectors.search import nearest_generated

# Each is one token, so that the peer can be given the same windows as words.
WORDS = [word for word in top_n_list("en", 500) if word.isalpha() and word.isascii()]


def texts(count: int, fewest: int, most: int, seed: int = 0) -> list[str]:
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(WORDS, length)) for length in rng.integers(fewest, most, count)]


def run(scratch: Path) -> Iterator[Result]:
    yield beside_peer(scratch, "3,000 sentences of 5 to 24 words", texts(3000, 5, 25))
    yield beside_peer(scratch, "100 essays of 200 to 600 words", texts(100, 200, 600))
    yield from large_backdrop(scratch)


def beside_peer(scratch: Path, what: str, given: list[str]) -> Result:
    model, cells = load_model(DEFAULT_MODEL, fetch=True), {}
    seconds = timed(lambda: cells.update(embed_texts(model, given, None, None, lambda _: None)), 3)
    if not (python := os.environ.get("ERACA_PEER_PYTHON")):
        return Result(f"Embed {what}", "Python", seconds, note="ERACA_PEER_PYTHON is not set")
    cut = (np.array_split(w, -(-len(w) // model.window)) for w in map(str.split, given))
    windows, vectors = scratch / "windows.json", scratch / "peer.npy"
    windows.write_text(json.dumps([[" ".join(window) for window in text] for text in cut]))
    peer = [python, "-P", Path(__file__).with_name("embedding_peer.py"), windows, vectors]
    peer_seconds = float(subprocess.run(peer, check=True, capture_output=True).stdout)
    ours = np.array([np.frombuffer(cells[text], "<f4") for text in given])
    difference = np.abs(ours - np.load(vectors)).max()
    assert difference < 1e-5, f"The vectors differ by {difference}."
    note = f"no number differs by more than {difference:.0e}"
    return Result(
        f"Embed {what}", "Python", seconds, "sentence-transformers", peer_seconds, "2×", note
    )


def large_backdrop(scratch: Path) -> Iterator[Result]:
    folder, generated, made = (scratch / name for name in ("texts", "generated.csv", "made.csv"))
    pd.DataFrame({"text": texts(100_000, 5, 15)}).to_csv(generated, index=False)
    people = {"participant": [f"P{n % 10}" for n in range(100)], "text": texts(100, 5, 15, 1)}
    pd.DataFrame(people).to_csv(made, index=False)
    words = [*ERACA, "import", folder, "--backdrop", generated, "--artifacts", made, "--embed"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    seconds, study = time.perf_counter() - start, eraca.open_study(folder)
    stored = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    note = f"{peak / 1e6:.0f} MB of memory, {stored / 1e6:.0f} MB on disk"
    yield Result(
        "Import and embed 100,000 short texts", "CLI", seconds, target="under 1 GB", note=note
    )
    places = iter(range(100))
    nearest = timed(lambda: nearest_generated(study, next(places), 3))
    yield Result("The nearest of 100,000 generated rows", "Python", nearest)
