"""What a test is, and what it finds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.detection.red_flags.receipts import Receipts

LEAST_EVIDENCE = 1.0


class Findings(NamedTuple):
    """Sets of payments to one payee each. Those below `LEAST_EVIDENCE` are passed over."""

    members: Ints  # positions in `Payments`
    label: Ints  # by member: its finding, from 0
    evidence: Floats  # by finding: roughly the log of how unusual it is
    money: Floats  # by finding: the sum at stake


class Test(NamedTuple):
    name: str
    meaning: str
    find: Callable[[Receipts], Findings]
    describe: Callable[[Receipts, Ints], str]  # a sentence on the members of one finding
    weight: float = 1.0


def keep(members: Ints, label: Ints, is_kept: Bools) -> tuple[Ints, Ints]:
    """The members of the sets that are kept, and their labels counted from 0 again."""
    stays = is_kept[label]
    return members[stays], (np.cumsum(is_kept) - 1)[label[stays]]


def one_of_each(members: Ints, label: Ints) -> Ints:
    """By label: any one of its members."""
    chosen = np.empty(label.max(initial=-1) + 1, np.int64)
    chosen[label] = members
    return chosen
