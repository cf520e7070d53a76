"""`eraca serve`: the dashboard, on this machine alone unless login is on."""

import gc
import os
import signal
import socket
import sys
import webbrowser
from dataclasses import replace
from pathlib import Path
from threading import Thread

import click

from eraca_dash.errors import EracaError

USUAL_PORT = 8050


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Address to listen on. One that other machines can reach turns login on.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"Port to listen on.  [default: {USUAL_PORT}, or a free one]",
)
@click.option("--login", is_flag=True, help="Turn login on anyway, as a proxy or tunnel needs.")
@click.option("--no-browser", is_flag=True, help="Do not open the page in a browser.")
def serve(
    paths: tuple[Path, ...], host: str, port: int | None, login: bool, no_browser: bool
) -> None:
    """Open the dashboard on studies, or folders of them. With no PATHS, open the demo.

    Without login, the address that is printed carries a key. Only the demo opens without it.
    """
    with _listen(host, port) as listener:
        gc.disable()  # start-up makes many objects and little garbage
        from eraca_dash.server.app import create_app
        from eraca_dash.server.demo import CARS, LEVELS, POEMS, demo_folder
        from eraca_dash.server.local_key import stored_key
        from eraca_dash.server.monitoring import start_logging
        from eraca_dash.server.waitress_server import create_server
        from eraca_dash.shell.origin import is_loopback
        from eraca_dash.shell.settings import Settings
        from eraca_dash.shell.studies import Studies

        address, port = listener.getsockname()[:2]
        login = login or not is_loopback(address) or bool(os.environ.get("ERACA_URL"))
        # The demos are named one by one, so that a study made in the browser goes elsewhere.
        studies = paths or [demo_folder() / name for name in (POEMS, CARS)]
        settings = Settings.from_environment(studies) if login else Settings.local(studies)
        if not paths:
            demos = (*settings.studies, demo_folder() / LEVELS)
            settings = replace(settings, opens_on=POEMS, demos=demos)
        if not login:
            settings = replace(settings, key=stored_key(settings.home))
        app = create_app(settings).server
        server = create_server(app, listener)
        gc.freeze()
        gc.enable()
        start_logging(os.environ.get("ERACA_LOG_LEVEL") or ("info" if login else "warning"))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # waitress then lets requests finish
        url = settings.url or f"http://{_name_of(address)}:{port}/"
        click.echo(url if login else f"{url}?key={settings.key}")
        if login:
            example = next(iter(Studies(settings).folders().values()), "FOLDER")
            click.echo(
                "Login is on, and people see only what is shared with them: "
                f'eraca user add NAME --study "{example}"',
                err=True,
            )
        if not is_loopback(address) and not url.startswith("https:"):
            click.echo("This is not encrypted: use it only on a network that you trust.", err=True)
        click.echo("Open that address in a browser. Ctrl+C stops the server.", err=True)
        if not (no_browser or login) and sys.stdout.isatty() and _has_screen():
            opened = f"{url}?key={app.extensions['eraca'].access.single_use_key()}"
            Thread(target=webbrowser.open, args=[opened], daemon=True).start()
        server.run()


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in (USUAL_PORT, 0) if port is None else (port,):
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0]
    place = host if port is None else f"{host}, port {port}"
    raise EracaError(f"Cannot listen on {place} ({reason}). Choose another --host or --port.")


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())


def _name_of(address: str) -> str:
    if address in ("0.0.0.0", "::"):
        return socket.gethostname()
    return f"[{address}]" if ":" in address else address


COMMANDS = [serve]
