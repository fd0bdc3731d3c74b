"""The search for points that share a cutoff, and for the nearest."""

# Left as text, the annotations stay short in what `help` prints.
from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _input, _native
from ._input import Periods
from ._results import Indices, Nearest, NeighborLists, Offsets
from ._spare import Spare


class _Sets(NamedTuple):
    """What every search hands to the engine."""

    first: NDArray[Any]
    second: NDArray[Any] | None
    periods: list[float | None]


class PointSearch:
    """A neighbor search that keeps its memory, and a Verlet skin, from frame to frame.

    Its methods take the same arguments and give the same results as the functions of the same names.

    Args:
        box: The period of every axis, or one for each axis with None for an open one. It may be changed later.
        skin: If above zero, a search lists what lies within the distance plus the skin, and keeps those lists
            until a point has moved by more than half the skin. It changes only the order of the results.
        pair_limit: The most pairs in one result. More are a ValueError, raised before memory runs out.

    >>> search = hitgrid.PointSearch(box=10, skin=0.5)
    >>> search.pairs_within([[0.5, 0], [9.5, 0], [5, 5]], 2).tolist()
    [[0, 1]]
    >>> search.pairs_within([[0.6, 0], [9.5, 0], [5, 5]], 2).tolist(), search.rebuilt
    ([[0, 1]], False)
    """

    __slots__ = ("_box", "_engine", "_settings")

    def __init__(self, *, box: Periods = None, skin: float = 0.0, pair_limit: int = 50_000_000) -> None:
        self.box = box
        self._settings: dict[str, Any] = {"skin": _input.as_length("skin", skin), "pair_limit": pair_limit}
        self._engine = _native.PointEngine(**self._settings)

    @property
    def box(self) -> Periods:
        """The periods, as they were given."""
        return self._box

    @box.setter
    def box(self, box: Periods) -> None:
        if box is not None:
            _input.as_periods(box)
        self._box = box

    @property
    def rebuilt(self) -> bool:
        """Whether the last search sorted the points anew. It is False where the skin spared that."""
        return self._engine.rebuilt

    def pairs_within(self, points: ArrayLike, distance: float, *, others: ArrayLike | None = None) -> Indices:
        """The pairs that are less than `distance` apart. See `hitgrid.pairs_within`."""
        (pairs,), _ = self._within("pairs", points, distance, others)
        return pairs

    def offsets_within(self, points: ArrayLike, distance: float, *, others: ArrayLike | None = None) -> Offsets:
        """The pairs with their offsets and distances. See `hitgrid.offsets_within`."""
        (pairs, offsets, distances), dtype = self._within("offsets", points, distance, others)
        return Offsets(pairs, offsets.astype(dtype, copy=False), distances.astype(dtype, copy=False))

    def neighbors_within(self, points: ArrayLike, distance: float, *, others: ArrayLike | None = None) -> NeighborLists:
        """A list of neighbors for each point, in CSR form. See `hitgrid.neighbors_within`."""
        (distances, indices, indptr), dtype = self._within("lists", points, distance, others)
        return NeighborLists(distances.astype(dtype, copy=False), indices, indptr)

    def nearest(
        self, points: ArrayLike, k: int, *, queries: ArrayLike | None = None, max_distance: float = math.inf
    ) -> Nearest:
        """The `k` nearest points of each query. See `hitgrid.nearest`."""
        is_bounded = _input.as_number("max_distance", max_distance) != math.inf
        bound = _input.as_length("max_distance", max_distance) if is_bounded else None
        sets, dtype = self._prepare(points, "queries", queries, bound)
        distances, indices = self._engine.nearest(*sets, k, bound)
        return Nearest(distances.astype(dtype, copy=False), indices)

    def _within(
        self, output: str, points: ArrayLike, distance: float, others: ArrayLike | None
    ) -> tuple[list[NDArray[Any]], type[np.floating[Any]]]:
        distance = _input.as_length("distance", distance)
        sets, dtype = self._prepare(points, "others", others, distance)
        for period in sets.periods:
            if period is not None and distance > period / 2:
                raise ValueError(f"distance: {distance} is more than half of {period}, a period of box")
        return self._engine.within(*sets, distance, output), dtype

    def _prepare(
        self, points: ArrayLike, second_name: str, second: ArrayLike | None, distance: float | None
    ) -> tuple[_Sets, type[np.floating[Any]]]:
        """Checks and copies the sets. Also returns the dtype of the results."""
        first = _input.as_array("points", points)
        widths: tuple[int, ...] = (2, 3)
        if first.shape != (0,):
            widths = (_input.as_points("points", first, widths).shape[1],)
        elif len(_input.as_periods(self._box)) == 3:
            # An empty list has no width, so it takes that of the box or of the second set.
            widths = (3,)
        arrays = [] if second is None else [_input.as_points(second_name, second, widths)]
        arrays.insert(0, _input.as_points("points", first, (arrays[0].shape[1],) if arrays else widths))

        periods = _input.as_periods(self._box, arrays[0].shape[1])
        dtype = _input.result_dtype(*arrays)
        exact = _input.search_dtype(dtype, distance, *periods)
        columns = [_input.copy_columns(exact, array) for array in arrays]
        return _Sets(columns[0], None if second is None else columns[1], periods), dtype

    def __reduce__(self) -> tuple[Callable[[], PointSearch], tuple[()]]:
        return partial(PointSearch, box=self._box, **self._settings), ()

    def __repr__(self) -> str:
        return "PointSearch(box={!r}, skin={skin}, pair_limit={pair_limit})".format(self._box, **self._settings)


