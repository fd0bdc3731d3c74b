"""`PointIndex`: a cloud of points that is sorted once."""

# Left as text, the annotations stay short in what `help` prints.
from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _cell, _input, _native, _request
from ._cell import Box, Periodic
from ._request import PAIR_LIMIT, Request, Settings
from ._results import Indices, Nearest


class PointIndex:
    """Points that are sorted once, and then asked any number of times, from any thread.

    It suits many small batches of queries on points that stay put. It has its own copy of them.

    Args:
        points: An (N, 2) or (N, 3) array.
        box: As for `pairs_within`.
        periodic: As for `pairs_within`.

    >>> index = hitgrid.PointIndex([[0, 0], [1, 0], [5, 0]])
    >>> index.nearest([[4, 0]], 2).indices.tolist()
    [[2, 1]]
    >>> index.pairs_within([[9, 9], [4, 0]], 2).tolist()
    [[1, 2]]
    """

    __slots__ = ("_cell", "_columns", "_dtype", "_engine")

    def __init__(self, points: ArrayLike, *, box: Box = None, periodic: Periodic = True) -> None:
        (array,) = _request.as_sets(Settings(box, periodic), points=points)
        self._cell = _cell.as_cell(box, periodic, array.shape[1])
        self._dtype, self._columns = _input.result_dtype(array), _input.copy_columns(np.float64, array)
        self._engine = _native.IndexEngine(Request([self._columns], 0.0, [], [self._cell], False, 0))

    def nearest(self, queries: ArrayLike, k: int, *, max_distance: float = math.inf) -> Nearest:
        """The `k` nearest points of each query, as `hitgrid.nearest` gives them."""
        array = self._as_queries(queries)
        is_single = self._dtype is _input.result_dtype(array) is np.float32
        request = Request([_input.copy_columns(np.float64, array)], 0.0, [], [], is_single, 0)
        return Nearest(*self._engine.nearest(request, k, _request.as_bound(max_distance)))

    def pairs_within(self, queries: ArrayLike, distance: ArrayLike, *, pair_limit: int = PAIR_LIMIT) -> Indices:
        """An (M, 2) array of each query and point that are less than `distance` apart, in the order of the queries.

        `distance` is one number, or one for each query.
        """
        array, limit = self._as_queries(queries), Settings(pair_limit=pair_limit).checked_limit()
        reach = _request.as_reach(distance, len(array))
        cutoff, sizes = (0.0, reach) if isinstance(reach, list) else (reach, [])
        sizes = [_input.copy_column(np.float64, size, len(array)) for size in sizes]
        return self._engine.pairs(Request([_input.copy_columns(np.float64, array)], cutoff, sizes, [], False, limit))

    def _as_queries(self, queries: ArrayLike) -> NDArray[Any]:
        return _input.as_points("queries", queries, (len(self._cell),))

    def __len__(self) -> int:
        return len(self._columns.T)

    def __reduce__(self) -> tuple[Callable[[NDArray[Any]], PointIndex], tuple[NDArray[Any]]]:
        box = [vector or [0.0] * len(self._cell) for vector in self._cell]
        periodic = [vector is not None for vector in self._cell]
        return partial(PointIndex, box=box, periodic=periodic), (self._columns.T.astype(self._dtype),)

    def __repr__(self) -> str:
        return f"<PointIndex of {len(self)} points in {len(self._cell)}D>"
