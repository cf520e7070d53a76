"""One page of a long table."""

import math
from typing import NamedTuple


class TablePage(NamedTuple):
    rows: slice
    number: int
    pages: int
    total: int


def table_page(total: int, asked: int, size: int) -> TablePage:
    """The page of `size` rows that is nearest to the one asked for."""
    pages = max(1, math.ceil(total / size))
    number = min(max(asked, 1), pages)
    return TablePage(slice((number - 1) * size, number * size), number, pages, total)
