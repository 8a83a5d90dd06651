"""How the stream's hot loops are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

# numba's cache misses a change in another file, so the cache is named after all of them.
SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
# Without numba's runtime, passing an array costs no reference count.
OPTIONS: Any = {"_nrt": False, "forceinline": True, "error_model": "numpy"}


def per_row(function: Callable[..., Any]) -> Any:
    """Compile and cache a function that makes no arrays. `.py_func` is the same, interpreted."""
    function.__qualname__ += f"_{SOURCES:x}"
    return njit(cache=True, nogil=True, **OPTIONS)(function)
