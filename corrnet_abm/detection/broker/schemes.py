"""From drafts to schemes: which of them stand, and how likely each is to be a scheme."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.detection.broker.evidence import moving_evidence
from corrnet_abm.detection.broker.growing import MOST_TIMING, Data, find_drafts
from corrnet_abm.detection.broker.streams import Sums

MOST_SHARED = 1 / 3  # A draft with more of its streams in better drafts is a copy of them.
CAUTION = 1.0  # in nats, taken off each draft's evidence, since it is the best of many tries
DOUBT = 0.6  # A stream's own evidence counts at this rate, since it also shaped its draft.
LEAST_CHANCE = 0.002  # Less likely drafts are dropped.
STANDING_WEIGHT = 0.15  # for a scheme that neither starts nor ends within the ledger
# One-way schemes with this many accounts in common, and half of the smaller, are one programme.
CLIENTELE = 8
USUAL_LARGEST = 55  # accounts. A larger programme is most likely the payer's ordinary business.
HABIT = 4  # An account with this many other one-way schemes halves the chance of each.
# An account's cycle is read from this many of its other streams, and must pass this evidence.
LEAST_WITNESSES, MOST_WITNESSES, CYCLE_EVIDENCE = 3, 400, 3.0


def find_schemes(data: Data) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By scheme: evidence, first, last, chance and programme. And a row for each of their
    streams, with its evidence and `belonging`, the chance that it is part of its scheme."""
    rows = _distinct_drafts(pd.DataFrame(find_drafts(data)._asdict()))
    for name in ("payer", "payee", "first", "last"):
        rows[name] = getattr(data.streams, name)[rows["stream"]]
    schemes = rows.groupby("scheme").agg({"evidence": "first", "first": "median", "last": "median"})
    schemes["chance"] = _chances(schemes["evidence"].to_numpy(), len(data.streams.payer))
    schemes = schemes[schemes["chance"] > LEAST_CHANCE].copy()
    rows = rows[rows["scheme"].isin(schemes.index)]
    clear = rows[rows["belonging"] > 0.5]

    recorded = np.flatnonzero(data.recorded)
    is_standing = (schemes["first"] <= recorded[0] + 0.5) & (schemes["last"] >= recorded[-1] - 0.5)
    cycles = {
        scheme: _cycle_evidence(streams.to_numpy(copy=True), data)
        for scheme, streams in rows.groupby("scheme")["stream"]
    }
    schemes["programme"], size = _programmes(clear, schemes.index)
    schemes["chance"] *= (
        np.where(is_standing, STANDING_WEIGHT, 1)
        * expit(2 * (CYCLE_EVIDENCE - np.array(list(cycles.values()))))
        * expit((USUAL_LARGEST - size) / 8)
        / (
            1
            + _others_at_centre(clear, schemes[size > 0]).reindex(schemes.index, fill_value=0)
            / HABIT
        )
    )
    return schemes, rows


def _distinct_drafts(found: pd.DataFrame) -> pd.DataFrame:
    """Give each stream to the best draft that has it. Schemes are numbered from the best down."""
    found = found.assign(rank=-found["evidence"].round(6)).sort_values(
        ["rank", "seed"], kind="stable"
    )
    amounts = np.maximum(found["moving"], found["passing"])
    found["belonging"] = expit(DOUBT * (found["timing"].clip(upper=MOST_TIMING) + amounts))
    # The streams must also bear the draft out when each is set against all the others.
    borne_out = (amounts * found["belonging"]).groupby(found["seed"]).transform("sum")
    found["evidence"] = np.minimum(found["evidence"], borne_out)
    found["scheme"] = found["seed"].factorize()[0]
    stream, belongs = found["stream"].to_numpy(), found["belonging"].to_numpy() > 0.5
    is_taken, is_kept = np.zeros(stream.max(initial=0) + 1, bool), np.zeros(len(found), bool)
    for rows in found.groupby("scheme").indices.values():
        if is_taken[stream[rows]].mean() < MOST_SHARED:
            is_kept[rows] = ~is_taken[stream[rows]]
            is_taken[stream[rows]] |= belongs[rows]
    return found[is_kept].drop(columns=["rank", "seed"])


