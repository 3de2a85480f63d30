"""Round sums, where the ledger's other payments of that size are not round."""

import numpy as np

from corrnet_abm.compiled import Ints
from corrnet_abm.detection import rules
from corrnet_abm.detection.red_flags.findings import Findings, Test, keep
from corrnet_abm.detection.red_flags.receipts import Receipts

FEWEST_SUMS, MOST_SUMS = 3, 12  # different ones. Those past the most add no evidence


def find(paid: Receipts) -> Findings:
    """Each different sum counts once, so that a round rent is no more than one round sum."""
    is_round, once = rules.is_round(paid.amount), paid.opens_price
    digits = np.log10(paid.amount[once]).clip(0).astype(int)
    usual = (np.bincount(digits, is_round[once]) + 0.2) / (np.bincount(digits) + 10)
    agents = len(paid.count)
    sums = np.bincount(paid.payee[once], is_round[once], agents)
    expected = np.bincount(paid.payee[once], usual[digits], agents)
    is_kept = (sums >= FEWEST_SUMS) & (2 * sums > paid.prices)
    members, label = keep(np.flatnonzero(is_round), paid.payee[is_round], is_kept)
    excess = np.log(sums[is_kept] / expected[is_kept]) - 1
    evidence = np.minimum(sums[is_kept], MOST_SUMS) * excess
    return Findings(
        members, label, evidence, np.bincount(label, paid.amount[members]).astype(float)
    )


def describe(paid: Receipts, members: Ints) -> str:
    amount = paid.amount[members]
    return (
        f"{len(amount):,} of its {paid.count[paid.payee[members[0]]]:,} payments were round sums "
        f"({amount.min():,.0f} to {amount.max():,.0f}), {paid.when(members)}."
    )


ROUND_SUMS = Test(
    "round sums",
    f"Most of the payee's different sums are multiples of {rules.ROUND_SUM}, unlike others of "
    "their size. At stake is their sum.",
    find,
    describe,
    weight=0.5,  # Grants and fees are often round.
)
