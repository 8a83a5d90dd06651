"""How the stream's hot loops are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

# numba's cache misses a change in another file, so the cache is named after all of them.
SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compile and cache a function. Its `.py_func` is the same source, interpreted."""
    function.__qualname__ += f"_{SOURCES:x}"
    return njit(cache=True, nogil=True, error_model="numpy", **options)(function)


def per_row(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that makes no arrays, and so needs no costly reference counts."""
    return compiled(function, _nrt=False, forceinline=True, **options)
