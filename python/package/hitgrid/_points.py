"""`PointSearch`, which holds the settings and the memory of a search among points."""

# Left as text, the annotations stay short in what `help` prints.
from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from . import _cell, _input, _native, _request
from ._cell import Box, Periodic
from ._request import PAIR_LIMIT, Configured, Request, Settings
from ._results import Histogram, Indices, Nearest, NeighborList, NeighborLists, Offsets

_MOST_BINS = 1 << 24


class PointSearch(Configured):
    """A neighbor search that keeps its memory, and a Verlet skin, from frame to frame.

    Its methods take the same arguments and give the same results as the functions of the same names.

    Args:
        box: As for `pairs_within`. It may be changed later.
        periodic: As for `pairs_within`. It may be changed later.
        skin: If above zero, a search keeps its sort until a point has moved by more than half the skin. A change of
            the box uses up a part of that. It changes only the order of the results.
        pair_limit: The most pairs in one result. More are a ValueError.

    >>> search = hitgrid.PointSearch(box=10, skin=0.5)
    >>> search.pairs_within([[0.5, 0], [9.5, 0], [5, 5]], 2).tolist()
    [[0, 1]]
    >>> search.pairs_within([[0.6, 0], [9.5, 0], [5, 5]], 2).tolist(), search.rebuilt
    ([[0, 1]], False)
    """

    __slots__ = ("_engine", "_skin")

    def __init__(
        self, *, box: Box = None, periodic: Periodic = True, skin: float = 0.0, pair_limit: int = PAIR_LIMIT
    ) -> None:
        super().__init__(Settings(box, periodic, pair_limit))
        self._skin = _input.as_length("skin", skin)
        self._engine = _native.PointEngine(self._skin)

    @property
    def rebuilt(self) -> bool:
        """Whether the last search sorted the points anew. It is False where the skin spared that."""
        return self._engine.rebuilt

    def pairs_within(self, points: ArrayLike, distance: ArrayLike, *, others: ArrayLike | None = None) -> Indices:
        """The pairs that are less than `distance` apart. See `hitgrid.pairs_within`."""
        return self._engine.pairs(self._within(points, distance, others))[0]

    def offsets_within(self, points: ArrayLike, distance: ArrayLike, *, others: ArrayLike | None = None) -> Offsets:
        """The pairs with their offsets and distances. See `hitgrid.offsets_within`."""
        return Offsets(*self._engine.offsets(self._within(points, distance, others)))

    def neighbors_within(
        self, points: ArrayLike, distance: ArrayLike, *, others: ArrayLike | None = None
    ) -> NeighborLists:
        """A list of neighbors for each point, in CSR form. See `hitgrid.neighbors_within`."""
        return NeighborLists(*self._engine.lists(self._within(points, distance, others)))

    def neighbor_list(
        self, points: ArrayLike, distance: ArrayLike, *, full: bool = False, sizes: ArrayLike | None = None
    ) -> NeighborList:
        """The pairs with the shifts of their periodic images. See `hitgrid.neighbor_list`."""
        settings, cells, lengths = self._settings, None, None
        (array,) = sets = _request.as_sets(settings, points=points)
        if sizes is not None:
            lengths = _as_sizes(sizes, len(array))
            cells = _cell.as_cells(settings.box, settings.periodic, array.shape[1], len(lengths))
        request = _request.make(settings, sets, _request.as_reach(distance, len(array)), cells)
        return NeighborList(*self._engine.graph(request, bool(full), lengths))

    def nearest(
        self, points: ArrayLike, k: int, *, queries: ArrayLike | None = None, max_distance: float = math.inf
    ) -> Nearest:
        """The `k` nearest points of each query. See `hitgrid.nearest`."""
        bound, sets = _request.as_bound(max_distance), _request.as_sets(self._settings, points=points, queries=queries)
        return Nearest(*self._engine.nearest(_request.make(self._settings, sets[::-1], bound or 0.0), k, bound))

    def count_within(self, points: ArrayLike, distance: ArrayLike, *, others: ArrayLike | None = None) -> Indices:
        """The number of each point's neighbors. See `hitgrid.count_within`."""
        return self._engine.counts(self._within(points, distance, others))[0]

    def distance_histogram(
        self, points: ArrayLike, distance: float, bins: int | ArrayLike = 100, *, others: ArrayLike | None = None
    ) -> Histogram:
        """The number of pairs in each bin of distance. See `hitgrid.distance_histogram`."""
        edges = _as_edges(bins, _input.as_length("distance", distance))
        return Histogram(self._engine.histogram(self._within(points, edges[-1], others), edges)[0], np.array(edges))

    def clusters(self, points: ArrayLike, distance: ArrayLike) -> Indices:
        """The cluster of each point. See `hitgrid.clusters`."""
        return self._engine.clusters(self._within(points, distance, None))[0]

    def _within(self, points: ArrayLike, distance: ArrayLike, others: ArrayLike | None) -> Request:
        sets = _request.as_sets(self._settings, points=points, others=others)
        return _request.make(self._settings, sets, _request.as_reach(distance, len(sets[0])))

    def _rows(self) -> int:
        return self._engine.rows

    def __reduce__(self) -> tuple[Callable[[], PointSearch], tuple[()]]:
        return partial(PointSearch, skin=self._skin, **self._settings._asdict()), ()

    def __repr__(self) -> str:
        return self._describe(skin=self._skin)


def _as_sizes(sizes: ArrayLike, points: int) -> list[int]:
    array = _input.as_array("sizes", sizes, "iu")
    if array.ndim != 1:
        raise ValueError(f"sizes: expected the shape (S,), not {array.shape}")
    lengths: list[int] = array.tolist()
    if min(lengths, default=0) < 0:
        raise ValueError(f"sizes: row {array.argmin()}: expected a number of points, not {array.min()}")
    if sum(lengths) != points:
        raise ValueError(f"sizes: they add up to {sum(lengths)}, but there are {points} points")
    return lengths


def _as_edges(bins: int | ArrayLike, distance: float) -> list[float]:
    edges = _input.as_array("bins", bins)
    if edges.ndim == 0:
        count = _input.as_array("bins", bins, "iu").item()
        if not 1 <= count <= _MOST_BINS:
            raise ValueError(f"bins: expected from 1 to {_MOST_BINS} bins, not {count}")
        if distance == 0:
            raise ValueError("distance: expected a number above 0")
        edges = np.linspace(0, distance, count + 1)
    edges = edges.astype(np.float64)
    if not (edges.ndim == 1 and len(edges) > 1 and 0 <= edges[0] < edges[-1] <= distance):
        raise ValueError("bins: expected a number of bins, or at least two edges from 0 up to the distance")
    if not (edges[1:] >= edges[:-1]).all():
        raise ValueError("bins: the edges must not decrease")
    rising: list[float] = edges.tolist()
    return rising
