"""The network view: a canvas in the browser, and the arrays that it draws."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from corrnet_abm.dashboard.session import Session

# Bits of a person's marks. canvas.js has the same.
RECIDIVIST, HUB, CONVICTED, PICKED = 1, 2, 4, 8


class NetworkCanvas(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("canvas.js").read_text(encoding="utf-8")
    scene = traitlets.Dict().tag(sync=True)  # fixed for a run
    frame = traitlets.Dict().tag(sync=True)
    # The browser asks for the next step once it has drawn the last, so a slow one is never flooded.
    playing = traitlets.Bool(False).tag(sync=True)
    tick = traitlets.Int(0).tag(sync=True)
    selected = traitlets.Int(0).tag(sync=True)  # an id, or 0


def scene(session: Session) -> dict[str, Any]:
    layout = session.layout
    arrays = {"seats": layout.seats, "centres": layout.centres, "radii": layout.radii}
    return {name: array.astype("<f4").tobytes() for name, array in arrays.items()}


def frame(session: Session, picks: Sequence[int] | None, show_truth: bool) -> dict[str, Any]:
    """People are in order of first seat. `picks` is None unless a detector's top is on show."""
    model, network = session.model, session.model.network
    marks = PICKED * np.isin(network.agents, picks or [])
    marks += CONVICTED * np.isin(network.agents, list(model.convictions))
    if show_truth:
        marks += RECIDIVIST * network.is_recidivist + HUB * network.is_hub
    returns = network.is_recidivist[network.seat_person]
    links = returns | session.layout.bridges[: len(returns)]
    arrays = {
        "ids": network.agents,
        "seats": np.flatnonzero(network.is_first_seat),
        "marks": marks,
        "linkSeats": network.holder[links],
        "linkMarks": marks[network.seat_person[links]],
        "linkScandals": network.seat_scandal[links],
        "live": np.array([scandal.number - 1 for scandal in model.live]),
        "outsiders": np.setdiff1d(picks or [], network.agents),
    }
    facts = {"period": model.period, "scandals": model.n_scandals}
    modes = {"truth": show_truth, "detecting": picks is not None}
    return facts | modes | {name: array.astype("<i4").tobytes() for name, array in arrays.items()}
