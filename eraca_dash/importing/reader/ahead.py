"""Work on other cores, a little ahead of whoever uses the results."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_ahead(
    work: Callable[[Item], Result | None], items: Iterable[Item], threads: int, ahead: int
) -> Generator[Result, None, None]:
    """The results in order, until one is None."""

    def started(pool: ThreadPoolExecutor) -> Iterable[Future[Result | None]]:
        coming: deque[Future[Result | None]] = deque()
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) > ahead:
                yield coming.popleft()
        yield from coming

    with ThreadPoolExecutor(threads) as pool:
        for future in started(pool):
            if (result := future.result()) is None:
                return
            yield result
