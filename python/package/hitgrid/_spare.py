"""Reusing a search's memory between calls of the plain functions."""

from collections import deque
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from ._request import Settings

# A search that holds more points and pairs than this is dropped with its memory.
_MOST_ROWS_KEPT = 2_500_000


class _Search(Protocol):
    _settings: Settings

    def _rows(self) -> int: ...


_S = TypeVar("_S", bound=_Search)
_Result = TypeVar("_Result")


class Spare(Generic[_S]):
    """Keeps one idle search, since page faults on fresh memory can cost as much as the search itself.

    A search is taken out while it runs, so calls from several threads never wait for each other.
    """

    def __init__(self, make: Callable[[], _S]) -> None:
        self._make = make
        self._idle: deque[_S] = deque(maxlen=1)

    def run(self, settings: Settings, call: Callable[[_S], _Result]) -> _Result:
        try:
            search = self._idle.pop()
        except IndexError:
            search = self._make()
        search._settings = settings
        result = call(search)
        if search._rows() <= _MOST_ROWS_KEPT:
            self._idle.append(search)
        return result
