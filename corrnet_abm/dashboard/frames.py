"""The arrays that canvas.js draws: the true network, or the schemes that broker finds."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.detection.detectors import Detection
from corrnet_abm.network.network import Network
from corrnet_abm.report.layout import Layout, lay_out_in_order
from corrnet_abm.simulation.model import CorruptionModel

# Bits of a person's marks. canvas.js has the same.
IN_SEVERAL, HUB, CONVICTED = 1, 2, 4


class TrueFrames:
    def __init__(self) -> None:
        self._centres = np.empty((0, 2))

    def of(self, model: CorruptionModel) -> dict[str, Any]:
        network = model.network
        new = np.full((network.n_scandals - len(self._centres), 2), np.nan)
        layout = lay_out_in_order(network, np.concatenate([self._centres, new]))
        self._centres = layout.centres
        live = np.isin(np.arange(1, network.n_scandals + 1), [each.number for each in model.live])
        marks = HUB * network.is_hub + CONVICTED * np.isin(network.agents, list(model.convictions))
        return {"period": model.period, "truth": True} | _groups(network, layout, marks, live)


class SchemeFrames:
    """Made from a detection and the public convictions alone, so that it cannot tell the truth."""

    def __init__(self) -> None:
        self._members: list[set[int]] = []  # by scheme, as last drawn
        self._centres = np.empty((0, 2))

    def of(self, detection: Detection, convicts: list[int]) -> dict[str, Any]:
        period = len(detection.ledger.periods)
        facts = {"period": period, "truth": False}
        if not detection.schemes or detection.schemes.memberships.empty:
            return facts
        schemes = detection.schemes
        memberships = schemes.memberships.sort_values("group", kind="stable")
        members = memberships.groupby("group")["agent"].agg(set)
        network = Network.from_memberships(memberships.rename(columns={"group": "scandal"}))
        layout = lay_out_in_order(network, self._former_centres(members), hollow=True)
        self._members, self._centres = list(members), layout.centres
        live = schemes.table.loc[members.index, "last"].to_numpy() == period
        marks = CONVICTED * np.isin(network.agents, convicts)
        flows = _flows(schemes.sums, members.index, network, layout, period)
        return facts | _groups(network, layout, marks, live) | flows

    def _former_centres(self, members: pd.Series) -> Floats:
        """By scheme: where one with mostly the same members was last drawn, or NaN."""
        schemes_of: dict[int, list[int]] = {}
        for at, agents in enumerate(self._members):
            for agent in agents:
                schemes_of.setdefault(agent, []).append(at)
        centres = np.full((len(members), 2), np.nan)
        for row, agents in enumerate(members):
            shared = Counter(at for agent in agents for at in schemes_of.get(agent, ()))
            for at, count in shared.most_common(1):
                if 2 * count >= max(len(agents), len(self._members[at])):
                    centres[row] = self._centres[at]
        return centres


def _groups(network: Network, layout: Layout, marks: Ints, live: Bools) -> dict[str, bytes]:
    returns = ~network.is_first_seat
    ends = layout.seats[network.holder[returns]], layout.centres[network.seat_scandal[returns]]
    marks = marks + IN_SEVERAL * network.is_recidivist
    return {
        "discs": _rows(layout.centres, layout.radii, live),
        "people": _rows(layout.seats[network.is_first_seat], network.agents, marks),
        "links": _rows(*ends),
    }


def _flows(
    sums: pd.DataFrame, groups: pd.Index, network: Network, layout: Layout, period: int
) -> dict[str, bytes]:
    """A row per payer and payee in a scheme: their places, and what was paid in this period.

    A scheme's public bodies and contractors stand at its centre.
    """
    sums = sums[sums["group"].isin(groups)]
    paid = sums["amount"].where(sums["period"] == period, 0)
    pairs = paid.groupby([sums["group"], sums["payer"], sums["payee"]]).sum().reset_index()
    centres = layout.centres[groups.get_indexer(pairs["group"])]
    people, places = pd.Index(network.agents), layout.seats[network.is_first_seat]
    rows = (people.get_indexer(pairs[side]) for side in ("payer", "payee"))
    ends = (np.where(row[:, None] < 0, centres, places[row]) for row in rows)
    return {"flows": _rows(*ends, pairs["amount"])}


def _rows(*columns: ArrayLike) -> bytes:
    return np.column_stack(columns).astype("<f4").tobytes()
