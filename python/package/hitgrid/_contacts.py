"""Contacts among circles, or among axis-aligned boxes."""

# Left as text, the annotations stay short in what `help` prints.
from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike, NDArray

from . import _input, _native
from ._input import Periods
from ._results import Contacts
from ._spare import Spare

Strategy: TypeAlias = Literal["auto", "grid", "quadtree", "rtree", "brute"]
_Set: TypeAlias = tuple[NDArray[Any], NDArray[Any]]


class Detector:
    """A search for contacts that keeps its memory from frame to frame.

    Its methods give the same results as the functions of the same names, and can also test one set against another.

    Args:
        box: The period of both axes, or one for each axis with None for an open one. It may be changed later.
        strategy: The broad phase: "auto", "grid", "quadtree", "rtree" or "brute". All find the same contacts.
        pair_limit: The most candidate pairs in one search. More are a ValueError, raised before memory runs out.

    >>> detector = hitgrid.Detector(strategy="quadtree")
    >>> bullets, targets = [[0, 0], [50, 0]], [[51, 0]]
    >>> detector.contacts(bullets, 0.5, others=(targets, 2)).pairs.tolist()
    [[1, 0]]
    """

    __slots__ = ("_box", "_engine", "_settings")

    def __init__(self, *, box: Periods = None, strategy: Strategy = "auto", pair_limit: int = 50_000_000) -> None:
        self.box = box
        self._settings: dict[str, Any] = {"strategy": strategy, "pair_limit": pair_limit}
        self._engine = _native.ContactEngine(**self._settings)

    @property
    def box(self) -> Periods:
        """The periods, as they were given."""
        return self._box

    @box.setter
    def box(self, box: Periods) -> None:
        if box is not None:
            _input.as_periods(box, 2)
        self._box = box

    def contacts(
        self, centers: ArrayLike, radii: ArrayLike, *, others: tuple[ArrayLike, ArrayLike] | None = None
    ) -> Contacts:
        """The contacts among circles. See `hitgrid.contacts`.

        `others` is the `(centers, radii)` of a second set. Each pair is then a circle of each set.
        """
        sets = [as_circles("centers", centers, "radii", radii)]
        if others is not None:
            centers, radii = _unpack(others, "(centers, radii)")
            sets.append(as_circles("others[0]", centers, "others[1]", radii))
        return self._search(sets)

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
        return self._search(sets)

    def _search(self, sets: list[_Set]) -> Contacts:
        periods = _input.as_periods(self._box, 2)
        arrays = [array for both in sets for array in both]
        dtype = _input.result_dtype(*arrays)
        exact = _input.search_dtype(dtype, *periods, *(float(array) for array in arrays if array.ndim == 0))
        columns = [_input.copy_columns(exact, *both) for both in sets]
        pairs, normals, depths = self._engine.contacts(columns[0], columns[1] if len(sets) == 2 else None, periods)
        return Contacts(pairs, normals.astype(dtype, copy=False), depths.astype(dtype, copy=False))

    def __reduce__(self) -> tuple[Callable[[], Detector], tuple[()]]:
        return partial(Detector, box=self._box, **self._settings), ()

    def __repr__(self) -> str:
        return "Detector(box={!r}, strategy={strategy!r}, pair_limit={pair_limit})".format(self._box, **self._settings)


def as_circles(centers_name: str, centers: ArrayLike, radii_name: str, radii: ArrayLike) -> _Set:
    points = _input.as_points(centers_name, centers)
    return points, _input.as_column(radii_name, radii, len(points))


def _as_boxes(mins_name: str, mins: ArrayLike, maxs_name: str, maxs: ArrayLike) -> _Set:
    lows, highs = _input.as_points(mins_name, mins), _input.as_points(maxs_name, maxs)
    if len(lows) != len(highs):
        raise ValueError(f"{maxs_name}: expected {len(lows)} rows, as in {mins_name}, not {len(highs)}")
    return lows, highs


def _unpack(others: tuple[ArrayLike, ArrayLike], form: str) -> tuple[ArrayLike, ArrayLike]:
    if not isinstance(others, tuple) or len(others) != 2:
        raise TypeError(f"others: expected the tuple {form}")
    return others


_spare = Spare(Detector)


def contacts(centers: ArrayLike, radii: ArrayLike, *, box: Periods = None) -> Contacts:
    """Finds the circles that overlap. Touching is not overlapping.

    Args:
        centers: An (N, 2) array.
        radii: An (N,) array, or one radius for all.
        box: The period of both axes, or one for each axis with None for an open one.

    Returns:
        `(pairs, normals, depths)`, in no particular order. A normal is a unit vector from the pair's first circle to
        its second, and moving the second by `normal * depth` is the shortest way to part them.

    >>> pairs, normals, depths = hitgrid.contacts([[0, 0], [1.5, 0], [9, 0]], [1, 1, 1])
    >>> pairs.tolist(), normals.tolist(), depths.tolist()
    ([[0, 1]], [[1.0, 0.0]], [0.5])
    """
    return _spare.run(box, lambda detector: detector.contacts(centers, radii))


def box_contacts(mins: ArrayLike, maxs: ArrayLike, *, box: Periods = None) -> Contacts:
    """Like `contacts`, for axis-aligned boxes whose least and greatest corners are two (N, 2) arrays.

    >>> pairs, normals, depths = hitgrid.box_contacts([[0, 0], [1, 3]], [[4, 4], [5, 9]])
    >>> pairs.tolist(), normals.tolist(), depths.tolist()
    ([[0, 1]], [[0.0, 1.0]], [1.0])
    """
    return _spare.run(box, lambda detector: detector.box_contacts(mins, maxs))
