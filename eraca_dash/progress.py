"""How long jobs say where they are."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and what is being done. It may raise to cancel the job."""


def quiet(done: float, message: str) -> None:
    """Report nothing."""


def within(progress: Progress, start: float, end: float) -> Progress:
    """For a step that takes a job from one share to another."""
    return lambda done, message: progress(start + (end - start) * done, message)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draw progress on stderr, once a job has run for long enough to need it."""
    from tqdm import tqdm

    hidden = not (sys.stderr.isatty() or "ipykernel" in sys.modules)
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(
        total=1.0, bar_format=layout, file=sys.stderr, leave=False, delay=0.5, disable=hidden
    ) as bar:

        def report(done: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(min(done, 1.0) - bar.n)

        yield report
