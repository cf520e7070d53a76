"""The copies of participants' data that a server keeps outside its studies."""

import time

from flask import Flask

from eraca_dash.shell.cache import SharedCache
from eraca_dash.shell.settings import Settings

_ABANDONED_SECONDS = 15 * 60


def clear_copies(settings: Settings, cache: SharedCache | None = None) -> bool:
    """Drop finished and abandoned uploads, empty the cache, and say whether it was reached."""
    from eraca_dash.importing import Upload

    for folder in (settings.home / "uploads").glob("*"):
        upload, idle = Upload(folder), time.time() - folder.stat().st_mtime
        if idle > _ABANDONED_SECONDS or upload.status()["state"] == "done":
            upload.discard()
    return (cache or SharedCache(Flask(__name__), settings)).clear()