def _chances(evidence: Floats, streams: int) -> Floats:
    """The odds on any one stream starting a scheme are learnt from how many schemes there are."""
    chances = np.full(len(evidence), 0.5)
    for _ in range(50):
        chances = expit(evidence - CAUTION + np.log((chances.sum() + 0.3) / max(streams, 20)))
    return chances


def _programmes(clear: pd.DataFrame, schemes: pd.Index) -> tuple[Ints, Floats]:
    """A label for each scheme, and the number of accounts under that label if it is one-way.

    A grant formula pays shares of one budget to the same bodies under many headings. Nothing
    passes through any of them, and to be in several of those streams is to be in one programme.
    """
    if clear.empty:
        return np.arange(len(schemes)), np.zeros(len(schemes))
    position = schemes.get_indexer(clear["scheme"])
    shape = len(schemes), clear[["payer", "payee"]].to_numpy().max() + 1
    pays, is_paid = (
        coo_array((np.ones(len(clear)), (position, clear[side])), shape).tocsr().sign()
        for side in ("payer", "payee")
    )
    members = (pays + is_paid).sign()
    sizes = members.sum(axis=1)
    is_one_way = (pays * is_paid).sum(axis=1) == 0
    members = members * is_one_way[:, None]
    shared = (members @ members.T).tocoo()
    is_alike = shared.data >= np.maximum(
        CLIENTELE, np.minimum(sizes[shared.row], sizes[shared.col]) / 2
    )
    links = coo_array(
        (shared.data[is_alike], (shared.row[is_alike], shared.col[is_alike])), shared.shape
    )
    label = connected_components(links, directed=False)[1]
    joined = coo_array((np.ones(len(label)), (label, np.arange(len(label))))) @ members
    return label, np.asarray((joined > 0).sum(axis=1)[label], float)


def _others_at_centre(clear: pd.DataFrame, one_way: pd.DataFrame) -> pd.Series:
    """By one-way scheme: how many other such schemes have the same account at their centre."""
    ends = clear[clear["scheme"].isin(one_way.index)].melt("scheme", ["payer", "payee"])
    loads = ends.groupby(["scheme", "value"]).size().rename("load").reset_index()
    centres = loads[loads["load"] == loads.groupby("scheme")["load"].transform("max")]
    chance = centres["scheme"].map(one_way["chance"])
    return (
        (chance.groupby(centres["value"]).transform("sum") - chance)
        .groupby(centres["scheme"])
        .max()
    )


@kernel
def _cycle_evidence(members: Ints, data: Data) -> float:
    """That its central account's other streams move with a scheme too, as in a budget cycle."""
    streams, periods = data.streams, len(data.recorded)
    ends = np.concatenate((streams.payer[members], streams.payee[members]))
    loads = np.array([np.count_nonzero(ends == account) for account in ends])
    first, last = np.median(streams.first[members]), np.median(streams.last[members])
    take, strongest = _mean_logs(members, 1, data), -np.inf
    for account in np.unique(ends[loads == loads.max()]):
        others = data.accounts.stream[
            data.accounts.begin[account] : data.accounts.begin[account + 1]
        ]
        others = others[:: len(others) // MOST_WITNESSES + 1]
        # Only streams with another life are witnesses. The rest may be part of the scheme.
        apart = np.abs(streams.first[others] - first) + np.abs(streams.last[others] - last)
        others = others[(apart > 3) & np.array([(members != each).all() for each in others])]
        logs = _mean_logs(others, LEAST_WITNESSES, data)
        seen = np.flatnonzero(~np.isnan(logs + take))
        if len(seen):
            errors = np.abs(logs[seen] - np.median(logs[seen]))
            as_sums = Sums(seen, logs[seen], logs[seen], errors, np.zeros(len(seen), np.bool_))
            strongest = max(
                strongest, moving_evidence(0, len(seen), as_sums, take, np.empty(periods))
            )
    return strongest


@kernel
def _mean_logs(chosen: Ints, least: int, data: Data) -> Floats:
    """By period: the mean log sum of these streams, or NaN where fewer than `least` vary."""
    totals, counts = np.zeros(len(data.recorded)), np.zeros(len(data.recorded))
    for stream in chosen:
        for at in range(data.streams.begin[stream], data.streams.end[stream]):
            if not data.sums.is_repeat[at]:
                totals[data.sums.period[at]] += data.sums.log[at]
                counts[data.sums.period[at]] += 1
    return np.where(counts >= least, totals / counts, np.nan)
