"""The decorator that compiles a game's functions with Numba."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba


def jit[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on the first call, and keep the machine code on disk.

    Numba notices a change to the function's own file only, so after an edit to a constant or a
    callee it would run the old rules. Naming the cache after the whole folder prevents that.
    """
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
    try:
        # Inlining makes a small function free, so that rules can be written as many of them.
        options = numba.njit(
            cache=True, error_model="numpy", forceinline=True, no_cfunc_wrapper=True
        )
        return cast(Function, options(function))
    finally:
        numba.config.CACHE_DIR = previous


@functools.cache
def _cache_folder(source: Path) -> str:
    files = [*sorted(source.glob("*.py")), Path(__file__), Path(__file__).with_name("rng.py")]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
    return str(source / "__pycache__" / f"jit-{digest.hexdigest()[:16]}")
