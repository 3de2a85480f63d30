"""From the tests' findings to scores and reasons."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.detection.red_flags.findings import (
    LEAST_EVIDENCE,
    Findings,
    Test,
    keep,
    one_of_each,
)
from corrnet_abm.detection.red_flags.limits import UNDER_A_LIMIT
from corrnet_abm.detection.red_flags.newcomers import NEW_PAYEE
from corrnet_abm.detection.red_flags.receipts import Receipts, stable_order
from corrnet_abm.detection.red_flags.round_sums import ROUND_SUMS
from corrnet_abm.detection.red_flags.splits import SPLIT
from corrnet_abm.detection.red_flags.twice import TWICE
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import Ledger

TESTS = {test.name: test for test in (TWICE, SPLIT, UNDER_A_LIMIT, NEW_PAYEE, ROUND_SUMS)}
# A test's evidence is measured against what this share of the payees reach, or against a floor.
TOP_SHARE, LEAST_YARDSTICK = 0.01, 6.0
FADING = 0.8  # Each further finding of one test and payee counts for this much of the last.
WORDED = 200  # the first agents of a ranking, who get a sentence


@dataclass(frozen=True, eq=False)
class Flags:
    """Every finding. `findings` puts some of them into words."""

    table: pd.DataFrame  # by finding, strongest first: agent, test, score, at_stake
    _paid: Receipts
    _members: Ints  # positions in `_paid`, finding after finding
    _starts: Ints

    def findings(self, rows: pd.DataFrame | None = None) -> pd.DataFrame:
        """Some `rows` of `table`, or all, with `why` and `payments`: positions in the ledger."""
        rows = self.table if rows is None else rows
        members = [self._members[self._starts[at] : self._starts[at + 1]] for at in rows.index]
        members = [each[np.argsort(self._paid.day[each], kind="stable")] for each in members]
        pairs = zip(rows["test"], members, strict=True)
        why = [TESTS[test].describe(self._paid, each) for test, each in pairs]
        payments = [self._paid.position[each].tolist() for each in members]
        return rows.assign(
            why=pd.Series(why, rows.index, str), payments=pd.Series(payments, rows.index, object)
        )

    def of(self, agent: Any) -> pd.DataFrame:
        return self.findings(self.table[self.table["agent"] == agent])


def red_flags(ledger: Ledger) -> pd.DataFrame:
    """By person: `score`, their strongest `test`, number of `findings`, `at_stake`, and `why`."""
    return analyse(ledger)[0]


def analyse(ledger: Ledger) -> tuple[pd.DataFrame, Flags]:
    """The table of `red_flags`, and the findings behind it."""
    if ledger.is_panel:
        raise InputError("The audit tests need single payments, and a panel has only their sums.")
    paid = Receipts.of(ledger)
    found = [_weighed(paid, test) for test in TESTS.values()]
    payee = [paid.payee[one_of_each(each.members, each.label)] for each in found]
    by_test = np.array(
        [
            np.bincount(who, each.evidence, len(ledger.agents))
            for who, each in zip(payee, found, strict=True)
        ],
        float,
    )
    flags = _flags(paid, found, np.concatenate(payee))
    columns = {
        "score": np.linalg.norm(by_test, axis=0).round(9),
        "test": pd.Index(["", *TESTS], str)[(by_test.argmax(axis=0) + 1) * by_test.any(axis=0)],
        "findings": np.bincount(np.concatenate(payee), minlength=len(ledger.agents)),
        "at_stake": _at_stake(paid, found).round(2),
    }
    table = pd.DataFrame(columns)[~ledger.is_institution].set_index(ledger.people)
    return table.assign(why=_why(table, flags)), flags


def _weighed(paid: Receipts, test: Test) -> Findings:
    """A test's clear findings, with their evidence on a scale that all tests share."""
    found = test.find(paid)
    is_clear = found.evidence >= LEAST_EVIDENCE
    members, label = keep(found.members, found.label, is_clear)
    payee, money = paid.payee[one_of_each(members, label)], found.money[is_clear]
    evidence = found.evidence[is_clear].round(9)
    order = np.lexsort((-money, -evidence, payee))
    evidence[order] *= FADING ** (
        np.arange(len(order)) - np.searchsorted(payee[order], payee[order])
    )
    totals = np.bincount(payee, evidence, len(paid.count))[paid.count > 0]
    yardstick = np.quantile(totals, 1 - TOP_SHARE, method="lower") if len(totals) else 0
    return Findings(members, label, test.weight * evidence / (yardstick + LEAST_YARDSTICK), money)


def _flags(paid: Receipts, found: list[Findings], payee: Ints) -> Flags:
    counts = [len(each.money) for each in found]
    offsets = np.cumsum([0, *counts])
    label = np.concatenate([each.label + at for each, at in zip(found, offsets, strict=False)])
    columns = {
        "agent": paid.ledger.agents[payee],
        "test": pd.Index(list(TESTS), str).repeat(counts),
        "score": np.concatenate([each.evidence for each in found]).round(9),
        "at_stake": np.concatenate([each.money for each in found]).round(2),
    }
    table = pd.DataFrame(columns).rename_axis("finding")
    members = np.concatenate([each.members for each in found])[stable_order(label)]
    starts = np.append(0, np.bincount(label).cumsum())
    return Flags(table.sort_values(["score", "at_stake"], ascending=False), paid, members, starts)


def _at_stake(paid: Receipts, found: list[Findings]) -> Floats:
    """By agent. A payment that is in several findings counts once."""
    share = np.zeros(len(paid.amount))
    for members, label, _, money in found:
        own = (money / np.bincount(label, paid.amount[members]))[label]
        share[members] = np.maximum(share[members], own)
    return np.bincount(paid.payee, share * paid.amount, len(paid.count)).astype(float)


def _why(table: pd.DataFrame, flags: Flags) -> pd.Series:
    """The strongest finding of the strongest test, for the first agents."""
    top = table["test"].reindex(table["score"].nlargest(WORDED).index)
    theirs = flags.table[flags.table["agent"].isin(top.index)]
    strongest = theirs[theirs["test"].to_numpy() == top.reindex(theirs["agent"]).to_numpy()]
    worded = flags.findings(strongest.drop_duplicates("agent"))
    return worded.set_index("agent")["why"].reindex(table.index, fill_value="")
