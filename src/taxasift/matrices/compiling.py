"""The one decorator for loops that numba compiles."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` that releases the GIL, and keeps the machine code if there is a folder to write to."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # neither the installation nor the home folder is writable
            return njit(nogil=True, **options)(function)

    return decorate
