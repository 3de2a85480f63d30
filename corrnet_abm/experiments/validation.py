"""Every detector against the truth, over many seeds: of a simulated world, or of schemes that are
hidden in a user's ledger."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats
from corrnet_abm.detection.detectors import DETECTORS, Method, name_of, resolve
from corrnet_abm.errors import InputError, listed
from corrnet_abm.execution.replicates import (
    Resources,
    in_stages,
    replicate,
    replicate_seed,
    require_feasible,
)
from corrnet_abm.experiments.controls import ceiling, controls, score_of_counting
from corrnet_abm.experiments.planting import Host, PlantedTrial
from corrnet_abm.experiments.rivals import Boosting, account_features
from corrnet_abm.experiments.scoring import DEFAULT_BUDGET, Hits, aligned, pools, require_budget
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.experiments.validation_results import FACETS, PlantedValidation, Validation
from corrnet_abm.experiments.world import ModelLike, World
from corrnet_abm.files import unused_name
from corrnet_abm.ledger.ledger import Ledger, OneSidedError
from corrnet_abm.network.network import NetworkLike
from corrnet_abm.randomness import as_seed
from corrnet_abm.reading.ledgers import read_ledger
from corrnet_abm.reading.sources import Source
from corrnet_abm.scenario import Scenario, ScenarioLike

# Boosting is trained on enough runs to hold this many scandals, within these limits.
TRAINING_SCANDALS, TRAINING_RUNS = 500, (2, 8)
BANDS = {"size": (2, 4, 10), "life": (1, 10, 18)}  # where each band of planted scandals starts

type Trials = Callable[[Scenario, int], Trial]
type Record = tuple[str | float, ...]


def validate(
    scenario: ScenarioLike = "brazil",
    replicates: int = 20,
    *,
    detectors: Sequence[Method] | Mapping[str, Method] = (),
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    model: ModelLike = None,
    network: NetworkLike | None = None,
    ledger: Ledger | Source | None = None,
    **resources: Unpack[Resources],
) -> Validation:
    """Score the built-in detectors, and any `detectors` of your own, on the same simulated runs.

    With a `ledger`, the scenario's scandals and look-alikes are hidden in it, at its own scale.
    """
    world, seed = World.of(model, network), as_seed(seed)
    scenario, host = world.scenario(scenario), None
    require_budget(budget)
    require_feasible(1, replicates, resources)
    named = _named([detectors] if isinstance(detectors, str) else detectors)
    own = {name: resolve(method) for name, method in named.items()}
    trials: Trials = partial(Trial, world=world)
    if ledger is None:
        resources = world.within_memory([scenario], seed, resources)
    elif world.is_built_in:
        host = Host.of(ledger if isinstance(ledger, Ledger) else read_ledger(ledger))
        scenario, trials = host.scaled(scenario), partial(PlantedTrial, host)
    else:
        raise InputError("`ledger` plants the built-in schemes, and takes no `model` or `network`.")
    stages = in_stages(resources, 2)
    methods = DETECTORS | {"boosting": _train(trials, scenario, seed, next(stages))} | own
    job = partial(_score_run, trials, methods, budget)
    [rows] = replicate(job, [scenario], replicates, seed, **next(stages))

    def table(part: str, *columns: str) -> pd.DataFrame:
        records = [(number, *each) for number, row in enumerate(rows) for each in row.get(part, ())]
        return pd.DataFrame(records, columns=["replicate", *columns, "value"])

    result = Validation(
        scenario,
        seed,
        budget,
        table("scores", "detector", *FACETS),
        table("information", "detector"),
        table("controls", "control", "metric"),
        table("ceilings"),
        world.origin,
    )
    if not host:
        return result
    return PlantedValidation(
        **vars(result),
        found=table("found", "detector", "trait", "band"),
        files=listed(host.ledger.reading.files) if host.ledger.reading else "the ledger",
        limits=host.limits,
    )


def _named(detectors: Sequence[Method] | Mapping[str, Method]) -> dict[str, Method]:
    """A detector of the user's never takes the place of another with the same name."""
    pairs = (
        detectors.items()
        if isinstance(detectors, Mapping)
        else [(name_of(each), each) for each in detectors]
    )
    named: dict[str, Method] = {}
    for name, method in pairs:
        if not (isinstance(method, str) and method == name and name in DETECTORS):
            named[unused_name(name, [*DETECTORS, "boosting", *named])] = method
    return named


