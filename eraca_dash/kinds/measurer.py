"""What a kind's standard metrics are, and what a study remembers of them."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypedDict, TypeVar

from eraca_dash.study.metrics import Metric

if TYPE_CHECKING:
    from eraca_dash.arrays import Floats

Content = TypeVar("Content", str, bytes)
Legend = dict[str, list[str]]
"""Each tile's tags."""


class Measuring(TypedDict, total=False):
    """How a study was measured, so that later artifacts are measured alike."""

    columns: dict[str, str]  # The study's name for each standard metric.
    counted: list[str]  # The tiles whose shares are metrics.
    pooled: bool  # Whether those were chosen from everyone's artifacts.
    legend: Legend


class Measurer(ABC, Generic[Content]):
    """It travels to other processes, and a row's values depend on no other row."""

    metrics: Sequence[Metric]
    counting: Sequence[str] = ()  # The metrics that `counted` decides.
    suits_threads = True  # False if it spends its time in Python, and so needs processes.

    @abstractmethod
    def values(self, contents: Sequence[Content]) -> "Floats":
        """A row for each content. It is all NaN for one that cannot be measured."""


def compressibility(content: bytes) -> float:
    return 1 - len(zlib.compress(content, 6, wbits=-15)) / len(content)


def compressibility_of(what: str) -> Metric:
    definition = f"1 − compressed size ÷ size, for {what} under DEFLATE at level 6."
    return Metric("compressibility", "Compressibility", f"{definition} Repetition raises it.")
