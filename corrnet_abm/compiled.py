"""Numba compilation that keeps a kernel's signature visible to type checkers."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast
from zlib import crc32

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.float64]
type Bools = NDArray[np.bool_]


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, and keep the machine code on disk for later processes.

    Other threads go on while it runs.
    """
    return _compile(function)


def inner_kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A part of other kernels, which Python would run uncompiled. It may make no arrays of its own.

    That spares Numba from counting references to its arguments, which can double a loop's time.
    Numba documents the option for this, `_nrt`, with `register_jitable`.
    """
    compile_into_callers = register_jitable(error_model="numpy", _nrt=False, forceinline=True)
    return cast(Callable[P, R], compile_into_callers(function))


def unordered_kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that may add up numbers in any order. It is faster, and rounding may differ."""
    return _compile(function, fastmath={"reassoc", "contract"})


def _compile[**P, R](function: Callable[P, R], **options: Any) -> Callable[P, R]:
    # Numba notices edits to a kernel's own file only. It names the cache after the function, so
    # this name makes it notice edits to the kernels and constants that the file imports too.
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename))
    options |= {"error_model": "numpy", "nogil": True}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # There is no folder to write to, so each process compiles for itself.
        compiled = numba.njit(**options)(function)
    return cast(Callable[P, R], compiled)


@cache
def _digest(path: Path) -> str:
    """Changes with a source file, and with every file of this package that it imports."""
    source = path.read_text(encoding="utf-8")
    modules = re.findall(r"^from corrnet_abm\.([\w.]+) import", source, re.MULTILINE)
    files = [Path(__file__).parent / f"{module.replace('.', '/')}.py" for module in modules]
    imported = "".join(_digest(file) for file in files if file.is_file())
    return f"{crc32((source + imported).encode()):08x}"
