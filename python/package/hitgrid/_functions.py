"""The searches among points as plain functions."""

# Left as text, the annotations stay short in what `help` prints.
from __future__ import annotations

import math

from numpy.typing import ArrayLike

from ._cell import Box, Periodic
from ._points import PointSearch
from ._request import PAIR_LIMIT, Settings
from ._results import Histogram, Indices, Nearest, NeighborList, NeighborLists, Offsets
from ._spare import Spare

_spare = Spare(PointSearch)


def pairs_within(
    points: ArrayLike,
    distance: ArrayLike,
    *,
    box: Box = None,
    periodic: Periodic = True,
    others: ArrayLike | None = None,
    pair_limit: int = PAIR_LIMIT,
) -> Indices:
    """Finds the pairs of points that are less than `distance` apart. Equal is not a pair.

    Args:
        points: An (N, 2) or (N, 3) array.
        distance: The cutoff, or an (N,) array with one for each point. Within one set the larger of a pair's two
            decides, and with `others` that of the row of `points`.
        box: The periodic cell: one period for every axis; one for each axis, with None for an open one; a matrix whose
            rows are the cell's vectors; or three lengths and three angles in degrees. Points may lie outside it.
        periodic: Whether the box repeats: one flag, or one for each axis. An open axis may have a zero vector.
        others: A second set. If it is given, each pair is a row of `points` and a row of `others`.
        pair_limit: More pairs than this are a ValueError.

    Returns:
        An (M, 2) array of indices, of dtype intp, in no particular order. Within one set, each pair comes once,
        with the lower index first. In a small cell, it comes once for each periodic image that is within reach.

    >>> hitgrid.pairs_within([[0, 0], [1, 0], [9, 0]], 1.5).tolist()
    [[0, 1]]
    >>> sorted(hitgrid.pairs_within([[0, 0], [1, 0], [9, 0]], 1.5, box=(10, None)).tolist())
    [[0, 1], [0, 2]]
    """
    settings = Settings(box, periodic, pair_limit)
    return _spare.run(settings, lambda search: search.pairs_within(points, distance, others=others))


def offsets_within(
    points: ArrayLike,
    distance: ArrayLike,
    *,
    box: Box = None,
    periodic: Periodic = True,
    others: ArrayLike | None = None,
    pair_limit: int = PAIR_LIMIT,
) -> Offsets:
    """Like `pairs_within`, with the offset from each pair's first point to its second, and the offset's length.

    In a periodic box, an offset leads to the image that is within reach.

    >>> pairs, offsets, distances = hitgrid.offsets_within([[0.5, 0], [9.5, 0]], 2, box=10)
    >>> pairs.tolist(), offsets.tolist(), distances.tolist()
    ([[0, 1]], [[-1.0, 0.0]], [1.0])
    """
    settings = Settings(box, periodic, pair_limit)
    return _spare.run(settings, lambda search: search.offsets_within(points, distance, others=others))


def neighbors_within(
    points: ArrayLike,
    distance: ArrayLike,
    *,
    box: Box = None,
    periodic: Periodic = True,
    others: ArrayLike | None = None,
    pair_limit: int = PAIR_LIMIT,
) -> NeighborLists:
    """Like `pairs_within`, as a list of neighbors for each point, in compressed sparse row (CSR) form.

    Within one set, each pair is in the lists of both its points. `scipy.sparse.csr_array(lists, shape=(n, m))` takes
    the result as it is, where n counts the points and m counts the others, or the points again.

    >>> distances, indices, indptr = hitgrid.neighbors_within([[0, 0], [1, 0], [9, 0]], 1.5)
    >>> indices[indptr[1] : indptr[2]].tolist()
    [0]
    """
    settings = Settings(box, periodic, pair_limit)
    return _spare.run(settings, lambda search: search.neighbors_within(points, distance, others=others))


