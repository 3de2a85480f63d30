"""Where to draw a network: each scandal as a disc of its members, with recidivists between."""

from dataclasses import dataclass

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.network.network import Network

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
RECIDIVIST_RADIUS = 1.1
ROUNDS = 260
GRAVITY, REPULSION, SPRING = 0.05, 0.7, 0.32
# The room around a disc that is placed in order. A wide gap leaves room for later neighbours.
LEAST_GAP, LINKED_GAP, UNLINKED_GAP = 0.6, 2.0, 6.5
RING_STEP, RING_ASPECT = 1.2, 1.15


@dataclass(frozen=True)
class Layout:
    """In units of about one person's width."""

    centres: Floats  # by scandal
    radii: Floats  # by scandal
    seats: Floats  # each person's position, stored at their first membership


def lay_out(network: Network, aspect: float = 1.7) -> Layout:
    """Time grows with the square of the scandals and recidivists: keep them to a few thousand."""
    scandals, scandal = network.n_scandals, network.seat_scandal
    returns = network.is_recidivist[network.seat_person]
    node = scandals + np.cumsum(network.is_recidivist)[network.seat_person] - 1
    settled = np.bincount(scandal[~returns], minlength=scandals)
    radii = np.append(np.sqrt(settled) + 0.8, np.full(network.n_recidivists, RECIDIVIST_RADIUS))
    start = np.random.default_rng(0).standard_normal((2, len(radii))) * np.sqrt(radii @ radii)
    places = _relax(start, radii, scandal[returns], node[returns], aspect).T
    order = np.lexsort((returns, scandal))
    slot = np.argsort(order) - network.starts[scandal]
    seats = places[scandal] + _sunflower(slot)
    bridges = returns & network.is_first_seat
    seats[bridges] = places[node[bridges]]
    return Layout(places[:scandals], radii[:scandals], seats)


def lay_out_in_order(network: Network, former: Floats, hollow: bool = False) -> Layout:
    """A layout for a network that grows: no place depends on a later scandal.

    People stay in their first scandal, and a new one goes as near as it can to its returners.
    `former` has each scandal's earlier centre, which it keeps if there is room, or else NaN.
    `hollow` leaves the middle of each disc free.
    """
    scandal, is_first, skipped = network.seat_scandal, network.is_first_seat, 2 * hollow
    before = np.append(0, np.cumsum(is_first))
    radii = np.sqrt(np.diff(before[network.starts]) + skipped) + 0.8
    offsets = _sunflower(before[:-1] - before[network.starts[scandal]] + skipped)
    centres = _place(former, radii, network.starts, scandal[network.holder])
    return Layout(centres, radii, centres[scandal] + offsets)


def _sunflower(slot: Ints) -> Floats:
    spiral = np.sqrt(slot + 0.4) * np.exp(1j * GOLDEN_ANGLE * slot)
    return np.column_stack([spiral.real, spiral.imag])


@kernel
def _place(former: Floats, radii: Floats, starts: Ints, first_scandal: Ints) -> Floats:
    """`first_scandal` is, by seat, that of the person who has it."""
    centres = np.zeros((len(radii), 2))
    for disc in range(len(radii)):
        x, y, returners = 0.0, 0.0, 0
        for home in first_scandal[starts[disc] : starts[disc + 1]]:
            if home != disc:
                x, y, returners = x + centres[home, 0], y + centres[home, 1], returners + 1
        x, y = x / max(returners, 1), y / max(returners, 1)
        gap = LINKED_GAP if returners else UNLINKED_GAP
        if not np.isnan(former[disc, 0]):
            x, y, gap = former[disc, 0], former[disc, 1], LEAST_GAP
        centres[disc, 0], centres[disc, 1] = _free_place(
            x, y, radii[disc] + gap, centres[:disc], radii
        )
    return centres


@kernel
def _free_place(
    x: float, y: float, room: float, centres: Floats, radii: Floats
) -> tuple[float, float]:
    """Try ever wider rings around a point, until a place has this much room."""
    ring, other = 0, 0
    while True:
        for spoke in range(6 * ring + 1):
            angle = GOLDEN_ANGLE * len(centres) + 2 * np.pi * spoke / (6 * ring + 1)
            at_x = x + RING_STEP * ring * np.cos(angle) * RING_ASPECT
            at_y = y + RING_STEP * ring * np.sin(angle)
            for _ in range(len(centres)):  # The disc that was in the way last is tried first.
                across, up = at_x - centres[other, 0], at_y - centres[other, 1]
                if across * across + up * up < (room + radii[other]) ** 2:
                    break
                other = other + 1 if other + 1 < len(centres) else 0
            else:
                return at_x, at_y
        ring += 1


@kernel
def _relax(places: Floats, radii: Floats, first: Ints, second: Ints, aspect: float) -> Floats:
    """Links pull, discs push, and gravity holds them together. Overlaps are undone last."""
    for step in range(ROUNDS):
        heat = max(1 - step / (0.85 * ROUNDS), 0.0)
        moves = _pushes(places, radii, heat)
        moves[0] -= places[0] * radii * (GRAVITY * heat / aspect)
        moves[1] -= places[1] * radii * (GRAVITY * heat)
        for link in range(len(first)):
            one, other = first[link], second[link]
            across, up = places[0, other] - places[0, one], places[1, other] - places[1, one]
            slack = 1 - (radii[one] + radii[other] + 1) / (np.hypot(across, up) + 1e-9)
            pull = max(slack, 0.0) * (SPRING * heat)
            moves[0, one] += pull * across
            moves[1, one] += pull * up
            moves[0, other] -= pull * across
            moves[1, other] -= pull * up
        limit = 0.5 + heat**2 * np.sqrt(len(radii))
        for node in range(len(radii)):
            scale = min(1 / radii[node], limit / (np.hypot(moves[0, node], moves[1, node]) + 1e-9))
            places[0, node] += scale * moves[0, node]
            places[1, node] += scale * moves[1, node]
    return places


@kernel
def _pushes(places: Floats, radii: Floats, heat: float) -> Floats:
    moves = np.zeros_like(places)
    xs, ys, across_moves, up_moves = places[0], places[1], moves[0], moves[1]
    for other in range(len(radii)):
        x, y, radius = xs[other], ys[other], radii[other]
        for node in range(len(radii)):
            across, up = xs[node] - x, ys[node] - y
            inverse = 1 / np.sqrt(across * across + up * up + 1e-6)
            overlap = max((radii[node] + radius + 0.7) * inverse - 1, 0.0)
            push = 0.5 * overlap + REPULSION * heat * radii[node] * radius * inverse * inverse
            across_moves[node] += push * across
            up_moves[node] += push * up
    return moves
