"""The many forms of `box` and `periodic`, as the vectors of a cell."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _input, _native

Box: TypeAlias = ArrayLike | Sequence[Any] | None
Periodic: TypeAlias = bool | ArrayLike
# A vector for each axis, or None for an open one.
Cell: TypeAlias = list[list[float] | None]

_Reading = TypeVar("_Reading")


def as_cell(box: Box, periodic: Periodic, dimensions: int) -> Cell:
    """The cell of one system."""
    return _cell(_plain(box), _flags(_plain(periodic), dimensions))


def as_cells(box: Box, periodic: Periodic, dimensions: int, systems: int) -> list[Cell]:
    """The cell of each of many systems. Either argument is one for all of them, or has an entry for each."""
    flags = _for_each_system(
        "periodic",
        _plain(periodic),
        systems,
        lambda value, _: _flags(value, dimensions),
        f"give the shape ({systems}, {dimensions})",
    )
    return _for_each_system(
        "box",
        _plain(box),
        systems,
        lambda value, system: _cell(value, flags[system]),
        f"give a matrix for each system, of shape ({systems}, {dimensions}, {dimensions})",
    )


def check_form(box: Box, periodic: Periodic) -> None:
    """Accepts what is the cell of one system in 2D or in 3D."""
    as_cell(box, periodic, dimensions_of(box, periodic) or 2)


def dimensions_of(box: Box, periodic: Periodic) -> int | None:
    """The dimension that the cell of one system must have, if the arguments settle that."""
    lengths = [len(value) for value in (_plain(box), _plain(periodic)) if isinstance(value, list)]
    return None if not lengths else 2 if lengths[0] <= 2 else 3


def periods_of(cell: Cell) -> list[float | None] | None:
    """The period of each axis, if the cell is an upright box."""
    periods = [None if vector is None else abs(vector[axis]) for axis, vector in enumerate(cell)]
    each = zip(cell, periods, strict=True)
    is_upright = all(vector is None or (period and vector.count(0) == len(cell) - 1) for vector, period in each)
    return periods if is_upright else None


def _plain(value: object) -> object:
    """A sequence or an array, such as one of ASE's cells, as a list."""
    if value is None or type(value) in (list, bool, float, int):
        return value
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str | bytes) else value


def _flags(periodic: object, dimensions: int) -> list[bool]:
    flags: list[Any] = periodic if type(periodic) is list else [periodic] * dimensions
    if len(flags) != dimensions:
        raise ValueError(f"periodic: expected one flag, or {dimensions}, one for each axis, not {len(flags)}")
    for flag in flags:
        if not isinstance(flag, int | np.bool_ | np.integer) or flag not in (0, 1):
            raise TypeError(f"periodic: expected True or False, not {flag!r}")
    return flags


def _cell(box: object, flags: list[bool]) -> Cell:
    dimensions = len(flags)
    given: list[Any] = box if type(box) is list else [box] * dimensions
    vectors: Sequence[list[float] | None]
    if any(type(_plain(entry)) is list for entry in given):
        matrix = _input.as_array("box", given)
        if matrix.shape != (dimensions, dimensions):
            raise ValueError(f"box: expected a matrix of shape ({dimensions}, {dimensions}), not {matrix.shape}")
        vectors = matrix.tolist()
    elif (len(given), dimensions) == (6, 3):
        numbers = [_input.as_number("box", number) for number in given]
        lengths = [length if flag else 1.0 for length, flag in zip(numbers[:3], flags, strict=True)]
        vectors = _native.cell_from_lengths_and_angles(lengths, numbers[3:]) if any(flags) else [None] * 3
    elif len(given) == dimensions:
        vectors = [_upright_vector(period, axis, flags) for axis, period in enumerate(given)]
    else:
        more = ", or 3 lengths and 3 angles" if dimensions == 3 else ""
        raise ValueError(f"box: expected {dimensions} periods, one for each axis{more}, not {len(given)} numbers")
    cell = [vector if flag else None for vector, flag in zip(vectors, flags, strict=True)]
    for axis, vector in enumerate(cell):
        if vector is not None and not any(vector):
            raise ValueError(f"box: the cell is flat: the vector of axis {axis} is zero, but that axis is periodic")
    return cell


def _upright_vector(given: object, axis: int, flags: list[bool]) -> list[float] | None:
    period = None if given is None else _input.as_number("box", given)
    if period is None or not flags[axis]:
        return None
    if not 0 < period <= _input.MAX_COORDINATE:
        raise ValueError(f"box: a period must be above 0 and at most 1e9, or None for an open axis, not {period}")
    return [period if along == axis else 0.0 for along in range(len(flags))]


def _for_each_system(
    name: str, value: object, systems: int, read: Callable[[object, int], _Reading], advice: str
) -> list[_Reading]:
    """With as many systems as axes, some shapes can be read in both ways. That is refused where it matters."""
    if type(value) is not list or len(value) != systems:
        return [read(value, system) for system in range(systems)]
    shared = None
    with contextlib.suppress(TypeError, ValueError):
        shared = [read(value, system) for system in range(systems)]
    each = []
    for system, entry in enumerate(value):
        try:
            each.append(read(_plain(entry), system))
        except (TypeError, ValueError) as error:
            if shared is not None:
                return shared
            raise type(error)(str(error).replace(": ", f": system {system}: ", 1)) from None
    if shared is not None and shared != each:
        raise ValueError(f"{name}: it could be one for all {systems} systems, or have an entry for each; {advice}")
    return each
