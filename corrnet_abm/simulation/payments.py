"""Payments as arrays, and the draws that are made for each of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.errors import InputError
from corrnet_abm.randomness import subkey, uniform

# The rows of a table of payments. SCHEME is a scandal's number, a lawful project's number negated,
# or 0. DAY counts from 1970, and is filled in when the payment is booked.
PAYER, PAYEE, CENTS, SCHEME, DAY = range(5)


@dataclass(frozen=True, eq=False, slots=True)
class Payments:
    """Some payments. Each property has one value for each of them."""

    table: Ints

    @classmethod
    def of(cls, payer: ArrayLike, payee: ArrayLike, cents: ArrayLike) -> Self:
        """Lawful payments, from ids and whole cents. A single value stands for all of them."""
        try:
            given = np.array(np.broadcast_arrays(payer, payee, cents, 0, 0), float).reshape(5, -1)
        except ValueError:
            raise InputError("Payments need as many payers as payees and sums.") from None
        if (given % 1 != 0).any() or (given[CENTS] <= 0).any():
            raise InputError("Payments need whole ids, and sums in whole cents above zero.")
        return cls(given.astype(np.int64))

    @classmethod
    def together(cls, parts: Iterable["Payments"]) -> Self:
        return cls(np.concatenate([NO_PAYMENTS.table, *(part.table for part in parts)], axis=1))

    def __len__(self) -> int:
        return int(self.table.shape[1])

    def where(self, chosen: Bools) -> "Payments":
        return Payments(self.table.compress(chosen, axis=1))

    @property
    def payer(self) -> Ints:
        return np.asarray(self.table[PAYER])

    @property
    def payee(self) -> Ints:
        return np.asarray(self.table[PAYEE])

    @property
    def cents(self) -> Ints:
        return np.asarray(self.table[CENTS])

    @property
    def date(self) -> NDArray[np.datetime64]:
        return np.asarray(self.table[DAY].view("datetime64[D]"))

    @property
    def illicit(self) -> Bools:
        """The truth, which a lifelike monitor does not look at."""
        return np.asarray(self.table[SCHEME] > 0)


NO_PAYMENTS = Payments(np.empty((5, 0), np.int64))


@kernel
def luck_of(table: Ints, key: int) -> Floats:
    """A draw from [0, 1) for each of a period's payments, which no other scheme can disturb."""
    luck, repeat = np.empty(table.shape[1]), 0
    for at in range(len(luck)):
        if table[SCHEME, at] == 0:
            luck[at] = uniform(key, at)
            continue
        payer, payee = table[PAYER, at], table[PAYEE, at]
        is_repeat = at > 0 and payer == table[PAYER, at - 1] and payee == table[PAYEE, at - 1]
        repeat = repeat + 1 if is_repeat else 0
        luck[at] = uniform(subkey(subkey(key, -payer - 1), payee), repeat)
    return luck
