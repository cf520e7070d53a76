"""`python -m eraca_dash.platformer FOLDER` writes levels to practise on."""

import csv
import json
from pathlib import Path

import click

from eraca_dash.platformer.corpus import simulated_corpus
from eraca_dash.platformer.generator import LEGEND, Generated, sweep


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
    try:
        if folder.exists() and any(folder.iterdir()):
            raise click.ClickException(f"{folder} is not empty. Choose a new folder.")
        _write_all(folder, list(sweep(count, seed)), count)
    except OSError as error:
        raise click.ClickException(f"Could not write {folder}: {error.strerror}.") from error
    click.echo(f"Wrote the generated levels, the simulated corpus and their legend in {folder}")


def _write_all(folder: Path, generated: list[Generated], count: int) -> None:
    for place, row in enumerate(generated):
        _write(folder / "generated" / row["group"] / f"{place % count + 1}.txt", row["tiles"])
    for name, tiles in simulated_corpus().items():
        _write(folder / "simulated-corpus" / f"{name}.txt", tiles)
    _write(folder / "legend.json", json.dumps({"tiles": LEGEND}))
    with (folder / "generated.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(generated[0]))
        table.writeheader()
        table.writerows(generated)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main(prog_name="python -m eraca_dash.platformer")
