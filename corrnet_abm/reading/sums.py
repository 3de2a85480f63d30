"""Which lines of a table are, to rounding, the sums of runs of other lines."""

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints

LONGEST_SEARCH = 5_000  # lines, when looking for the far end of a run


class Sums:
    """The sums of runs of lines, in which totals count for nothing."""

    def __init__(self, cells: Floats, is_total: Bools, file_starts: Ints) -> None:
        self.cells, self.own = cells, np.where(is_total[:, None], 0, cells)
        self.file_starts = file_starts
        self.sums = np.vstack([np.zeros(self.own.shape[1]), self.own.cumsum(axis=0)])
        self.counts = np.append(0, self.own.any(axis=1).cumsum())
        self.totals = np.flatnonzero(is_total)
        self.last_end = 0

    def usual_runs(self, some: Ints) -> Ints:
        """By line: the length of the run that it sums, or 0. Such a run lies next to it, and ends
        at the next line of its kind, at a total or at an end of the file; or is everything."""
        end = len(self.own)
        fences = [np.union1d(each, [-1, end]) for each in (some, self.totals)]
        files = np.union1d(self.file_starts, [end])
        lengths = []
        for line in some.tolist():
            file = np.searchsorted(files, line, "right")
            firsts = [0, files[file - 1], *(f[np.searchsorted(f, line) - 1] + 1 for f in fences)]
            lasts = [end, files[file], *(f[np.searchsorted(f, line, "right")] for f in fences)]
            runs = np.array([(0, end), *((f, line) for f in firsts), *((line, f) for f in lasts)])
            lengths.append(self._fit(line, runs[:, 0], runs[:, 1]).max())
        return np.array(lengths, int)

    def has_any_run(self, line: int) -> bool:
        """Whether it sums some run that touches it, or that follows the last one found here."""
        for edge in (line, self.last_end, 0):
            others = np.arange(
                max(edge - LONGEST_SEARCH, 0), min(edge + LONGEST_SEARCH, len(self.own)) + 1
            )
            ends = np.maximum(others, edge)
            if (lengths := self._fit(line, np.minimum(others, edge), ends)).any():
                self.last_end = int(ends[lengths.argmax()])
                return True
        return False

    def _fit(self, line: int, firsts: Ints, ends: Ints) -> Ints:
        """By run: its length without the line, if the line is its sum, and otherwise 0."""
        inside, cells = (firsts <= line) & (line < ends), self.cells[line]
        lengths = self.counts[ends] - self.counts[firsts] - inside * self.own[line].any()
        sums = self.sums[ends] - self.sums[firsts] - inside[:, None] * self.own[line]
        slack = _rounding(cells, lengths) + 1e-9 * np.abs(cells) + 1e-6
        return np.asarray(lengths * (np.abs(sums - cells) <= slack).all(axis=1))


def group_heads(cells: Floats, order: Ints) -> list[int]:
    """The positions in `order` of lines that each sum the run after them, if that is how the table
    is made. Where groups lie within groups, a run holds its sum two or three times."""
    return next(filter(None, (_heads_at_depth(cells, order, depth) for depth in (1, 2, 3))), [])


def _heads_at_depth(cells: Floats, order: Ints, depth: int) -> list[int]:
    """Three different sums rule out chance. A panel may have two lines that are in no group."""
    heads, sums, at = list[int](), set[float](), 0
    spare_lines = 2 if cells.shape[1] > 1 else 0
    while at < len(order):
        own = cells[order[at]]
        length = _run_summing_to(own * depth, cells, order[at + 1 : at + 1 + LONGEST_SEARCH])
        spare_lines -= not length
        if spare_lines < 0 or len(heads) > 100 * (len(sums) + 1):
            return []
        heads += [at] * bool(length)
        if length > depth:
            sums.update(own[own != 0].tolist())
        at += length + 1
    if sums and spare_lines == 2:  # In a panel that is all groups, groups of one count as well.
        sums.update(cells[order[heads]].ravel().tolist())
    return heads if len(sums - {0}) >= 3 else []


def _run_summing_to(wanted: Floats, cells: Floats, lines: Ints) -> int:
    """How many of these lines, from the first, add up to the wanted cells; or 0."""
    lengths = np.arange(1, len(lines) + 1)
    rounding = _rounding(wanted, lengths)[:, 0]
    for column in np.argsort(-np.abs(wanted)):
        slack = np.minimum(rounding[lengths - 1], abs(wanted[column]) / 200) + 1e-6
        sums = cells[lines[: lengths.max(initial=0)], column].cumsum()[lengths - 1]
        if not len(lengths := lengths[np.abs(sums - wanted[column]) <= slack]):
            return 0
    return int(lengths[0])


def _rounding(cells: Floats, lengths: Ints) -> Floats:
    """How far rounding may take sums of so many lines from these cells; a row for each length."""
    unit = next((u for u in (1, 0.1) if np.allclose(cells / u, np.round(cells / u), 0, 1e-6)), 0.01)
    return np.asarray(unit * np.minimum((lengths + 1) / 2, 2 * np.sqrt(lengths)))[:, None]
