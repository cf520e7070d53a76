"""Counts, lists and long values, as a message says them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shorten(value: object, length: int = 60) -> str:
    text = str(value)
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(items: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(shorten(item, 100) for item in items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def listing(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def signed(value: float) -> str:
    return f"{value:+.{1 if abs(value) >= 10 else 2}f}".replace("-", "−")
