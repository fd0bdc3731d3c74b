"""Walls for circles and points in arrays."""

# Left as text, the annotations stay short in what `help` prints.
from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from . import _input, _native
from ._contacts import as_circles
from ._results import NearWalls, Vector, WallContacts


class Walls:
    """Lines with no thickness, solid from both sides, that are indexed once and move as a whole.

    Walls work in float64, and results have the dtype of the arrays.

    Args:
        lines: A (K, 2) array of points for each wall. To close a wall, end it with its first point.
        position: Where the origin of the lines' coordinates is.
        angle: The turn about that origin, in radians from +x toward +y.

    Attributes:
        position: As above. Changing it costs nothing.
        angle: As above. Changing it costs nothing.

    >>> corner = hitgrid.Walls([[[0, 5], [0, 0], [5, 0]]])
    >>> found = corner.contacts([[0.75, 0.5], [3, 3]], 1)
    >>> found.indices.tolist(), found.segments.tolist(), found.depths.tolist()
    ([0, 0], [0, 1], [0.25, 0.5])
    """

    __slots__ = ("_engine", "_lines", "angle", "position")

    def __init__(self, lines: Iterable[ArrayLike], *, position: Vector = (0.0, 0.0), angle: float = 0.0) -> None:
        if not isinstance(lines, Iterable):
            raise TypeError(f"lines: expected an array of points for each wall, not {type(lines).__name__}")
        self._lines = [_input.as_points(f"lines[{wall}]", line).copy() for wall, line in enumerate(lines)]
        self._engine = _native.WallEngine(self._lines, position, angle)
        self.position = position
        self.angle = angle

    def contacts(self, centers: ArrayLike, radii: ArrayLike) -> WallContacts:
        """The contacts of circles with the walls, in the order of the circles.

        A circle gets one contact for each distinct face that it touches: two in a corner, but one on a smooth or
        convex joint. `radii` is an (N,) array, or one radius for all.
        """
        circles = as_circles("centers", centers, "radii", radii)
        found = self._engine.contacts(_input.copy_columns(np.float64, *circles), self.position, self.angle)
        dtype = _input.result_dtype(*circles)
        return WallContacts(*found[:3], *(array.astype(dtype, copy=False) for array in found[3:]))

    def nearest(self, points: ArrayLike, max_distance: float) -> NearWalls:
        """The nearest point of the walls, for each of `points` that has one less than `max_distance` away."""
        array, reach = _input.as_points("points", points), _input.as_length("max_distance", max_distance)
        found = self._engine.nearest(_input.copy_columns(np.float64, array), reach, self.position, self.angle)
        dtype = _input.result_dtype(array)
        return NearWalls(*found[:3], *(array.astype(dtype, copy=False) for array in found[3:]))

    def __reduce__(self) -> tuple[Callable[[], Walls], tuple[()]]:
        return partial(Walls, self._lines, position=self.position, angle=self.angle), ()

    def __repr__(self) -> str:
        return f"<Walls of {len(self._lines)} lines>"
