"""Groups: sets of ties that share people and were in a spell over the same periods."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from corrnet_abm.compiled import Ints
from corrnet_abm.detection.broker.timing.ties import CONTACTS, END, START, TIE, Ties

# The evidence that it takes to add a person to a group, in nats.
MEMBERSHIP_COST = 3.0
SPELLS = 0  # A table of groups has the columns of a table of spells, but counts them in the first.


class Memberships(NamedTuple):
    """Who is in which group, by person and then group."""

    person: Ints  # by membership
    group: Ints  # by membership
    load: Ints  # by membership: the person's number of spells in the group
    of_end: Ints  # by end of a spell that is a person: its membership
    spell_of_end: Ints


@dataclass(frozen=True)
class Groups:
    ties: Ties
    spells: Ints  # in order of tie
    group: Ints  # by spell, numbered from 0 without gaps

    @classmethod
    def labelled(cls, ties: Ties, spells: Ints, labels: Ints) -> Self:
        return cls(ties, spells, np.unique(labels, return_inverse=True)[1])

    @cached_property
    def table(self) -> Ints:
        """By group: SPELLS, START, END and CONTACTS."""
        table = np.zeros((self.group.max(initial=-1) + 1, 4), np.int64)
        table[:, START] = self.ties.horizon
        np.add.at(table[:, SPELLS], self.group, 1)
        np.minimum.at(table[:, START], self.group, self.spells[:, START])
        np.maximum.at(table[:, END], self.group, self.spells[:, END])
        np.add.at(table[:, CONTACTS], self.group, self.spells[:, CONTACTS])
        return table

    @property
    def lengths(self) -> Ints:
        """By group: the number of periods in its window."""
        return self.table[:, END] - self.table[:, START] + 1

    @property
    def sizes(self) -> Ints:
        """By group: its number of people."""
        return np.bincount(self.memberships.group, minlength=len(self.table))

    @cached_property
    def memberships(self) -> Memberships:
        ends = self.ties.ends[self.spells[:, TIE]]
        spell, side = np.nonzero(ends >= 0)
        keys, membership, load = np.unique(
            ends[spell, side] << 32 | self.group[spell], return_inverse=True, return_counts=True
        )
        return Memberships(keys >> 32, keys & 0xFFFFFFFF, load, membership, spell)
