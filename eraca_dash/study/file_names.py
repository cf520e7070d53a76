"""Names that Windows does not allow a file or folder."""

import re
import sys

from eraca_dash.errors import EracaError

DEVICE = re.compile(r"(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[1-9¹²³]) *(\..*)?", re.I)
_MARKS = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]\Z')


def is_reserved_here(name: str) -> bool:
    return sys.platform == "win32" and bool(DEVICE.fullmatch(name) or _MARKS.search(name))


def check_folder_name(name: str) -> None:
    """Refuse a name for a new study. A device's is refused everywhere, since studies travel."""
    if DEVICE.fullmatch(name):
        raise EracaError(f"Windows keeps the name “{name}” for a device. Choose another.")
    if is_reserved_here(name):
        raise EracaError(
            f'“{name}” cannot be a folder’s name. Leave out < > : " | ? * and a final dot or space.'
        )
