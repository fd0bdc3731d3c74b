"""The settings of a search, and its checked and copied arguments as the compiled module takes them."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _cell, _input
from ._cell import Box, Cell, Periodic

PAIR_LIMIT = 500_000_000


class Settings(NamedTuple):
    """As the caller gave them."""

    box: Box = None
    periodic: Periodic = True
    pair_limit: int = PAIR_LIMIT

    def checked_limit(self) -> int:
        """The pair limit, as a number that the compiled module can hold."""
        try:
            limit = operator.index(self.pair_limit)
        except TypeError:
            raise TypeError(f"pair_limit: expected an integer, not {type(self.pair_limit).__name__}") from None
        if limit < 0:
            raise ValueError(f"pair_limit: expected an integer from 0 up, not {limit}")
        return min(limit, 1 << 62)


class Request(NamedTuple):
    """The arguments of a point search.

    Attributes:
        sets: The queries, and the other set if there is one, with a row for each axis, in the dtype of the search.
        distance: The cutoff, unless there are sizes.
        sizes: A size for each query, and perhaps for each point of the other set.
        cells: One for each system.
    """

    sets: list[NDArray[Any]]
    distance: float
    sizes: list[NDArray[Any]]
    cells: list[Cell]
    gives_float32: bool
    pair_limit: int


class Configured:
    """A search whose box may change from call to call."""

    __slots__ = ("_settings",)

    def __init__(self, settings: Settings) -> None:
        _cell.check_form(settings.box, settings.periodic)
        settings.checked_limit()
        self._settings = settings

    @property
    def box(self) -> Box:
        """The box, as it was given."""
        return self._settings.box

    @box.setter
    def box(self, box: Box) -> None:
        # The next search checks the two together, so that they can be changed in either order.
        _cell.check_form(box, False)
        self._settings = self._settings._replace(box=box)

    @property
    def periodic(self) -> Periodic:
        """Which axes of the box repeat, as it was given."""
        return self._settings.periodic

    @periodic.setter
    def periodic(self, periodic: Periodic) -> None:
        _cell.check_form(None, periodic)
        self._settings = self._settings._replace(periodic=periodic)

    def _describe(self, **more: object) -> str:
        box, periodic, pair_limit = self._settings
        shown = {"box": box, **({} if periodic is True else {"periodic": periodic}), **more, "pair_limit": pair_limit}
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in shown.items())})"


def as_sets(settings: Settings, **sets: ArrayLike | None) -> list[NDArray[Any]]:
    """The sets, by the names of their arguments, as arrays of one width. Any but the first may be None."""
    given: dict[str, NDArray[Any]] = {}
    for name, value in sets.items():
        if value is not None or not given:
            given[name] = _input.as_array(name, cast(ArrayLike, value))
    # An empty list has no width, so it takes that of another set, or of the box.
    for name, array in given.items():
        if array.shape != (0,):
            width = _input.as_points(name, array, (2, 3)).shape[1]
            break
    else:
        width = _cell.dimensions_of(settings.box, settings.periodic) or 2
    return [_input.as_points(name, array, (width,)) for name, array in given.items()]


def as_reach(distance: ArrayLike, count: int) -> float | list[NDArray[Any]]:
    """One cutoff, or an array with one for each of `count` points."""
    if type(distance) is float or not (isinstance(distance, list | tuple) or np.ndim(distance) > 0):
        return _input.as_length("distance", distance)
    return [_input.as_column("distance", distance, count)]


def as_bound(max_distance: float) -> float | None:
    """The distance within which to seek the nearest, or None if there is no bound."""
    is_bounded = _input.as_number("max_distance", max_distance) != math.inf
    return _input.as_length("max_distance", max_distance) if is_bounded else None


def make(
    settings: Settings,
    sets: Sequence[NDArray[Any]],
    reach: float | list[NDArray[Any]],
    cells: list[Cell] | None = None,
) -> Request:
    """A request in the narrowest dtype that rounds nothing."""
    if cells is None:
        cells = [_cell.as_cell(settings.box, settings.periodic, sets[0].shape[1])]
    distance, sizes = (0.0, reach) if isinstance(reach, list) else (reach, [])
    dtype = exact = _input.result_dtype(*sets, *sizes)
    if dtype is np.float32:
        # The cells of many systems are always applied in float64.
        lengths = [along for cell in cells[:1] for vector in cell for along in vector or ()]
        exact = _input.search_dtype(dtype, distance, *lengths, *(float(size) for size in sizes if size.ndim == 0))
    return Request(
        [_input.copy_columns(exact, points) for points in sets],
        distance,
        [_input.copy_column(exact, size, len(points)) for size, points in zip(sizes, sets, strict=False)],
        cells,
        dtype is np.float32,
        settings.checked_limit(),
    )
