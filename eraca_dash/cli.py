"""The `eraca` command. Subcommands import the heavy libraries only when they run."""

import io
import logging
import sys
from typing import Any

import click

from eraca_dash import __version__, features
from eraca_dash.errors import EracaError
from eraca_dash.terminal import say


class Notices(logging.Handler):
    """Prints the package's notices on stderr."""

    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record), err=True)


class Eraca(click.Group):
    """Shows notices, and turns faults that the user can mend into one plain message."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Windows would give a file or pipe its own code page, which lacks τ and most names.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        log, notices = logging.getLogger("eraca_dash"), Notices()
        log.setLevel(logging.INFO)
        log.addHandler(notices)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when `head` has read enough
        except (EracaError, OSError) as error:
            raise click.ClickException(str(error)) from error
        finally:
            log.removeHandler(notices)


@click.group(cls=Eraca, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Explore what people made with a creative tool against all that the tool can make.

    Run `eraca serve` to open the demo.
    """


for module in features.COMMANDS:
    for command in features.load(module).COMMANDS:
        main.add_command(command)