_spare = Spare(PointSearch)


def pairs_within(
    points: ArrayLike, distance: float, *, box: Periods = None, others: ArrayLike | None = None
) -> Indices:
    """Finds the pairs of points that are less than `distance` apart. Equal is not a pair.

    Args:
        points: An (N, 2) or (N, 3) array.
        distance: The cutoff. It may be at most half of each period.
        box: The period of every axis, or one for each axis with None for an open one. Points may lie outside it.
        others: A second set. If it is given, each pair is a row of `points` and a row of `others`.

    Returns:
        An (M, 2) array of indices, of dtype intp, in no particular order. Within one set, each pair comes once,
        with the lower index first.

    >>> hitgrid.pairs_within([[0, 0], [1, 0], [9, 0]], 1.5).tolist()
    [[0, 1]]
    >>> sorted(hitgrid.pairs_within([[0, 0], [1, 0], [9, 0]], 1.5, box=(10, None)).tolist())
    [[0, 1], [0, 2]]
    """
    return _spare.run(box, lambda search: search.pairs_within(points, distance, others=others))


def offsets_within(
    points: ArrayLike, distance: float, *, box: Periods = None, others: ArrayLike | None = None
) -> Offsets:
    """Like `pairs_within`, with the offset from each pair's first point to its second, and the offset's length.

    In a periodic box, an offset leads to the nearest image.

    >>> pairs, offsets, distances = hitgrid.offsets_within([[0.5, 0], [9.5, 0]], 2, box=10)
    >>> pairs.tolist(), offsets.tolist(), distances.tolist()
    ([[0, 1]], [[-1.0, 0.0]], [1.0])
    """
    return _spare.run(box, lambda search: search.offsets_within(points, distance, others=others))


def neighbors_within(
    points: ArrayLike, distance: float, *, box: Periods = None, others: ArrayLike | None = None
) -> NeighborLists:
    """Like `pairs_within`, as a list of neighbors for each point, in compressed sparse row (CSR) form.

    Within one set, each pair is in the lists of both its points. `scipy.sparse.csr_array(lists, shape=(n, m))` takes
    the result as it is, where n counts the points and m counts the others, or the points again.

    >>> distances, indices, indptr = hitgrid.neighbors_within([[0, 0], [1, 0], [9, 0]], 1.5)
    >>> indices[indptr[1] : indptr[2]].tolist()
    [0]
    """
    return _spare.run(box, lambda search: search.neighbors_within(points, distance, others=others))


def nearest(
    points: ArrayLike,
    k: int,
    *,
    queries: ArrayLike | None = None,
    max_distance: float = math.inf,
    box: Periods = None,
) -> Nearest:
    """Finds the `k` nearest points of each query.

    Args:
        points: An (N, 2) or (N, 3) array.
        k: How many neighbors to find, at least 1.
        queries: Where to search from. By default it is from each of the points, and a point is not its own neighbor.
        max_distance: Only points that are less than this far away count.
        box: The period of every axis, or one for each axis with None for an open one.

    Returns:
        `(distances, indices)`, each of shape (Q, k), nearest first. Ties go to the lower index. A missing neighbor
        has the distance inf and the index N.

    >>> distances, indices = hitgrid.nearest([[0, 0], [1, 0], [5, 0]], 2, max_distance=4.5)
    >>> distances.tolist()
    [[1.0, inf], [1.0, 4.0], [4.0, inf]]
    >>> indices.tolist()
    [[1, 3], [0, 2], [1, 3]]
    """
    return _spare.run(box, lambda search: search.nearest(points, k, queries=queries, max_distance=max_distance))
