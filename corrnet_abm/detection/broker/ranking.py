"""Broker as a detector: its scores, with their reasons."""

import pandas as pd

from corrnet_abm.detection.broker.reasons import Schemes, describe
from corrnet_abm.detection.broker.scores import weigh
from corrnet_abm.ledger.ledger import Ledger


def broker(ledger: Ledger) -> pd.DataFrame:
    """By person: `score`, whether they are a `lead`, their number of `groups`, and `why`."""
    return analyse(ledger)[0]


def broker_groups(ledger: Ledger) -> pd.DataFrame:
    """A row per clear membership of a group: agent, group, first, last, members."""
    return analyse(ledger)[1].memberships


def analyse(ledger: Ledger) -> tuple[pd.DataFrame, Schemes]:
    """The table of `broker`, and the schemes behind it."""
    weighing = weigh(ledger)
    table = pd.DataFrame({"score": weighing.score, "lead": weighing.lead}, ledger.people)
    schemes = Schemes.of(ledger, weighing)
    return table.join(describe(schemes, table["lead"])), schemes
