"""A level's standard metrics in plain loops, from their definitions in docs/metrics.md."""

import math
import statistics
import zlib
from collections import Counter
from itertools import groupby, pairwise


def general(grid, counted=()):
    """In the order of the docs, then the share of each counted tile."""
    height, width = len(grid), len(grid[0])
    size = height * width
    counts = Counter(tile for row in grid for tile in row)
    spelling = "".join("".join(row) for row in grid).encode()
    squeezer = zlib.compressobj(6, wbits=-15)
    return [
        width,
        height,
        -sum(count / size * math.log2(count / size) for count in counts.values()),
        variety(grid, 2),
        variety(grid, 3),
        sum(a == b for row in grid for a, b in zip(row, row[::-1], strict=True)) / size,
        sum(a == b for y in range(height) for a, b in zip(grid[y], grid[-1 - y], strict=True))
        / size,
        1 - len(squeezer.compress(spelling) + squeezer.flush()) / len(spelling),
        *(counts[tile] / size for tile in counted),
    ]


def variety(grid, side):
    windows = [
        tuple([row[x : x + side] for row in grid[y : y + side]])
        for y in range(len(grid) - side + 1)
        for x in range(len(grid[0]) - side + 1)
    ]
    return len(set(windows)) / len(windows) if windows else math.nan


def by_legend(grid, solid, enemies, rewards, hazards):
    height, width = len(grid), len(grid[0])
    counts = Counter(tile for row in grid for tile in row)
    surface = {}
    for x in range(width):
        for y in range(1, height):
            if grid[y][x] in solid and grid[y - 1][x] not in solid:
                surface[x] = height - y
                break
    heights, linearity, roughness = list(surface.values()), math.nan, math.nan
    if len(heights) > 1:
        is_flat = len(set(heights)) == 1
        linearity = 1 if is_flat else statistics.correlation(list(surface), heights) ** 2
        roughness = statistics.fmean(abs(a - b) for a, b in pairwise(heights))
    gaps = sum(not is_solid for is_solid, _ in groupby(tile in solid for tile in grid[-1]))

    def number(tiles):
        return sum(counts[tile] for tile in tiles)

    return [
        number(solid) / height / width,
        linearity,
        roughness,
        gaps / width,
        number(enemies) / width,
        number(rewards) / width,
        (number(rewards) - gaps - number({*enemies, *hazards})) / width,
        regions({(x, y) for y in range(height) for x in range(width) if grid[y][x] not in solid}),
    ]


def regions(unseen):
    count = 0
    while unseen:
        count, edge = count + 1, [unseen.pop()]
        while edge:
            x, y = edge.pop()
            for beside in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if beside in unseen:
                    unseen.remove(beside)
                    edge.append(beside)
    return count
