"""The habit of paying round sums, which lawful payers and scandals share."""

from corrnet_abm.compiled import kernel

CENT, WHOLE, HUNDRED = 1, 100, 10_000
HUNDREDS_SHARE = 0.25  # of those who round, where their sums are large enough


@kernel
def rounding_unit(habit: float, whole_share: float, usual_cents: float) -> int:
    """What a payer rounds to, in cents. `habit` is their draw from [0, 1)."""
    to_hundreds = (habit < whole_share * HUNDREDS_SHARE) & (usual_cents >= 5 * HUNDRED)
    return CENT + (habit < whole_share) * (WHOLE - CENT) + to_hundreds * (HUNDRED - WHOLE)


@kernel
def rounded(cents: float, unit: int) -> int:
    """The nearest whole number of units, and at least one."""
    return max(int(cents / unit + 0.5), 1) * unit
