"""Reusing a search's memory between calls of the plain functions."""

from collections import deque
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from ._input import Periods

# A search that has handled more rows than this, in its input and its result together, is dropped with its memory.
_MOST_ROWS_KEPT = 2_500_000


class _Engine(Protocol):
    @property
    def rows(self) -> int: ...


class _Search(Protocol):
    box: Periods

    @property
    def _engine(self) -> _Engine: ...


_S = TypeVar("_S", bound=_Search)
_Result = TypeVar("_Result")


class Spare(Generic[_S]):
    """Keeps one idle search, since page faults on fresh memory can cost as much as the search itself.

    A search is taken out while it runs, so calls from several threads never wait for each other.
    """

    def __init__(self, make: Callable[[], _S]) -> None:
        self._make = make
        self._idle: deque[_S] = deque(maxlen=1)

    def run(self, box: Periods, call: Callable[[_S], _Result]) -> _Result:
        try:
            search = self._idle.pop()
        except IndexError:
            search = self._make()
        search.box = box
        result = call(search)
        if search._engine.rows <= _MOST_ROWS_KEPT:
            self._idle.append(search)
        return result
