"""The usual audit tests, each judged against what is usual in the ledger and for the payee.

`payments` prepares the payments. `twice`, `splits`, `limits`, `round_sums` and `newcomers` each
hold one test, built on `detection.rules`. `ranking` weighs their findings against each other.
"""

from corrnet_abm.detection.red_flags.ranking import TESTS, Flags, analyse, red_flags

__all__ = ["TESTS", "Flags", "analyse", "red_flags"]
