"""`eraca import` and `eraca add`."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from eraca_dash.kinds.registry import COLUMN_KINDS, KINDS
from eraca_dash.name_lists import names_among, split_names
from eraca_dash.phrases import counted
from eraca_dash.progress import progress_bar

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

_TAKE_MANY = ("--backdrop", "--artifacts", "--designs")


class ManyFiles(click.Command):
    """Lets `--backdrop a.csv b.csv` stand for `--backdrop a.csv --backdrop b.csv`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        option = None
        for word in args:
            if word.startswith("-"):
                option = next((name for name in _TAKE_MANY if word.split("=")[0] == name), None)
            elif option and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


def _comma_list(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return split_names(values)


def _column_or_array(ctx: click.Context, param: click.Parameter, value: str | None) -> object:
    if not value or not value.lower().endswith(".npy"):
        return value
    import numpy as np

    try:
        return np.load(Path(value).expanduser(), mmap_mode="r", allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise click.BadParameter(f"{value} cannot be read as an array of numbers.") from error


def _column(role: str, what: str) -> Decorator:
    return click.option(f"--{role}", metavar="COL", help=what)


def _columns(name: str, what: str) -> Decorator:
    return click.option(f"--{name}", metavar="A,B", multiple=True, callback=_comma_list, help=what)


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda given, option: option(given), reversed(options), command)


# Each is a keyword of `import_study` and `add_artifacts`.
_role_options = _together(
    _column("participant", "Who made each artifact; or: file, folder, row."),
    _column("order", "Each person's sequence; or: none."),
    _column("time", "Dates, years or other numbers."),
    _column("condition", "The study condition; or: file, folder, none."),
    _column("group", "The generator or setting; or: file, folder, none."),
    _column("task", "What was asked for: a prompt, topic or brief; or: none."),
    _column("draft-of", "In an edit log, the artifact that each row is a draft of; or: none."),
    _column("actor", "Who or what made each draft."),
    _column("text", "The artifact as text, or a design's name."),
    *(_column(name, kind.help) for name, kind in COLUMN_KINDS.items()),
    click.option("--pattern", metavar="TEXT", help='What names say: "{participant}_{task}_{}".'),
    click.option(
        "--read-as",
        type=click.Choice(["table", *(name for name, kind in KINDS.items() if kind.raw_noun)]),
        help="What the files hold, where that is unclear.",
    ),
    click.option("--images", metavar="FOLDER", help="Where the pictures are."),
    _columns("metrics", "Take only these as metrics."),
    _columns("labels", "Keep these as text, even if they hold numbers."),
    _columns("ignore", "Leave these out."),
)
_EMBED = _together(
    click.option(
        "--embed", is_flag=True, help="Give each text or level a vector, on this machine."
    ),
    click.option("--model", metavar="NAME|FOLDER", help="The ONNX model that embeds texts."),
)
_VECTOR = click.option(
    "--vector",
    metavar="COL",
    callback=_column_or_array,
    help="Your own vectors: a column of lists, or a .npy file.",
)
file_options = _together(
    click.option("--missing", metavar="[COL=]VALUE", multiple=True, help="Stands for no value."),
    click.option("--decimal", type=click.Choice([".", ","]), help="Settles 1,234 and 1.234."),
    click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="Settles 03/04/05."),
    click.option("--separator", metavar="CHAR", help="One character, tab or space."),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--header", metavar="ROW", type=click.IntRange(0), help="Its row; 0 for none."),
    _columns("names", "Names for the columns of a file with no header."),
)


_LEGEND = click.option(
    "--legend", metavar="FILE", help="JSON that marks tiles solid, enemy, reward or hazard."
)
_PARAMETERS_HELP = "The generator's settings; or: PREFIX*, none."
_READMIT = click.option(
    "--readmit", metavar="NAME", multiple=True, help="Take in someone who has withdrawn."
)


def _ask(summary: object) -> bool:
    """The summary has just been printed. Where nobody can answer, the answer is no."""
    try:
        return click.confirm("Make this change?", err=True)
    except click.Abort as stopped:
        if isinstance(stopped.__context__, KeyboardInterrupt):
            raise
        click.echo(err=True)
        return False


YES = click.option(
    "--yes",
    is_flag=True,
    callback=lambda ctx, param, yes: yes or _ask,
    help="Do not ask before correcting rows, or losing a note or an exclusion.",
)


