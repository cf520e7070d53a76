"""`python -m eraca_dash.platformer FOLDER` writes levels to practise on."""

import json
from pathlib import Path

import click

from eraca_dash.platformer.corpus import simulated_corpus
from eraca_dash.platformer.generator import LEGEND, sweep
from eraca_dash.practice import filling, write_table


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--count", type=click.IntRange(1, 25_000), default=250, help="Levels of each style.")
@click.option("--seed", default=0, help="Another seed gives other levels.")
def main(folder: Path, count: int, seed: int) -> None:
    """Write generated platform levels and a simulated corpus into a new FOLDER.

    \b
    generated/STYLE/    a file for each level, in a folder for each style
    generated.csv       the same levels, with their hills, pits and danger
    simulated-corpus/   the levels of a game that does not exist
    legend.json         what each tile is
    """
    with filling(folder):
        generated = list(sweep(count, seed))
        for place, row in enumerate(generated):
            _write(folder / "generated" / row["group"] / f"{place % count + 1}.txt", row["tiles"])
        for name, tiles in simulated_corpus().items():
            _write(folder / "simulated-corpus" / f"{name}.txt", tiles)
        _write(folder / "legend.json", json.dumps({"tiles": LEGEND}))
        write_table(folder / "generated.csv", generated)
    click.echo(f"Wrote the generated levels, the simulated corpus and their legend in {folder}")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main(prog_name="python -m eraca_dash.platformer")
