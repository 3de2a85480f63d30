"""Random draws keyed by seed, process and position.

A draw depends on its key alone, never on how many draws came before it. So an intervention in one
scandal leaves every other draw as it was, and unflagged payments can be drawn again on demand.
"""

import secrets
from enum import IntEnum, auto
from numbers import Integral
from statistics import NormalDist
from zlib import crc32

import numpy as np

from corrnet_abm.compiled import kernel
from corrnet_abm.errors import InputError

type Seed = int | np.integer | np.random.Generator | np.random.SeedSequence | None

# The normal law as a table to interpolate in, which is far quicker than computing it.
QUANTILES = np.array([NormalDist().inv_cdf((step + 0.1) / 1024.2) for step in range(1025)])


class Process(IntEnum):
    """The independent sources of chance. Renumbering them changes every seeded result."""

    SIZES = auto()
    RETURNS = auto()
    RECRUITS = auto()
    SCANDAL = auto()
    FACTORS = auto()
    HABITS = auto()
    EVERYDAY = auto()
    MONITOR = auto()
    INVESTIGATION = auto()
    REPLACEMENT = auto()
    REPLICATE = auto()
    DATES = auto()
    PROJECTS = auto()
    STAND_INS = auto()
    PEOPLE = auto()


def as_seed(rng: Seed) -> int:
    """The whole number that stands for `rng`. None draws a fresh one."""
    if rng is None:
        return secrets.randbits(32)
    if isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**48))
    if not isinstance(rng, Integral) or not 0 <= int(rng) < 2**63:
        raise InputError(f"The seed must be a whole number from 0 to 2^63 - 1, not {rng!r}.")
    return int(rng)


@kernel
def subkey(key: int, position: int) -> int:
    """The key at `position` under `key`: that output of a SplitMix64 generator, as 63 bits."""
    bits = np.uint64(key) + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1)))


@kernel
def uniform(key: int, position: int) -> float:
    """The draw from [0, 1) at `position` under `key`."""
    return (subkey(key, position) >> 10) * 2.0**-53


@kernel
def normal(key: int, position: int) -> float:
    """The standard normal draw at `position` under `key`. It stays within 3.7 of zero."""
    place = uniform(key, position) * (len(QUANTILES) - 1)
    step = int(place)
    return float(QUANTILES[step] + (place - step) * (QUANTILES[step + 1] - QUANTILES[step]))


@kernel
def whole(key: int, position: int, count: int) -> int:
    """The draw from 0, 1, ..., `count` - 1 at `position` under `key`."""
    return int(uniform(key, position) * count)


def process_key(seed: int, process: Process) -> int:
    return subkey(seed, int(process))


def keyed_draw(seed: int, *about: int | str) -> float:
    """The draw from [0, 1) that belongs to these numbers and words, for people's own decisions."""
    key = process_key(seed, Process.PEOPLE)
    for part in about:
        if not isinstance(part, str | int | np.integer):
            raise InputError(
                f"A draw is about whole numbers and words, not a {type(part).__name__}."
            )
        key = subkey(key, crc32(part.encode()) if isinstance(part, str) else int(part))
    return uniform(key, 0)


def generator(seed: int, process: Process, position: int = 0) -> np.random.Generator:
    """A NumPy generator of its own for one scandal, period or other position in a process."""
    return np.random.default_rng(subkey(process_key(seed, process), position))
