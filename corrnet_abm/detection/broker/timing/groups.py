"""Groups: sets of ties that share people and were in a spell over the same periods."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from corrnet_abm.compiled import Ints
from corrnet_abm.detection.broker.timing.ties import Spells, Ties

# The evidence that it takes to add a person to a group, in nats.
MEMBERSHIP_COST = 3.0


class Totals(NamedTuple):
    """By group."""

    spells: Ints  # how many it has
    start: Ints  # the first period of its window
    end: Ints
    contacts: Ints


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
    spells: Spells
    group: Ints  # by spell, numbered from 0 without gaps

    @classmethod
    def labelled(cls, ties: Ties, spells: Spells, labels: Ints) -> Self:
        return cls(ties, spells, np.unique(labels, return_inverse=True)[1])

    @cached_property
    def table(self) -> Totals:
        counts = np.bincount(self.group)
        start, end = np.full_like(counts, self.ties.horizon), np.zeros_like(counts)
        np.minimum.at(start, self.group, self.spells.start)
        np.maximum.at(end, self.group, self.spells.end)
        contacts = np.bincount(self.group, self.spells.contacts).astype(np.int64)
        return Totals(counts, start, end, contacts)

    @cached_property
    def routine(self) -> Ints:
        """By tie: its contacts that are in no spell."""
        in_spells = np.bincount(self.spells.tie, self.spells.contacts, len(self.ties.ends))
        return np.diff(self.ties.starts) - in_spells.astype(np.int64)

    @property
    def lengths(self) -> Ints:
        """By group: the number of periods in its window."""
        return self.table.end - self.table.start + 1

    @property
    def sizes(self) -> Ints:
        """By group: its number of people."""
        return np.bincount(self.memberships.group, minlength=len(self.table.start))

    @cached_property
    def memberships(self) -> Memberships:
        ends = self.ties.ends[self.spells.tie]
        spell, side = np.nonzero(ends >= 0)
        keys, membership, load = np.unique(
            ends[spell, side] << 32 | self.group[spell], return_inverse=True, return_counts=True
        )
        return Memberships(keys >> 32, keys & 0xFFFFFFFF, load, membership, spell)