@click.command("import", cls=ManyFiles, options_metavar="")
@click.argument("study", type=click.Path(path_type=Path), metavar="STUDY [OPTIONS]")
@click.option("--backdrop", metavar="FILE...", multiple=True, help="What the generator made.")
@click.option("--artifacts", metavar="FILE...", multiple=True, help="What participants made.")
@click.option("--designs", metavar="FILE...", multiple=True, help="A table to score for surprise.")
@click.option("--deposit", metavar="FILE", help="A .zip that `eraca export` wrote.")
@_role_options
@_columns("parameters", _PARAMETERS_HELP)
@file_options
@_LEGEND
@_EMBED
@_VECTOR
@click.option("--enumerated", is_flag=True, help="The backdrop is all that the generator can make.")
@click.option("--sampled", is_flag=True, help="The backdrop is a random sample of it.")
@click.option(
    "--replace", is_flag=True, help="Swap the parts that are given, in a study that exists."
)
@_READMIT
@YES
def import_(study: Path, enumerated: bool, sampled: bool, **options: Any) -> None:
    """Make a study from levels, texts, pictures or tables, as files, folders or .zip files.

    Tables may be CSV, Excel, JSON, Parquet or NumPy. It says what it took each column for.
    The options correct that.
    """
    if enumerated and sampled:
        raise click.UsageError("A backdrop is --enumerated or --sampled, not both.")
    from eraca_dash.importing.api import import_study

    for table in ("backdrop", "artifacts", "designs"):
        options[table] = options[table] or None
    method = "enumerated" if enumerated else "sampled" if sampled else "unknown"
    with progress_bar() as progress:
        import_study(study, method=method, progress=progress, **options)
    click.echo(f"Imported {study}. To explore it: eraca serve {_quoted(study)}")


@click.command()
@click.argument("study", type=click.Path(path_type=Path))
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@_role_options
@file_options
@_EMBED
@_VECTOR
@click.option("--as-new", is_flag=True, help="Add a changed file beside its namesake.")
@_READMIT
@YES
def add(study: Path, files: tuple[str, ...], **options: Any) -> None:
    """Add artifacts to a study, also while it is being served.

    Columns keep the roles that they had at import. A file that the study has adds nothing, and a
    changed one of the same name and participant is offered as a correction. To correct a role,
    add the study's files again with the right option.
    """
    from eraca_dash.importing.api import add_artifacts

    with progress_bar() as progress:
        added = add_artifacts(study, files, progress=progress, **options)
    parts = [f"Added {counted(len(added.ids), 'artifact')}"]
    if added.changed or added.removed:
        parts.append(f"corrected {added.changed:,} and removed {added.removed:,}")
    if old := added.already_there:
        parts.append(f"{old:,} {'was' if old == 1 else 'were'} already there")
    click.echo(f"{'; '.join(parts)}.")


@click.command()
@click.argument("study", type=click.Path(path_type=Path))
@_LEGEND
@_EMBED
@click.option(
    "--axis",
    "axes",
    nargs=3,
    multiple=True,
    metavar="NAME FROM TO",
    callback=lambda ctx, param, axes: {name: ends for name, *ends in axes},
    help="A metric that runs from one phrase to another.",
)
def measure(study: Path, **options: Any) -> None:
    """Add the standard metrics of a study's texts, levels or pictures.

    Its other metrics stay, and `eraca add` measures later artifacts alike. The Data page gives
    each definition. With --embed or --axis, it adds vectors and their metrics instead.
    """
    from eraca_dash.importing import measuring

    with progress_bar() as progress:
        measured = measuring.measure(study, progress=progress, **options)
    titles = [metric.title for metric in measured.metrics.values() if metric.computed]
    click.echo(f"Measured {study}: {'; '.join(titles)}.")


@click.command()
@click.argument("study", type=click.Path(path_type=Path))
@click.option("--parameters", metavar="A,B", multiple=True, help=_PARAMETERS_HELP)
@_column("task", "The label that says what was asked for. Only a new import undoes this.")
def mark(study: Path, parameters: tuple[str, ...], task: str | None) -> None:
    """Say which of a study's columns are parameters, or which label is the task.

    It needs none of the files. --parameters takes the place of the earlier list.
    """
    if not parameters and task is None:
        raise click.UsageError("Give --parameters, --task or both.")
    from eraca_dash.importing import marking
    from eraca_dash.study.study import open_study

    opened = open_study(study)
    names = names_among(parameters, marking.possible_parameters(opened)) if parameters else None
    with progress_bar() as progress:
        marking.mark(opened, parameters=names, task=task, progress=progress)
    if task is not None:
        click.echo(f"{task} is now the task.")
    if parameters:
        click.echo(f"Parameters: {', '.join(opened.parameters) or 'none'}.")


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)


COMMANDS = [import_, add, measure, mark]
