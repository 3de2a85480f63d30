"""Numba compilation that keeps a kernel's signature visible to type checkers."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.float64]
type Bools = NDArray[np.bool_]


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, and keep the machine code on disk for later processes."""
    return cast(Callable[P, R], numba.njit(cache=True, error_model="numpy")(function))