def _train(trials: Trials, scenario: Scenario, seed: int, resources: Resources) -> Boosting:
    """On seeds of its own, which no replicate has."""
    runs = int(np.clip(TRAINING_SCANDALS // scenario.growth.scandals, *TRAINING_RUNS))
    job, other_seed = partial(_examples, trials), replicate_seed(seed, 2**40)
    [rows] = replicate(job, [scenario], runs, other_seed, **resources)
    return Boosting.trained([(row["features"], row["wanted"]) for row in rows])


def _examples(trials: Trials, scenario: Scenario, seed: int) -> dict[str, Any]:
    trial = trials(scenario, seed)
    people = trial.ledger.people
    is_scored = people.isin(trial.truth.index)
    wanted = trial.truth.loc[people[is_scored], "recidivist"].to_numpy()
    return {"features": account_features(trial.ledger)[is_scored], "wanted": wanted}


def _score_run(
    trials: Trials, methods: Mapping[str, Method], budget: int, scenario: Scenario, seed: int
) -> dict[str, list[Record]]:
    trial, values = trials(scenario, seed), dict[str, Floats]()
    for name, method in methods.items():
        with suppress(OneSidedError):
            values[name] = aligned(trial.detection(name, method).scores, trial.truth.index)
    records = {
        "scores": list(_scores(trial.truth, values, budget)),
        "information": list(_information_held(trial, list(values), budget)),
    }
    if isinstance(trial, PlantedTrial):
        records["found"] = list(_found_by_scheme(trial, values))
        records["ceilings"] = [(score_of_counting(trial.incomes, trial),)]
    else:
        records["controls"] = list(controls(trial, values["broker"]))
        records["ceilings"] = [(ceiling(trial),)]
    return records


def _scores(truth: pd.DataFrame, values: Mapping[str, Floats], budget: int) -> Iterator[Record]:
    """Front men are a target of their own, where there are any."""
    targets = {name: pools(truth, name) for name in ("recidivist", "hub")}
    if "front_man" in truth and truth["front_man"].any():
        targets["front_man"] = {"all": np.ones(len(truth), bool)}
    for target, by_name in targets.items():
        for among, pool in by_name.items():
            wanted = truth[target].to_numpy()[pool]
            for name, scores in values.items():
                for metric, value in Hits.of(scores[pool], wanted).metrics(budget).items():
                    yield name, target, among, metric, value


def _information_held(trial: Trial, names: list[str], budget: int) -> Iterator[Record]:
    if ranker := trial.detection("information").ranker:
        for name in names:
            top = trial.detection(name).ranking["agent"][:budget]
            yield name, ranker.information_of(trial.ledger.people.get_indexer(top))


def _found_by_scheme(trial: PlantedTrial, values: Mapping[str, Floats]) -> Iterator[Record]:
    """A tie at the edge of the top counts as the share of it that would be picked."""
    truth = trial.truth
    seats = trial.network.memberships().merge(trial.scandals)
    seats = seats[seats["agent"].map(truth["recidivist"])]
    for name, scores in values.items():
        ranks = pd.Series(-scores, truth.index)
        above, through = ranks.rank(method="min") - 1, ranks.rank(method="max")
        in_top = ((truth["recidivist"].sum() - above) / (through - above)).clip(0, 1)
        for trait, starts in BANDS.items():
            labels = [f"{low} to {high - 1}" for low, high in pairwise(starts)]
            labels.append(f"{starts[-1]} or more")
            band = pd.cut(seats[trait], [*starts, np.inf], right=False, labels=labels)
            shares = seats["agent"].map(in_top).groupby(band, observed=True).mean()
            yield from ((name, trait, label, share) for label, share in shares.items())
