"""The neighbor search that a careful numba user would write: the benchmark's strongest peer.

It has a counting sort, a sorted copy of the points, half the stencil with each row of three cells as one run, no
branch in the inner loop, and an output buffer that is kept between calls.
"""

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@numba.njit(cache=True, fastmath=True)
def _sort(points: Floats, side: float, cells: int) -> tuple[Floats, Indices, Indices]:
    """The sorted columns, each one's index, and where each cell starts. In 2D the third column is unused."""
    count, dimensions = points.shape
    keys = np.empty(count, np.int32)
    starts = np.zeros(cells**dimensions + 2, np.intp)
    for point in range(count):
        key = 0
        for axis in range(dimensions - 1, -1, -1):
            key = key * cells + min(int(points[point, axis] * (cells / side)), cells - 1)
        keys[point] = key
        starts[key + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    columns, ids = np.empty((3, count)), np.empty(count, np.intp)
    for point in range(count):
        place = starts[keys[point] + 1]
        starts[keys[point] + 1] += 1
        ids[place] = point
        for axis in range(dimensions):
            columns[axis, place] = points[point, axis]
    return columns, ids, starts


@numba.njit(cache=True, fastmath=True)
def _search(points: Floats, cutoff: float, side: float, periodic: bool, pairs: Indices) -> np.int64:
    """Fills `pairs` and returns their number, or -1 if they may not fit."""
    is_flat = points.shape[1] == 2
    # Sparse points get wider cells, since visiting an empty cell costs as much as testing a pair.
    cells = min(int(side / cutoff), int(len(points) ** (1 / points.shape[1])))
    layers = 1 if is_flat else cells
    columns, ids, starts = _sort(points, side, cells)
    xs, ys, zs = columns[0], columns[1], columns[2]
    limit, out = cutoff * cutoff, pairs.reshape(-1)
    # Unsigned indices spare numba its test for negative ones.
    found, one, two = np.uint64(0), np.uint64(1), np.uint64(2)

    def scan(found: np.uint64, cell: int, start: int, end: int, shift: tuple[float, float, float]) -> np.uint64:
        """Pairs a cell's points with those from `start` to `end`, or from the next point if `start` is -1."""
        for a in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            x, y, own = xs[a] - shift[0], ys[a] - shift[1], ids[a]
            begin = np.uint64(a + one) if start < 0 else np.uint64(start)
            if is_flat:
                for b in range(begin, np.uint64(end)):
                    dx, dy = xs[b] - x, ys[b] - y
                    out[found], out[found + one] = own, ids[b]
                    found += two * np.uint64(dx * dx + dy * dy < limit)
            else:
                z = zs[a] - shift[2]
                for b in range(begin, np.uint64(end)):
                    dx, dy, dz = xs[b] - x, ys[b] - y, zs[b] - z
                    out[found], out[found + one] = own, ids[b]
                    found += two * np.uint64(dx * dx + dy * dy + dz * dz < limit)
        return found

    for layer in range(layers):
        for row in range(cells):
            # The rows of half the stencil: this one, the next, and in 3D three in the next layer.
            for step_y, step_z in ((0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)):
                turns_y, other_row = divmod(row + step_y, cells)
                turns_z, other_layer = divmod(layer + step_z, layers)
                if (is_flat and step_z) or (not periodic and (turns_y or turns_z)):
                    continue
                own_row, other = (layer * cells + row) * cells, (other_layer * cells + other_row) * cells
                is_own, shift_y, shift_z = step_y == 0 and step_z == 0, turns_y * side, turns_z * side
                other_end = other + cells
                for column in range(cells):
                    cell = own_row + column
                    most = (starts[cell + 1] - starts[cell]) * (starts[other_end] - starts[other])
                    if np.int64(found) + 2 * most >= len(out):
                        return np.int64(-1)
                    start = -1 if is_own else starts[other + max(column - 1, 0)]
                    found = scan(found, cell, start, starts[other + min(column + 2, cells)], (0.0, shift_y, shift_z))
                    if periodic and column == cells - 1:
                        found = scan(found, cell, starts[other], starts[other + 1], (side, shift_y, shift_z))
                    if periodic and column == 0 and not is_own:
                        found = scan(found, cell, starts[other_end - 1], starts[other_end], (-side, shift_y, shift_z))
    return np.int64(found // two)


class CellList:
    """For points in a square or cube from 0 to `side`, at least three cutoffs wide."""

    def __init__(self, side: float, periodic: bool) -> None:
        self._side, self._periodic = side, periodic
        self._buffer = np.empty((1024, 2), np.intp)

    def pairs(self, points: Floats, cutoff: float) -> Indices:
        """Each pair once, in either order. The result is a view that the next call overwrites."""
        while (found := _search(points, cutoff, self._side, self._periodic, self._buffer)) < 0:
            self._buffer = np.empty((2 * len(self._buffer), 2), np.intp)
        return self._buffer[:found]
