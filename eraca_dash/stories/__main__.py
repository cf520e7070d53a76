"""`python -m eraca_dash.stories FOLDER` writes simulated story ideas to practise on."""

from pathlib import Path

import click

from eraca_dash.practice import filling, write_table
from eraca_dash.stories.simulation import ideas, suggestions

WRITERS = 32
SUGGESTIONS = 500  # for each prompt


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--reliance",
    type=click.FloatRange(0, 1),
    default=0.7,
    show_default=True,
    help="The chance that a writer who has the tool leaves a phrase to it. At 0 it has no effect.",
)
@click.option("--seed", default=0, help="Another seed gives other ideas.")
def main(folder: Path, reliance: float, seed: int) -> None:
    """Write simulated story ideas into a new FOLDER.

    \b
    simulated-tool.csv      what a simulated tool writes unaided
    simulated-writers.csv   what simulated writers write, alone and with that tool
    """
    with filling(folder):
        write_table(folder / "simulated-tool.csv", list(suggestions(SUGGESTIONS, seed)))
        write_table(folder / "simulated-writers.csv", list(ideas(WRITERS, reliance, seed)))
    click.echo(f"Wrote the ideas of a simulated tool and {WRITERS} simulated writers in {folder}")


if __name__ == "__main__":
    main(prog_name="python -m eraca_dash.stories")
