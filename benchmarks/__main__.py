"""`python -m benchmarks [NAME...]` runs the benchmarks and prints a table for each."""

import compileall
import logging
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import eraca_dash
from benchmarks.harness import Result

NAMES = (
    "binning",
    "explore",
    "selection",
    "scale",
    "importing",
    "csv_import",
    "levels",
    "embedding",
    "erasure",
    "surprise",
    "findings",
    "export",
    "debrief",
    "generate",
    "parameters",
    "server",
    "studies",
)


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.3g} ms"


def line(result: Result) -> str:
    against = ""
    if result.peer_seconds is not None:
        ratio = result.peer_seconds / result.seconds
        against = f"{result.peer}: {duration(result.peer_seconds)} (**{ratio:.3g}×**)"
    cells = [result.work, result.interface, duration(result.seconds), against, result.target]
    return "| " + " | ".join([*cells, result.note]) + " |"


def main(names: list[str]) -> None:
    compileall.compile_dir(Path(eraca_dash.__file__).parent, quiet=1)  # as pip does
    logging.disable(logging.WARNING)  # or each import's report would break the table
    for name in names or NAMES:
        print(f"\n### {name}\n\n| Work | Through | Time | Peer | Target | Note |\n{'| --- ' * 6}|")
        with (
            tempfile.TemporaryDirectory() as scratch,
            patch.dict("os.environ", ERACA_HOME=f"{scratch}/home"),
        ):
            for result in import_module(f"benchmarks.{name}").run(Path(scratch)):
                print(line(result), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
