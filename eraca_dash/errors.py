"""What the product tells users about their input: errors, notices and questions.

A message names an option with an `Option`, never in its own words, so that the command line and
the page can each say it their own way:

    EracaError(f"{name!r} repeats. Set ", Option("order", "none"), ".", file=label, column=name)
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Option:
    """By its keyword in Python, and perhaps with the value to give it."""

    name: str
    value: str = ""

    def __str__(self) -> str:
        return f"--{self.name.replace('_', '-')} {self.value}".strip()


Part = str | Option


@dataclass(frozen=True)
class Message:
    """Sentences, with the place in the user's files that they concern."""

    parts: tuple[Part, ...]
    file: str | None = None
    row: int | None = None
    column: str | None = None

    @property
    def options(self) -> list[str]:
        return [part.name for part in self.parts if isinstance(part, Option)]

    def worded(self, name_option: Callable[[Option], str]) -> str:
        return "".join(part if isinstance(part, str) else name_option(part) for part in self.parts)

    def __str__(self) -> str:
        return self.worded(str)


@dataclass(frozen=True)
class ImportQuestion:
    """Something that only the user knows. `choices` has a label for each value of `option`.

    Raise it in an `EracaError` where no reading is safe, and otherwise pass it to `Report.ask`.
    """

    text: str
    option: str
    choices: Mapping[str, str] = field(hash=False)


class EracaError(ValueError):
    """A fault in the user's input or files. Its message names the place and the remedy."""

    def __init__(
        self,
        *parts: Part,
        file: str | None = None,
        row: int | None = None,
        column: str | None = None,
        question: ImportQuestion | None = None,
    ) -> None:
        self.message = Message(parts, file, row, column)
        self.file, self.row, self.column, self.question = file, row, column, question
        self.option = next(iter(self.message.options), None)
        super().__init__(str(self.message))


@contextmanager
def writing(what: object, advice: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EracaError(f"Could not write {what}: {error.strerror or error}.{advice}") from error
