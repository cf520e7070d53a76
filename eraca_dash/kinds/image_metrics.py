"""The standard metrics of a picture."""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image

from eraca_dash.arrays import Floats
from eraca_dash.kinds.measurer import Measurer, compressibility, compressibility_of
from eraca_dash.kinds.pictures import on_paper
from eraca_dash.study.metrics import Metric

LONGEST_SIDE = 2048
EDGE_STEP = 32


def _symmetry(name: str, title: str, mirror: str) -> Metric:
    return Metric(
        name,
        title,
        f"The share of the ink that lies on ink when the picture is mirrored {mirror}: the sum of "
        "the lesser of the two at each pixel ÷ all ink.",
    )


class ImageMeasurer(Measurer[bytes]):
    # A study with no backdrop opens on the first two, and in a drawing contrast follows ink.
    metrics = (
        Metric(
            "ink",
            "Ink",
            "The mean darkness of a pixel, from 0 (white or transparent) to 1 (black). Darkness is "
            "1 − (0.299 red + 0.587 green + 0.114 blue).",
        ),
        _symmetry("left_right_symmetry", "Left–right symmetry", "left to right"),
        _symmetry("top_bottom_symmetry", "Top–bottom symmetry", "top to bottom"),
        Metric(
            "centre_across",
            "Centre of ink, across",
            "The ink's centre of mass, from 0 (the left edge) to 1 (the right).",
        ),
        Metric(
            "centre_up",
            "Centre of ink, up",
            "The ink's centre of mass, from 0 (the bottom edge) to 1 (the top).",
        ),
        Metric("contrast", "Contrast", "The standard deviation of the pixels' darkness."),
        Metric(
            "colourfulness",
            "Colourfulness",
            "Hasler and Süsstrunk's measure on red − green and (red + green) ÷ 2 − blue, in levels "
            "of 255: the length of their two standard deviations + 0.3 × that of their two means.",
        ),
        Metric(
            "edge_density",
            "Edge density",
            "The share of pairs of pixels, side by side or one above the other, whose darkness "
            f"differs by at least {EDGE_STEP} levels of 255.",
        ),
        compressibility_of("the pixels' darkness, a byte each,"),
    )

    def values(self, contents: Sequence[bytes]) -> Floats:
        values = np.full((len(contents), len(self.metrics)), np.nan)
        for row, content in zip(values, contents, strict=True):
            if picture := on_paper(content, LONGEST_SIDE):
                with np.errstate(invalid="ignore"):  # A blank page has no centre.
                    row[:] = _measured(picture)
        return values


def _measured(picture: Image) -> tuple[float, ...]:
    ink = 255 - np.asarray(picture.convert("L"))
    total, signed = ink.sum(dtype=np.float64), ink.astype(np.int16)
    steps = [np.abs(np.diff(signed, axis=axis)) >= EDGE_STEP for axis in (0, 1)]
    down, across = (
        (ink.sum(axis=1 - axis) * (np.arange(size) + 0.5)).sum() / size / total
        for axis, size in enumerate(ink.shape)
    )
    return (
        total / ink.size / 255,
        np.minimum(ink, ink[:, ::-1]).sum() / total,
        np.minimum(ink, ink[::-1]).sum() / total,
        across,
        1 - down,
        float(ink.std()) / 255,
        _colourfulness(picture),
        sum(map(np.count_nonzero, steps)) / np.float64(sum(step.size for step in steps)),
        compressibility(ink.tobytes()),
    )


def _colourfulness(picture: Image) -> float:
    red, green, blue = (np.asarray(band, np.int16) for band in picture.split())
    red_green, twice_yellow_blue = red - green, red + green - 2 * blue
    spread = np.hypot(red_green.std(), twice_yellow_blue.std() / 2)
    return float(spread + 0.3 * np.hypot(red_green.mean(), twice_yellow_blue.mean() / 2))
