"""The schemes that broker found, in the ledger's own names, periods and money."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from corrnet_abm.detection.broker.scores import Weighing
from corrnet_abm.ledger.ledger import Ledger


@dataclass(frozen=True, eq=False)
class Schemes:
    """Groups are numbered from 1 in order of time.

    Where the amounts show no scheme at all, the groups are those of timing alone, and have no
    money, evidence or sums.
    """

    # By group: first, last, members (their number), money, chance; and the evidence in nats, from
    # timing, from amounts that move together, and from money that passes through.
    table: pd.DataFrame
    memberships: pd.DataFrame  # agent, group, first, last, members. Institutions are left out
    sums: pd.DataFrame  # group, payer, payee, period, amount
    periods: pd.Index  # longer than the ledger's own, if its pairs pay less often than that

    @classmethod
    def of(cls, ledger: Ledger, weighing: Weighing) -> Self:
        data, links, names = weighing.data, weighing.links, weighing.names
        of_streams = {
            name: getattr(data.streams, name)[links.stream]
            for name in ("payer", "payee", "first", "last")
        }
        rows = pd.DataFrame(
            links._asdict() | of_streams | {"chance": weighing.chances[links.scheme]}
        )
        ends = pd.concat([rows.assign(account=rows[side]) for side in ("payer", "payee")])
        if rows.empty:
            ends = pd.DataFrame(weighing.timing_groups._asdict()).rename(
                columns={"group": "scheme"}
            )
            ends[["first", "last"]] = np.flatnonzero(data.recorded)[ends[["first", "last"]]]
        table = ends.groupby("scheme").agg({"first": "min", "last": "max"})
        table = table.sort_values(["first", "last"], kind="stable")
        number = pd.Series(np.arange(1, len(table) + 1), table.index)
        table = table.set_index(pd.Index(number, name="group"))
        ends, rows = (each.assign(group=each["scheme"].map(number)) for each in (ends, rows))

        people = pd.DataFrame({"account": names[~ledger.is_institution], "agent": ledger.people})
        pairs = people.merge(ends[["account", "group"]].drop_duplicates())
        members = pairs.groupby("group")["account"].nunique().reindex(table.index, fill_value=0)
        dates = {edge: weighing.periods[table[edge]] for edge in ("first", "last")}
        table = table.assign(**dates, members=members)
        in_order = pairs.reset_index().sort_values(["account", "group", "index"], ignore_index=True)
        sums = _sums(ledger, weighing, rows)
        return cls(
            table.assign(money=sums.groupby("group")["amount"].sum()).join(_evidence(rows)),
            in_order[["agent", "group"]].join(table, on="group"),
            sums,
            weighing.periods,
        )

    def with_members(self) -> pd.DataFrame:
        """`table` with `group` as a column, and with `agents`: a list of each group's members."""
        agents = self.memberships.groupby("group")["agent"].agg(lambda each: each.tolist())
        return self.table.join(agents.rename("agents"), how="inner").reset_index()


def _sums(ledger: Ledger, weighing: Weighing, rows: pd.DataFrame) -> pd.DataFrame:
    data = weighing.data
    begin, end = data.streams.begin[rows["stream"]], data.streams.end[rows["stream"]]
    row = np.repeat(np.arange(len(rows)), end - begin)
    at = np.arange(len(row)) + (end - (end - begin).cumsum())[row]
    columns = {
        "group": rows["group"].to_numpy(int)[row],
        **{side: ledger.agents[rows[side].to_numpy(int)[row]] for side in ("payer", "payee")},
        "period": weighing.periods[data.sums.period[at]],
        "amount": data.sums.amount[at],
    }
    return pd.DataFrame(columns).sort_values("group", kind="stable", ignore_index=True)


def _evidence(rows: pd.DataFrame) -> pd.DataFrame:
    """The mean for a group's streams. Passing through counts only for what it adds."""
    passing = (rows["passing"] - rows["moving"]).clip(lower=0)
    columns = ["chance", "timing", "moving", "passing"]
    return rows.assign(passing=passing).groupby("group")[columns].mean()


def describe(schemes: Schemes, is_lead: pd.Series) -> pd.DataFrame:
    """By person: their number of `groups`, and `why`, which for a lead names every member too."""
    brief, whole = {}, {}
    for each in schemes.with_members().itertuples():
        size = f"{each.members} {'people' if each.members > 1 else 'person'}"
        names = ", ".join(map(str, each.agents))
        brief[each.group] = f"group {each.group} ({size}, {each.first} to {each.last})"
        whole[each.group] = (
            f"{brief[each.group]}: {each.money:,.2f} paid among {names}, "
            f"with evidence of {each.timing:.1f} from timing, {each.moving:.1f} from amounts and "
            f"{each.passing:.1f} from passing through"
        )
    leads, listed = set(is_lead.index[is_lead]), dict[object, list[str]]()
    for agent, group in schemes.memberships[["agent", "group"]].to_numpy(object):
        listed.setdefault(agent, []).append((whole if agent in leads else brief)[group])
    agents = pd.Index(list(listed), is_lead.index.dtype)
    groups = pd.Series([len(each) for each in listed.values()], agents, int)
    why = pd.Series(["; ".join(each) for each in listed.values()], agents, str)
    return pd.DataFrame(
        {
            "groups": groups.reindex(is_lead.index, fill_value=0),
            "why": why.reindex(is_lead.index, fill_value=""),
        }
    )


def in_brief(why: pd.Series) -> pd.Series:
    """Reasons without their money, members and evidence, for a narrow table."""
    return why.str.findall(r"group \d+ \(\d+ \w+, [^)]*\)").str.join("; ").astype(str)