def neighbor_list(
    points: ArrayLike,
    distance: ArrayLike,
    *,
    box: Box = None,
    periodic: Periodic = True,
    full: bool = False,
    sizes: ArrayLike | None = None,
    pair_limit: int = PAIR_LIMIT,
) -> NeighborList:
    """Finds each pair with the shift of its periodic image, in one system or in many.

    Args:
        points: An (N, 2) or (N, 3) array.
        distance: As for `pairs_within`. It may be many cells long, and a point may then pair with its own images.
        box: As for `pairs_within`. With `sizes`, it may also have an entry for each system.
        periodic: The same.
        full: Whether each pair is followed by its reverse. Otherwise it comes once, with the lower index first.
        sizes: The number of points in each of many systems, which are consecutive in `points` and are searched in
            parallel. The pairs come system by system, and name rows of `points`.
        pair_limit: More pairs than this, each counted once, are a ValueError.

    Returns:
        `(pairs, shifts, offsets, distances)`. For `i, j = pairs.T`, `offsets = points[j] - points[i] + shifts @ box`.

    >>> pairs, shifts, offsets, distances = hitgrid.neighbor_list([[0, 0], [3, 0]], 1.5, box=[[4, 0], [2, 4]])
    >>> pairs.tolist(), shifts.tolist(), offsets.tolist()
    ([[0, 1]], [[-1, 0]], [[-1.0, 0.0]])
    """
    settings = Settings(box, periodic, pair_limit)
    return _spare.run(settings, lambda search: search.neighbor_list(points, distance, full=full, sizes=sizes))


def nearest(
    points: ArrayLike,
    k: int,
    *,
    queries: ArrayLike | None = None,
    max_distance: float = math.inf,
    box: Box = None,
    periodic: Periodic = True,
) -> Nearest:
    """Finds the `k` nearest points of each query.

    Args:
        points: An (N, 2) or (N, 3) array.
        k: How many neighbors to find, at least 1.
        queries: Where to search from. By default it is from each of the points, and a point is not its own neighbor.
        max_distance: Only points that are less than this far away count.
        box: As for `pairs_within`. Each point counts once, at its nearest image.
        periodic: As for `pairs_within`.

    Returns:
        `(distances, indices)`, each of shape (Q, k), nearest first. Ties go to the lower index. A missing neighbor
        has the distance inf and the index N.

    >>> distances, indices = hitgrid.nearest([[0, 0], [1, 0], [5, 0]], 2, max_distance=4.5)
    >>> distances.tolist()
    [[1.0, inf], [1.0, 4.0], [4.0, inf]]
    >>> indices.tolist()
    [[1, 3], [0, 2], [1, 3]]
    """
    return _spare.run(
        Settings(box, periodic), lambda search: search.nearest(points, k, queries=queries, max_distance=max_distance)
    )


def count_within(
    points: ArrayLike,
    distance: ArrayLike,
    *,
    box: Box = None,
    periodic: Periodic = True,
    others: ArrayLike | None = None,
) -> Indices:
    """Counts each point's neighbors, with no list of pairs. The arguments are those of `pairs_within`.

    >>> hitgrid.count_within([[0, 0], [1, 0], [2, 0], [9, 0]], 1.5).tolist()
    [1, 2, 1, 0]
    """
    return _spare.run(Settings(box, periodic), lambda search: search.count_within(points, distance, others=others))


def distance_histogram(
    points: ArrayLike,
    distance: float,
    bins: int | ArrayLike = 100,
    *,
    box: Box = None,
    periodic: Periodic = True,
    others: ArrayLike | None = None,
) -> Histogram:
    """Counts the pairs of `pairs_within` by their distance, with no list of them.

    `bins` is a number of equal bins from 0 to `distance`, or the edges of bins within that range. A bin includes its
    lower edge and not its upper. Within one set, each pair counts once.

    >>> counts, edges = hitgrid.distance_histogram([[0, 0], [1, 0], [3, 0]], 4, 2)
    >>> counts.tolist(), edges.tolist()
    ([1, 2], [0.0, 2.0, 4.0])
    """
    settings = Settings(box, periodic)
    return _spare.run(settings, lambda search: search.distance_histogram(points, distance, bins, others=others))


def clusters(points: ArrayLike, distance: ArrayLike, *, box: Box = None, periodic: Periodic = True) -> Indices:
    """Labels the groups of points that chains of pairs connect (friends of friends), with no list of pairs.

    The arguments are those of `pairs_within`. Clusters are numbered from 0, in the order of their first points.

    >>> hitgrid.clusters([[0, 0], [9, 0], [1, 0], [2, 0]], 1.5).tolist()
    [0, 1, 0, 0]
    """
    return _spare.run(Settings(box, periodic), lambda search: search.clusters(points, distance))
