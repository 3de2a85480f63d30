"""A predictor that learns from simulations of the growth rule, fitted to the past alone."""

from itertools import repeat

import numpy as np
from sklearn.linear_model import LogisticRegression

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.execution.replicates import replicate_seed
from corrnet_abm.experiments.fitting import LEAST_SIMULATIONS, estimate, fitted_scenario
from corrnet_abm.experiments.observed import observe
from corrnet_abm.experiments.prediction.tasks import Features, candidates_of, features, outcomes
from corrnet_abm.network.growth import grow
from corrnet_abm.network.network import Network
from corrnet_abm.scenario import load_scenario

# The simulated futures are this many times as long as the past. The true length is not looked at.
HORIZON = 0.7
TRAINING_PEOPLE = 30_000  # in all the simulated pasts together
MAX_HISTORIES = 60
# Of each history, this many candidates with no event are kept, weighted to stand for all of them.
KEPT_WITHOUT_EVENT = 3000


class Learner:
    """A logistic regression for each task, trained on histories that resemble this past."""

    def __init__(self, past: Network, seed: int) -> None:
        observed = observe(past)
        parameters = estimate(observed, 2 * LEAST_SIMULATIONS, seed, repeat({"jobs": 1}))
        longer = {"growth.scandals": round(past.n_scandals * (1 + HORIZON))}
        scenario = load_scenario(fitted_scenario(observed, parameters), longer)
        count = min(-(-TRAINING_PEOPLE // past.n_people), MAX_HISTORIES)
        self._histories = [grow(scenario, replicate_seed(seed, each)) for each in range(count)]
        self._scandals, self._seed = past.n_scandals, seed

    def scores(self, task: str, columns: Features) -> Floats:
        """The log odds of the event, for candidates with these features."""
        rng = np.random.default_rng(self._seed)
        examples = [self._examples(task, history, rng) for history in self._histories]
        inputs, events, weights = map(np.concatenate, zip(*examples, strict=True))
        if len(np.unique(events)) < 2:  # The simulations have nothing to teach.
            return np.zeros(len(columns["record"]))
        model = LogisticRegression(solver="newton-cholesky", tol=1e-9).fit(inputs, events, weights)
        # Column by column, so that candidates with equal features get exactly equal scores.
        terms = (
            _scaled(*column) * w for column, w in zip(columns.items(), model.coef_[0], strict=True)
        )
        return np.asarray(sum(terms) + model.intercept_[0])

    def _examples(
        self, task: str, history: Network, rng: np.random.Generator
    ) -> tuple[Floats, Bools, Floats]:
        past, future = history.up_to(self._scandals), history.memberships()
        candidates = candidates_of(task, past)
        events = outcomes(candidates, past, future[future["scandal"] > self._scandals])
        without = np.flatnonzero(~events)
        kept = rng.choice(without, min(KEPT_WITHOUT_EVENT, len(without)), replace=False)
        rows = np.append(np.flatnonzero(events), kept)
        columns = features(task, past, candidates.select(rows))
        inputs = np.column_stack([_scaled(*column) for column in columns.items()])
        return inputs, events[rows], np.where(events[rows], 1, len(without) / max(len(kept), 1))


def _scaled(name: str, values: Floats) -> Floats:
    """Logarithms, since chances tend to multiply. Two of the features can be zero."""
    values = values.astype(float)
    if name == "nearness":
        return values
    return np.log1p(values) if name == "common_neighbours" else np.log(values)
