"""The one rule for totals, which serves the rows of lists and the rows and columns of panels.

A line (a row or a column) is left out when its label says that it is a total, and each of its
cells is the sum of a run of other lines. A line with an ordinary name is kept. In doubt, it stops.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.names import find_names
from corrnet_abm.reading.cells.text import read_flags
from corrnet_abm.reading.sums import Sums, group_heads
from corrnet_abm.reading.total_labels import Says


class Answers:
    """What the user said of doubtful labels, as in "Q1=yes" or "Total=no"."""

    def __init__(self, texts: Iterable[str]) -> None:
        parts = [text.rpartition("=") for text in texts]
        self.labels = [label.strip() for label, _, _ in parts]
        self.is_total = read_flags(pa.array([answer for _, _, answer in parts], pa.string()))
        self.unused = set(self.labels)
        for (label, equals, answer), flag in zip(parts, self.is_total, strict=True):
            if not label or not answer or np.isnan(flag):
                raise InputError(
                    f'`totals` takes NAME=yes or NAME=no, not "{label}{equals}{answer}".'
                )

    def about(self, labels: Iterable[str]) -> Floats:
        """By label: 1 for a total, 0 for no total, and NaN if nothing was said."""
        labels = list(labels)
        found = find_names(labels, self.labels) if self.labels else np.full(len(labels), -1)
        self.unused -= {self.labels[at] for at in found[found >= 0]}
        return np.asarray(np.append(self.is_total, np.nan)[found])


@dataclass(frozen=True)
class Lines:
    cells: Floats  # a row for each line, with 0 for blanks
    says: Ints  # by line: what its label says
    answer: Floats  # by line: as `Answers.about` gives it
    label: Callable[[int], str]
    place: Callable[[int], str]
    starts: Ints  # the first line of each file

    @cached_property
    def has_money(self) -> Bools:
        return np.asarray(self.cells.any(axis=1))

    def doubt(self, line: int, reason: str) -> InputError:
        label = self.label(line)
        return InputError(
            f'{self.place(line)}: "{label}" {reason}. Pass `totals="{label}=yes"` to leave it '
            f'out, or `totals="{label}=no"` to keep it.'
        )


def find_totals(lines: Lines, look_for_groups: bool = True) -> Bools:
    """By line: whether it is a total. One that has no label and does not add up is no total."""
    said = lines.says * np.isnan(lines.answer)  # What the user has answered says nothing more.
    is_total = _answered_totals(lines)
    labelled = np.flatnonzero(said)
    if len(labelled):
        is_total |= said == Says.TOTAL
        is_total |= _totals_named_like_agents(lines, said, is_total)
    if look_for_groups:
        is_total |= _group_totals(lines, is_total)
    labelled = labelled[(said[labelled] == Says.TOTAL) & lines.has_money[labelled]]
    if len(labelled):
        sums = Sums(lines.cells, is_total, lines.starts)
        for line, length in zip(labelled.tolist(), sums.usual_runs(labelled), strict=True):
            if not length and not sums.has_any_run(line):
                if lines.label(line):
                    raise lines.doubt(line, "is labelled as a total, but is not the sum of others")
                is_total[line] = False
    return np.asarray(is_total)


def _answered_totals(lines: Lines) -> Bools:
    """The lines that the user calls totals, less the payments of a firm with the same name."""
    is_total = np.asarray(lines.answer == 1)
    answered = np.flatnonzero(is_total & (lines.says != Says.TOTAL) & lines.has_money)
    for label, of_label in pd.Series(answered).groupby(list(map(lines.label, answered.tolist()))):
        some, others = of_label.to_numpy(), is_total.copy()
        others[some] = False
        if len(some) < 2 or Sums(lines.cells, is_total, lines.starts).usual_runs(some).all():
            continue
        if (groups := _group_totals(lines, others))[some].any():
            is_total = others | groups
            continue
        adds_up = Sums(lines.cells, others, lines.starts).usual_runs(some) > 1
        if adds_up.any() and not adds_up.all():
            raise InputError(
                f'{lines.place(some[adds_up][0])}: "{label}" is the sum of others, but at '
                f"{lines.place(some[~adds_up][0])} it is not. Delete the totals, or rename them."
            )
    return is_total


def _totals_named_like_agents(lines: Lines, said: Ints, is_total: Bools) -> Bools:
    """Lines such as "North Total" are totals if there are several, and every one adds up.

    They are in doubt if they add up too often for chance.
    """
    found = np.zeros(len(said), bool)
    for kind in (Says.EITHER, Says.LIKELY_NAME):
        some = np.flatnonzero((said == kind) & lines.has_money)
        if not len(some):
            continue
        sums = Sums(lines.cells, is_total | found, lines.starts)
        lengths = sums.usual_runs(some)
        if kind == Says.EITHER and lengths.all() and (lengths > 1).sum() > 1:
            found[some] = True
            continue
        label = pd.Index(map(lines.label, some.tolist())).factorize()[0]
        mostly = (2 * np.bincount(label, lengths > 0) >= np.bincount(label))[label] & (lengths > 0)
        enough = kind == Says.EITHER or np.count_nonzero(lines.cells[some[mostly]]) > 1
        doubtful = (mostly & enough) | (lengths >= max(sums.counts[-1] - 1, 3))
        if doubtful.any():
            raise lines.doubt(int(some[doubtful][0]), "is the sum of others, but may be an agent")
    return found


def _group_totals(lines: Lines, is_total: Bools) -> Bools:
    """A pivot table names each group as it names an agent. An answer for the first settles all."""
    found = np.zeros(len(is_total), bool)
    is_unlabelled = ~(is_total & (lines.says > 0))
    rest = np.flatnonzero(is_unlabelled & lines.has_money)
    for order in (rest, rest[::-1]):
        while len(heads := np.sort(order[group_heads(lines.cells, order)])):
            if np.isnan(lines.answer[heads[0]]):
                reason = f"is the first of {len(heads):,} rows that sum those next to them"
                raise lines.doubt(int(heads[0]), reason)
            if not lines.answer[heads[0]]:
                break
            found[heads] = True
            order = order[~found[order]]
    return found
