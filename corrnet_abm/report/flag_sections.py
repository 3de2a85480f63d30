"""The findings of the audit tests, as sections of a page."""

import pandas as pd

from corrnet_abm.detection.red_flags import TESTS, Flags
from corrnet_abm.detection.red_flags.twice import TWICE
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.ledger.statements import statement
from corrnet_abm.report.columns import terms
from corrnet_abm.report.findings import payment_table, with_money
from corrnet_abm.report.page import Section

LARGEST = 10


def flag_sections(flags: Flags, ledger: Ledger) -> list[Section]:
    """What each test found, and the largest sums paid twice, whatever their payees' ranks."""
    totals = flags.table.groupby("test").agg(
        findings=("test", "size"), at_stake=("at_stake", "sum")
    )
    table = with_money(totals.reindex(list(TESTS), fill_value=0).reset_index())
    sections = [Section("What each test found", table=table, terms=terms(table[["test"]]))]
    doubles = flags.table[flags.table["test"] == TWICE.name]
    if len(doubles):
        largest = flags.findings(doubles.nlargest(LARGEST, "at_stake"))
        rows = statement(ledger, [at for payments in largest["payments"] for at in payments])
        text, table = payment_table(
            pd.concat([rows[rows.index.isin(each)] for each in largest["payments"]])
        )
        ends = largest["payments"].map(len).cumsum() - 1
        why = largest["why"].set_axis(table.index[ends]).reindex(table.index, fill_value="")
        table.insert(len(table.columns), "why", why, allow_duplicates=True)
        sections.append(
            Section("The largest sums paid twice", text, table=table, terms=terms(table))
        )
    return sections
