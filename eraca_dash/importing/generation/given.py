"""The types of the code and the raw artifacts that users hand over. Importing them is cheap."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from distributed import Client

MetricFunctions = Mapping[str, Callable[[Any], float | None]]
"""Each takes one raw artifact, of a type that only the user knows."""

ArtifactGenerator = Callable[..., object]
"""Takes `rng`, `seed` or nothing, and returns one artifact or yields many."""

ParameterRanges = Mapping[str, tuple[float, float] | Sequence[object]]
"""For each further keyword of a generator, a range of numbers or a list of choices."""

RawArtifacts = Iterable[object] | Mapping[str, Iterable[object]]
"""A list, a DataFrame with a column of them, or a list for each participant."""

RawBackdrop = ArtifactGenerator | RawArtifacts | Mapping[str, ArtifactGenerator | RawArtifacts]
"""A generator or its output, or one of those for each group."""

Workers: TypeAlias = "int | Client | None"
"""None for a process a core, a number of processes, 0 for this process, or a Dask `Client`."""
