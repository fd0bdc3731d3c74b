"""Checks on the caller's arrays, and private copies of them in the layout that the engine reads.

The engine only ever sees the copies, so another thread may change the originals during a search.
"""

import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

MAX_ROWS = 1 << 28
MAX_COORDINATE = 1e9


def as_array(name: str, value: ArrayLike, kinds: str = "fiu") -> NDArray[Any]:
    """The value as an array whose dtype is of one of these kinds. An array is not copied."""
    if type(value) is not np.ndarray and np.ma.is_masked(value):
        row = np.argwhere(np.atleast_1d(np.ma.asarray(value).mask))[0, 0]
        raise ValueError(f"{name}: row {row}: a value is masked")
    try:
        array = np.asarray(value)
        if array.dtype == object:
            array = np.asarray(array.tolist())
    except ValueError as error:
        raise ValueError(f"{name}: {_describe_ragged(value)}") from error
    if array.dtype.kind not in kinds and array.size > 0:
        expected = "real numbers" if "f" in kinds else "integers"
        raise TypeError(f"{name}: {_describe_non_numbers(value, array, expected)}")
    if array.ndim > 0 and len(array) > MAX_ROWS:
        raise ValueError(f"{name}: {len(array)} rows are more than the limit of {MAX_ROWS}")
    return array


def _describe_ragged(value: object) -> str:
    if isinstance(value, Sequence):
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in value]
        for row, length in enumerate(lengths):
            if length != lengths[0]:
                return f"row {row}: its length is {length}, where that of row 0 is {lengths[0]}"
    return "the rows differ in shape"


def _describe_non_numbers(value: object, array: NDArray[Any], expected: str) -> str:
    if array.ndim == 0:
        return f"expected an array of {expected}, not {type(value).__name__}"
    if array.dtype.kind in "OU":
        for index, item in np.ndenumerate(np.asarray(value, dtype=object)):
            if not isinstance(item, numbers.Real):
                return f"row {index[0]}: expected {expected}, not {type(item).__name__}"
    return f"expected {expected}, not values of dtype {array.dtype}"


def as_points(name: str, value: ArrayLike, widths: tuple[int, ...] = (2,)) -> NDArray[Any]:
    """The value as an array with a row for each point. An empty list has the first of the widths."""
    array = as_array(name, value)
    if array.shape == (0,):
        return np.empty((0, widths[0]))
    if array.ndim != 2 or array.shape[1] not in widths:
        shapes = " or ".join(f"(N, {width})" for width in widths)
        raise ValueError(f"{name}: expected the shape {shapes}, not {array.shape}")
    return array


def as_column(name: str, value: ArrayLike, count: int) -> NDArray[Any]:
    """One number for each of `count` rows. A single number serves them all."""
    array = as_array(name, value)
    if array.shape not in ((), (count,)):
        raise ValueError(f"{name}: expected one number or the shape ({count},), not {array.shape}")
    return array


def as_number(name: str, value: object) -> float:
    """The value as a float, if it is a real number."""
    if type(value) is float:
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name}: expected a real number, not {type(value).__name__}")
    try:
        return float(value)
    except OverflowError as error:
        raise ValueError(f"{name}: the number is too large") from error


def as_length(name: str, value: object) -> float:
    """The value as a float from zero up to the coordinate limit."""
    length = as_number(name, value)
    if not 0 <= length <= MAX_COORDINATE:
        raise ValueError(f"{name}: expected a number from 0 to 1e9, not {length}")
    return length


def result_dtype(*arrays: NDArray[Any]) -> type[np.floating[Any]]:
    """float32 if that is the dtype of all the arrays, and otherwise float64. Single numbers play no part."""
    for array in arrays:
        if array.ndim > 0 and array.dtype.type is not np.float32:
            return np.float64
    return np.float32


def search_dtype(dtype: type[np.floating[Any]], *lengths: float | None) -> type[np.floating[Any]]:
    """`dtype`, or float64 if `dtype` would round one of the lengths and so change which pairs are found."""
    # Lengths beyond the limit are refused later, and would overflow here.
    finite = (length for length in lengths if length is not None and math.fabs(length) <= MAX_COORDINATE)
    return dtype if all(float(dtype(length)) == length for length in finite) else np.float64


def copy_columns(dtype: DTypeLike, points: NDArray[Any], *more: NDArray[Any]) -> NDArray[Any]:
    """A new array with a contiguous row for each axis of the points, and for each column of the others."""
    if not more and points.dtype == dtype:
        return np.array(points.T, order="C")
    parts = [part.T if part.ndim == 2 else part.reshape(1, -1) for part in (points, *more)]
    columns = np.empty((sum(len(part) for part in parts), len(points)), dtype)
    start = 0
    # What overflows becomes infinite, and the engine then names its row.
    with np.errstate(over="ignore", invalid="ignore"):
        for part in parts:
            columns[start : start + len(part)] = part
            start += len(part)
    return columns


def copy_column(dtype: DTypeLike, column: NDArray[Any], count: int) -> NDArray[Any]:
    """A new array of `count` numbers, from that many or from one."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(np.broadcast_to(column, count), dtype)


# The compiled module calls the rest.


def copy_vectors(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """An (N, 2) array, as a row of x and a row of y."""
    return copy_columns(np.float64, as_points(name, value))


def copy_numbers(name: str, value: ArrayLike, count: int) -> NDArray[np.float64]:
    """One number for each of `count` rows."""
    return copy_column(np.float64, as_column(name, value, count), count)


def copy_handles(name: str, value: ArrayLike) -> NDArray[np.int64]:
    """A flat array of handles."""
    array = as_array(name, list(value) if isinstance(value, set | frozenset) else value, "iu")
    if array.ndim != 1:
        raise ValueError(f"{name}: expected the shape (N,), not {array.shape}")
    return np.array(array, np.int64)


def copy_grid(name: str, value: ArrayLike) -> NDArray[np.uint32]:
    """An array of tile ids or of pixels, indexed by row and then by column."""
    array = as_array(name, value, "iub")
    if array.ndim != 2:
        raise ValueError(f"{name}: expected the shape (rows, columns), not {array.shape}")
    if array.size > MAX_ROWS:
        raise ValueError(f"{name}: {array.size} cells are more than the limit of {MAX_ROWS}")
    grid = np.array(array, np.uint32, order="C")
    for row, column in np.argwhere(grid != array)[:1]:
        raise ValueError(f"{name}: row {row}: expected integers from 0 to 2**32 - 1, not {array[row, column]}")
    return grid
