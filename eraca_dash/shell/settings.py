"""What a server serves and how, from arguments or from the environment."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from eraca_dash.errors import EracaError
from eraca_dash.resources import server_home

ACCOUNTS_FILE = "accounts.sqlite"
CACHE_ENTRIES = 2000
CACHE_SECONDS = 7 * 24 * 3600
REDIS_PATIENCE_SECONDS = 0.25


@dataclass(frozen=True)
class Settings:
    studies: tuple[Path, ...]
    """Studies, or folders of them."""
    home: Path
    """The server's private folder: accounts, secret key and cache."""
    login: bool = True
    url: str | None = None
    """The address that people type, when a proxy stands in front."""
    proxies: int = 0
    """How many proxies add themselves to X-Forwarded-For."""
    cache: dict[str, str | int | dict[str, float]] = field(default_factory=dict)
    """The configuration of flask-caching."""
    opens_on: str = ""
    """The study that `/` shows when there are several."""
    key: str = field(default="", repr=False)
    """With no login, what a visitor must show. If it is empty, being on this machine is enough."""
    demos: tuple[Path, ...] = ()
    """The bundled studies, which need no key."""

    @property
    def prefix(self) -> str:
        """The path under which the site lives, with a slash at each end."""
        return urlsplit(self.url or "").path.rstrip("/") + "/"

    @classmethod
    def local(cls, paths: Iterable[str | Path], *, home: Path | None = None) -> "Settings":
        """For one person on this machine: no login, and no visitor from anywhere else."""
        home = private_folder(home or server_home())
        return cls(_absolute(paths), home, login=False, cache=_cache(home))

    @classmethod
    def from_environment(cls, paths: Iterable[str | Path] = ()) -> "Settings":
        """For a server that others reach. No setting turns its login off."""
        home = private_folder(server_home())
        studies = _absolute(paths) or study_paths()
        for path in studies:
            if path == home / "studies":
                private_folder(path)
            elif not path.is_dir():
                raise EracaError(f"{path} is not a folder. Check ERACA_STUDIES or the path given.")
        url = _url()
        proxies = _whole_number("ERACA_PROXIES", default=0)
        return cls(studies, home, url=url, proxies=proxies, cache=_cache(home))


def study_paths() -> tuple[Path, ...]:
    listed = filter(None, os.environ.get("ERACA_STUDIES", "").split(os.pathsep))
    return _absolute(listed) or (server_home() / "studies",)


def private_folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise EracaError(
            f"Cannot make {path} ({error.strerror}). Set ERACA_HOME to a folder you can write to."
        ) from error
    return path


def _absolute(paths: Iterable[str | Path]) -> tuple[Path, ...]:
    return tuple(Path(path).expanduser().resolve() for path in paths)


def _url() -> str | None:
    url = os.environ.get("ERACA_URL")
    if not url:
        return None
    if not (parts := re.fullmatch(r"(https?)://([\w.:\[\]-]+)(/[\w./~-]*)?", url, re.ASCII)):
        raise EracaError(
            f"ERACA_URL is {url!r}. Give the whole address, such as https://lab.example.org/eraca/."
        )
    # As browsers spell it in the Origin header.
    scheme, host, path = parts.groups("")
    host = host.lower().removesuffix(":443" if scheme == "https" else ":80")
    return f"{scheme}://{host}{path.rstrip('/')}/"


def _whole_number(name: str, *, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal():
        raise EracaError(f"{name} is {value!r}. Give a whole number, such as {default}.")
    return int(value)


def _cache(home: Path) -> dict[str, str | int | dict[str, float]]:
    backend = os.environ.get("ERACA_CACHE_TYPE") or "FileSystemCache"
    config: dict[str, str | int | dict[str, float]] = {
        "CACHE_TYPE": backend,
        "CACHE_DEFAULT_TIMEOUT": _whole_number(
            "ERACA_CACHE_DEFAULT_TIMEOUT", default=CACHE_SECONDS
        ),
    }
    if backend == "FileSystemCache":
        # Entries are unpickled, so nobody else may be able to write there.
        return config | {
            "CACHE_DIR": str(private_folder(home / "cache")),
            "CACHE_THRESHOLD": _whole_number("ERACA_CACHE_THRESHOLD", default=CACHE_ENTRIES),
        }
    if backend == "RedisCache" and (redis_url := os.environ.get("ERACA_CACHE_REDIS_URL")):
        patience = REDIS_PATIENCE_SECONDS
        return config | {
            "CACHE_REDIS_URL": redis_url,
            "CACHE_KEY_PREFIX": "eraca:",
            "CACHE_OPTIONS": {"socket_timeout": patience, "socket_connect_timeout": patience},
        }
    raise EracaError(
        f"ERACA_CACHE_TYPE is {backend!r}. Use FileSystemCache, "
        "or RedisCache together with ERACA_CACHE_REDIS_URL."
    )
