"""Run a kind's standard metrics on every core, or on Dask, in flat memory."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice

from eraca_dash.arrays import Floats
from eraca_dash.errors import EracaError
from eraca_dash.importing.generation.given import Workers
from eraca_dash.importing.generation.pools import Pool, Threads, pool_for
from eraca_dash.kinds.measurer import Content, Measurer

_BLOCK_BYTES = 1 << 18
_ROW_BYTES = 100  # What a row costs, however short it is.
# Less work than this ends before new processes have loaded their word lists.
_BLOCKS_FOR_PROCESSES = 8


def measure_blocks(
    measurer: Measurer[Content], contents: Iterable[Content], workers: Workers
) -> Iterator[Floats]:
    blocks = _blocks(contents)
    first = list(islice(blocks, _BLOCKS_FOR_PROCESSES))
    if workers is None and measurer.suits_threads:
        pool: Pool = Threads()
    elif workers is None and len(first) < _BLOCKS_FOR_PROCESSES:
        pool = Pool()
    else:
        pool = pool_for(workers, os.cpu_count() or 1)
    running, most = deque[Future[Floats]](), 2 * pool.slots()
    try:
        for block in chain(first, blocks):
            running.append(pool.submit(measurer.values, block))
            if len(running) >= most:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except pool.lost as error:
        raise EracaError(
            "A worker died while measuring, perhaps for want of memory. Nothing was changed."
        ) from error
    finally:
        pool.stop()


def _blocks(contents: Iterable[Content]) -> Iterator[list[Content]]:
    block: list[Content] = []
    size = 0
    for content in contents:
        block.append(content)
        size += len(content) + _ROW_BYTES
        if size >= _BLOCK_BYTES:
            yield block
            block, size = [], 0
    if block:
        yield block
