"""Contacts among circles or spheres, or among axis-aligned boxes."""

# Left as text, the annotations stay short in what `help` prints.
from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _cell, _input, _native, _request
from ._cell import Box, Periodic
from ._request import PAIR_LIMIT, Configured, Settings
from ._results import Contacts
from ._spare import Spare

Strategy: TypeAlias = Literal["auto", "grid", "quadtree", "rtree", "brute"]
_Set: TypeAlias = tuple[NDArray[Any], NDArray[Any]]


class Detector(Configured):
    """A search for contacts that keeps its memory from frame to frame.

    Its methods give the same results as the functions of the same names, and can also test one set against another.

    Args:
        box: As for `pairs_within`. It may be changed later.
        periodic: As for `pairs_within`. It may be changed later.
        strategy: The broad phase for circles and boxes in an upright box: "auto", "grid", "quadtree", "rtree" or
            "brute". All find the same contacts.
        pair_limit: The most candidate pairs in one search. More are a ValueError.

    >>> detector = hitgrid.Detector(strategy="quadtree")
    >>> bullets, targets = [[0, 0], [50, 0]], [[51, 0]]
    >>> detector.contacts(bullets, 0.5, others=(targets, 2)).pairs.tolist()
    [[1, 0]]
    """

    __slots__ = ("_engine", "_spheres", "_strategy")

    def __init__(
        self, *, box: Box = None, periodic: Periodic = True, strategy: Strategy = "auto", pair_limit: int = PAIR_LIMIT
    ) -> None:
        super().__init__(Settings(box, periodic, pair_limit))
        self._strategy, self._engine, self._spheres = strategy, _native.ContactEngine(strategy), _native.PointEngine()

    def contacts(
        self, centers: ArrayLike, radii: ArrayLike, *, others: tuple[ArrayLike, ArrayLike] | None = None
    ) -> Contacts:
        """The contacts among circles or spheres. See `hitgrid.contacts`.

        `others` is the `(centers, radii)` of a second set. Each pair is then one of each set.
        """
        other_centers, other_radii = (None, None) if others is None else _unpack(others, "(centers, radii)")
        sets = _request.as_sets(self._settings, **{"centers": centers, "others[0]": other_centers})
        sizes = [_input.as_column("radii", radii, len(sets[0]))]
        if other_radii is not None:
            sizes.append(_input.as_column("others[1]", other_radii, len(sets[1])))
        cell = _cell.as_cell(self.box, self.periodic, sets[0].shape[1])
        periods = _cell.periods_of(cell)
        if len(cell) == 2 and periods is not None:
            return self._search(list(zip(sets, sizes, strict=True)), periods)
        return Contacts(*self._spheres.contacts(_request.make(self._settings, sets, sizes, [cell])))

    def box_contacts(
        self, mins: ArrayLike, maxs: ArrayLike, *, others: tuple[ArrayLike, ArrayLike] | None = None
    ) -> Contacts:
        """The contacts among axis-aligned boxes. See `hitgrid.box_contacts`.

        `others` is the `(mins, maxs)` of a second set. Each pair is then a box of each set.
        """
        sets = [_as_boxes("mins", mins, "maxs", maxs)]
        if others is not None:
            mins, maxs = _unpack(others, "(mins, maxs)")
            sets.append(_as_boxes("others[0]", mins, "others[1]", maxs))
        periods = _cell.periods_of(_cell.as_cell(self.box, self.periodic, 2))
        if periods is None:
            raise ValueError("box: axis-aligned boxes need an upright cell, but this one is tilted")
        return self._search(sets, periods)

    def _search(self, sets: list[_Set], periods: list[float | None]) -> Contacts:
        arrays = [array for both in sets for array in both]
        dtype, limit = _input.result_dtype(*arrays), self._settings.checked_limit()
        exact = _input.search_dtype(dtype, *periods, *(float(array) for array in arrays if array.ndim == 0))
        first, *second = (_input.copy_columns(exact, *both) for both in sets)
        return Contacts(*self._engine.contacts(first, next(iter(second), None), periods, limit, dtype is np.float32))

    def _rows(self) -> int:
        return self._engine.rows + self._spheres.rows

    def __reduce__(self) -> tuple[Callable[[], Detector], tuple[()]]:
        return partial(Detector, strategy=self._strategy, **self._settings._asdict()), ()

    def __repr__(self) -> str:
        return self._describe(strategy=self._strategy)


def as_circles(centers_name: str, centers: ArrayLike, radii_name: str, radii: ArrayLike) -> _Set:
    points = _input.as_points(centers_name, centers)
    return points, _input.as_column(radii_name, radii, len(points))


def _as_boxes(mins_name: str, mins: ArrayLike, maxs_name: str, maxs: ArrayLike) -> _Set:
    lows, highs = _input.as_points(mins_name, mins), _input.as_points(maxs_name, maxs)
    if len(lows) != len(highs):
        raise ValueError(f"{maxs_name}: expected {len(lows)} rows, as in {mins_name}, not {len(highs)}")
    return lows, highs


def _unpack(others: tuple[ArrayLike, ArrayLike], form: str) -> tuple[ArrayLike, ArrayLike]:
    if not isinstance(others, tuple) or len(others) != 2 or any(part is None for part in others):
        raise TypeError(f"others: expected the tuple {form}")
    return others


_spare = Spare(Detector)


def contacts(
    centers: ArrayLike, radii: ArrayLike, *, box: Box = None, periodic: Periodic = True, pair_limit: int = PAIR_LIMIT
) -> Contacts:
    """Finds the circles or spheres that overlap. Touching is not overlapping.

    Args:
        centers: An (N, 2) or (N, 3) array.
        radii: An (N,) array, or one radius for all.
        box: As for `pairs_within`.
        periodic: As for `pairs_within`.
        pair_limit: More pairs than this are a ValueError.

    Returns:
        `(pairs, normals, depths)`, in no particular order. A normal is a unit vector from the pair's first circle to
        its second, and moving the second by `normal * depth` is the shortest way to part them.

    >>> pairs, normals, depths = hitgrid.contacts([[0, 0], [1.5, 0], [9, 0]], [1, 1, 1])
    >>> pairs.tolist(), normals.tolist(), depths.tolist()
    ([[0, 1]], [[1.0, 0.0]], [0.5])
    """
    return _spare.run(Settings(box, periodic, pair_limit), lambda detector: detector.contacts(centers, radii))


def box_contacts(
    mins: ArrayLike, maxs: ArrayLike, *, box: Box = None, periodic: Periodic = True, pair_limit: int = PAIR_LIMIT
) -> Contacts:
    """Like `contacts`, for axis-aligned boxes whose least and greatest corners are two (N, 2) arrays.

    >>> pairs, normals, depths = hitgrid.box_contacts([[0, 0], [1, 3]], [[4, 4], [5, 9]])
    >>> pairs.tolist(), normals.tolist(), depths.tolist()
    ([[0, 1]], [[0.0, 1.0]], [1.0])
    """
    return _spare.run(Settings(box, periodic, pair_limit), lambda detector: detector.box_contacts(mins, maxs))
