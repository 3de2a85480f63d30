"""Slow, obvious versions of the fast code, for tests to match and benchmarks to race."""

from itertools import combinations

import networkx as nx
import numpy as np


def listed_growth(scandals, rate=0.09, intercept=-11.5, repeat=0.024, scale=7.33, seed=0):
    """The published algorithm on Python sets, in quadratic time. Returns each scandal's ties."""
    rng = np.random.default_rng(seed)
    everyone, recidivists, cliques, unused = set(), set(), [], 0
    while len(cliques) < scandals:
        size = round(rng.exponential(scale))
        if size < 2:
            continue
        members = list(range(unused, unused + size))
        unused += size
        shortfall = round(rate * len(everyone) + intercept - len(recidivists))
        for seat in range(min(shortfall, size)):
            again = recidivists and rng.random() <= repeat
            members[seat] = rng.choice(list(recidivists if again else everyone - recidivists))
            recidivists.add(members[seat])
        everyone.update(members)
        cliques.append(list(combinations(members, 2)))
    return cliques


def listed_giant_fraction(scandals, rate, seed):
    graph = nx.Graph([tie for ties in listed_growth(scandals, rate, seed=seed) for tie in ties])
    return max(map(len, nx.connected_components(graph))) / len(graph)


def factor_model(panel, k):
    """Equations (1) to (3) with a dense covariance: eigenvalues, P, σ² and the trace."""
    X = np.nan_to_num(np.asarray(panel, float))
    N = (X != 0).astype(float)
    Y = (X - X.sum(axis=1, keepdims=True) / np.maximum(N.sum(axis=1, keepdims=True), 1)) * N
    C = (Y @ Y.T) / np.maximum(N @ N.T, 1)
    values, vectors = np.linalg.eigh(C)
    values, P = values[::-1][:k], vectors[:, ::-1][:, :k]
    return values, P, np.sum((Y - P @ (P.T @ Y)) ** 2) / X.size, np.trace(C)


def information(values, P, noise, rows):
    """Equation (4)."""
    chosen = P[list(rows)]
    return (
        0.5
        * np.linalg.slogdet(np.eye(len(values)) + np.diag(values) @ chosen.T @ chosen / noise)[1]
    )


def greedy(panel, k, picks):
    """The first picks and their information, with a determinant for every candidate."""
    values, P, noise, _ = factor_model(panel, k)
    terms = values[:, None] * P[:, :, None] * P[:, None, :] / noise
    chosen, curve, matrix = [], [], np.eye(k)
    for _ in range(picks):
        totals = 0.5 * np.linalg.slogdet(matrix + terms)[1]
        totals[chosen] = -np.inf
        chosen.append(int(totals.argmax()))
        curve.append(totals.max())
        matrix = matrix + terms[chosen[-1]]
    return chosen, np.array(curve) / information(values, P, noise, range(len(P)))


def random_panel(agents, periods, observed=1.0, factors=5, seed=0):
    """Agents of uneven size on a few common factors, with noise and gaps."""
    rng = np.random.default_rng(seed)
    signal = rng.standard_normal((agents, factors)) @ rng.standard_normal((factors, periods))
    panel = (20 + signal + rng.standard_normal((agents, periods))) * rng.lognormal(
        0, 0.5, (agents, 1)
    )
    return panel * (rng.random(panel.shape) < observed)
