"""All that a ledger and its detections say about one agent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Ints
from corrnet_abm.detection.audits import Audit, audit
from corrnet_abm.detection.detectors import Detection, require_ledger
from corrnet_abm.errors import InputError, counted, listed
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.ledger.names import find_names
from corrnet_abm.ledger.statements import statement
from corrnet_abm.result import Result

MOST_COMPARED = 20_000  # names, in the search for one like a name that is unknown


@dataclass(frozen=True, eq=False)
class CaseFile(Result):
    audit: Audit
    agent: Any
    reasons: pd.DataFrame  # method, rank, test, at_stake, why
    positions: Ints  # of the agent's payments in the ledger
    flags: pd.Series  # by position of a payment that trips any test: those tests

    def __repr__(self) -> str:
        return "\n".join([self.verdict(), *self.reasons["why"]])

    def verdict(self) -> str:
        sides = self._sides()
        received, paid = sides["received"].sum(), sides["paid"].sum()
        moved = f"received {received:,.2f}" + f" and paid {paid:,.2f}" * bool(paid)
        ranks = self.reasons.dropna(subset="rank").drop_duplicates("method")
        places = " and ".join(f"{row.rank:,} by {row.method}" for row in ranks.itertuples())
        ending = f"Its rank is {places}." if places else "No method ranks it."
        return f"{self.agent} {moved} in {counted(len(sides), 'payment')}. {ending}"

    def payments(self, most: int | None = None) -> pd.DataFrame:
        """In order of date, with the tests that each trips, and its place in the user's file.

        With `most`, those that trip a test are chosen first, and then the largest.
        """
        ledger, some = self.audit.ledger, self.positions
        strongest = self.flags.index.to_numpy(int)
        largest = some[np.argsort(-np.abs(ledger.amount[some]), kind="stable")]
        table = statement(ledger, pd.unique(np.append(strongest, largest))[:most], flags=self.flags)
        return table.drop(columns="agent") if ledger.payer is None else table

    def timeline(self) -> pd.DataFrame:
        """For each period with a payment: their number, and the money received and paid."""
        table = _totals(self._sides(), "period")
        return table.assign(period=self.audit.ledger.periods[table["period"]])

    def counterparties(self) -> pd.DataFrame:
        """As `timeline`, for each counterparty, largest first. A one-sided list names none."""
        table = _totals(self._sides().query("counterparty >= 0"), "counterparty")
        table["counterparty"] = self.audit.ledger.agents[table["counterparty"]]
        size = table["received"].abs() + table["paid"].abs()
        return table.iloc[np.argsort(-size, kind="stable")].reset_index(drop=True)

    def _sides(self) -> pd.DataFrame:
        ledger, at = self.audit.ledger, self.positions
        own, amount, payee = ledger.agents.get_loc(self.agent), ledger.amount[at], ledger.payee[at]
        payer = np.full(len(at), -1) if ledger.payer is None else ledger.payer[at]
        return pd.DataFrame(
            {
                "period": ledger.period[at],
                "counterparty": np.where(payee == own, payer, payee),
                "received": np.where(payee == own, amount, 0),
                "paid": np.where(payer == own, amount, 0),
            }
        )


def explain(source: Ledger | Audit | Detection, agent: Any) -> CaseFile:
    """An agent's case file. A ledger is audited first, so for several agents give its audit.

    Case and spacing in the name do not matter.
    """
    if isinstance(source, Detection):
        source = Audit(source.ledger, {source.method: source})
    ledger = source.ledger if isinstance(source, Audit) else source
    own = find_agent(ledger, agent)
    audited, agent = source if isinstance(source, Audit) else audit(source), ledger.agents[own]
    is_theirs = ledger.payee == own
    if ledger.payer is not None:
        is_theirs |= ledger.payer == own
    rows = [row for found in audited.detections.values() for row in _reasons(found, agent)]
    rows += [
        {"method": name, "why": f"No answer. {why.partition('. ')[0].rstrip('.')}."}
        for name, why in audited.unanswered.items()
    ]
    table = pd.DataFrame(rows, columns=["method", "rank", "test", "at_stake", "why", "payments"])
    tripped = table[["test", "payments"]].dropna().explode("payments").drop_duplicates()
    flags = tripped.groupby("payments", sort=False)["test"].agg(", ".join).astype(str)
    reasons = table.drop(columns="payments").astype({"rank": "Int64", "at_stake": float})
    reasons["test"] = [row.get("test", "") for row in rows]
    return CaseFile(audited, agent, reasons, np.flatnonzero(is_theirs), flags)


def find_agent(ledger: Ledger, name: Any) -> int:
    """An agent's position. The error for an unknown name suggests the nearest."""
    require_ledger(ledger)
    if name in ledger.agents:
        return int(ledger.agents.get_loc(name))
    if (position := int(find_names([name], ledger.agents)[0])) >= 0:
        return position
    known = {"".join(each.casefold().split()): each for each in map(str, ledger.agents.tolist())}
    wanted = "".join(str(name).casefold().split())
    nearest = sorted((key for key in known if wanted and wanted in key), key=len)[:3]
    nearest = nearest or get_close_matches(wanted, list(islice(known, MOST_COMPARED)))
    mend = f" The nearest: {listed(known[key] for key in nearest)}." if nearest else ""
    raise InputError(f'The ledger has no agent "{name}".{mend}')


def _reasons(detection: Detection, agent: Any) -> Iterator[dict[str, Any]]:
    theirs = detection.ranking[detection.ranking["agent"] == agent].to_dict("records")
    if not theirs:
        yield {"method": detection.method, "why": "It was left out of the ranking."}
        return
    [row] = theirs
    rank = None if detection.schemes and not row["lead"] else row["rank"]
    place = {"method": detection.method, "rank": rank}
    if detection.flags and row["findings"]:
        yield from (place | each for each in detection.flags.of(agent).to_dict("records"))
    elif detection.schemes and row["lead"] and row["why"]:
        groups = re.split(r"; (?=group \d+ \()", row["why"])
        yield from (place | {"why": f"It is a lead, and is in {group}."} for group in groups)
    else:
        yield place | {"why": _in_words(detection, row)}


def _in_words(detection: Detection, row: dict[str, Any]) -> str:
    if detection.flags:
        return "The payments to it trip no audit test."
    if detection.schemes:
        lead = "It is a lead." if row["lead"] else "It is not a lead."
        return f"{lead} It is in {row['why'] or 'no scheme that was found'}."
    if pd.isna(row["rank"]):
        return "The method can say nothing of it."
    if detection.ranker:
        share = f"{row['score']:.2%}" if row["score"] >= 1e-4 else "under 0.01%"
        return (
            f"It adds {share} of all information to those above it, and is "
            f"{'in' if row['core'] else 'outside'} the core. Large sums that vary score highest."
        )
    return f"Its score is {row['score']:,.10g}."


def _totals(sides: pd.DataFrame, key: str) -> pd.DataFrame:
    sums = {side: (side, "sum") for side in ("received", "paid")}
    return sides.groupby(key).agg(payments=(key, "size"), **sums).round(6).reset_index()
