"""Redactionist: from a text to its scored poems, and a word toggle in Compose."""

import itertools
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import ERACA, Result, browser_page, command, served, timed
from eraca_dash.redactionist.english import english_frequencies
from eraca_dash.redactionist.metrics import PairCounts, Scorer
from eraca_dash.redactionist.poemspace import Poemspace
from eraca_dash.redactionist.repository import read_repository
from eraca_dash.redactionist.sentences import NO_WORD
from eraca_dash.redactionist.tagging import tag_text
from eraca_dash.resources import DATA
from eraca_dash.study.links import create_link, link_address
from eraca_dash.study.study import open_study

TOGGLE = """word => new Promise(resolve => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
    }).observe(document.querySelector("[data-part=poem]"), {childList: true});
    word.click();
})"""

PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def scored(words):
    poems = Poemspace(words).poems(1_000_000)
    return Scorer(words, english_frequencies(words, None), PairCounts.of(poems, len(words))).table(
        poems
    )


def scored_in_plain_python(words, poems):
    """The paper's seven metrics, a poem at a time, on poems that are already listed."""
    english = english_frequencies(words, None)
    alone = Counter(itertools.chain.from_iterable(poems))
    both = Counter(pair for poem in poems for pair in itertools.permutations(poem, 2))
    total, partners = alone.total(), Counter()
    for (first, _), count in both.items():
        partners[first] += count
    rows = []
    for poem in poems:
        letters = "".join(words[at].spelling for at in poem)
        shares = [both[a, b] / partners[a] for a, b in itertools.permutations(poem, 2)]
        rows.append(
            (
                sum(poem) / len(poem),
                poem[-1] - poem[0],
                sum(len(words[at].text) for at in poem),
                sum(english[at] for at in poem) / len(poem),
                sum(alone[at] for at in poem) / total / len(poem),
                sum(shares) / len(shares),
                len(set(letters)) / len(letters),
            )
        )
    return rows


def toggle_seconds(study):
    token = create_link(study, "P1", "compose")
    with served(study.folder) as address, browser_page() as page:
        page.goto(link_address(address, study, "compose", token))
        words = page.get_by_role("toolbar").get_by_role("button")
        return statistics.median(words.nth(n // 2).evaluate(TOGGLE) for n in range(30))


def run(scratch: Path):
    short = (DATA / "demo-text.txt").read_text("utf-8")
    name, words = "the demo's text", tag_text(short)
    if samples := os.environ.get("ERACA_SAMPLES"):
        repository = Path(samples) / "redactionist" / "repository"
        name, words = "the pilot's text", read_repository(repository).words
        seconds = timed(
            lambda: command("import-redactionist", scratch / "pilot", repository, "--replace"), 1
        )
        yield Result("the authors' repository to a study", "CLI", seconds)
    poems = [poem[poem != NO_WORD].tolist() for poem in Poemspace(words).poems(1_000_000)]
    yield Result(
        f"{name}, tagged, to its {len(poems):,} poems with 18 metrics",
        "Python",
        timed(lambda: scored(words)),
        "plain Python: 7 metrics of poems already listed",
        timed(lambda: scored_in_plain_python(words, poems), 1, warm=False),
        target="about 0.3 s",
    )

    long = " ".join(itertools.islice(itertools.cycle(short.split()), 1000))
    long_words = tag_text(long)
    work = "a 1,000-word paragraph to a 1M-poem sample with metrics"
    yield Result(work, "Python", timed(lambda: scored(long_words), 1, warm=False))

    for size, text, job in (("short", short, "the demo's text to a study"), ("long", long, work)):
        (scratch / f"{size}.txt").write_text(text, "utf-8")
        line = [
            sys.executable,
            "-c",
            PEAK_MEMORY,
            *ERACA,
            "erasure",
            scratch / size,
            "--text",
            scratch / f"{size}.txt",
        ]
        start = time.perf_counter()
        kilobytes = int(subprocess.run(line, check=True, capture_output=True).stdout)
        target = "about 10 s, under 1 GB" if size == "long" else ""
        yield Result(
            job,
            "CLI",
            time.perf_counter() - start,
            target=target,
            note=f"peak {kilobytes / 1024:,.0f} MB",
        )
        seconds = toggle_seconds(open_study(scratch / size))
        yield Result(
            f"a word toggle in Compose, {len(text.split()):,} words",
            "browser",
            seconds,
            target="about 50 ms",
        )
