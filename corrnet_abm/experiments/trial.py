"""One seeded run as a measure sees it, and the measures that have names."""

import hashlib
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from corrnet_abm.errors import unknown
from corrnet_abm.files import import_named, unused_name
from corrnet_abm.network.growth import grow
from corrnet_abm.network.measures import NETWORK_MEASURES
from corrnet_abm.network.network import Network
from corrnet_abm.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd

    from corrnet_abm.detection.detectors import Method
    from corrnet_abm.ledger.ledger import Ledger
    from corrnet_abm.simulation.model import CorruptionModel

# A number, or several by name.
type Measure = Callable[["Trial"], float | Mapping[str, float]]

MODEL_MEASURES = {
    "money_diverted": "money_diverted",
    "flagged_payments": "n_flagged",
    "convictions": "n_convictions",
    "honest_investigated": "n_honest_investigated",
}


class Trial:
    """Each part is made when first asked for, so measures of the network alone never run Mesa."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.seed = scenario, seed
        self._scores: dict[str, pd.Series] = {}

    @cached_property
    def network(self) -> Network:
        scenario = self.scenario
        budgets = [change.get("enforcement.budget") for change in scenario.changes.values()]
        if scenario.enforcement.budget or any(budgets):
            return self.model.network
        return grow(scenario, self.seed)

    @cached_property
    def model(self) -> "CorruptionModel":
        """Run to its end."""
        from corrnet_abm.simulation.model import CorruptionModel

        model = CorruptionModel(self.scenario, self.seed)
        model.run_model()
        return model

    @cached_property
    def ledger(self) -> "Ledger":
        return self.model.ledger()

    @cached_property
    def truth(self) -> "pd.DataFrame":
        return self.model.truth()

    def _scores_of(self, name: str, method: "Method") -> "pd.Series":
        from corrnet_abm.detection.detectors import detect_or_abstain

        if name not in self._scores:
            self._scores[name] = detect_or_abstain(self.ledger, method).scores
        return self._scores[name]


def measure_run(measures: Mapping[str, Measure], scenario: Scenario, seed: int) -> dict[str, float]:
    trial, row = Trial(scenario, seed), dict[str, float]()
    for name, function in measures.items():
        value = function(trial)
        if isinstance(value, Mapping):
            row |= {f"{name}.{part}": float(number) for part, number in value.items()}
        else:
            row[name] = float(value)
    return row


def named_measures(measures: Sequence[str | Measure] | Mapping[str, Measure]) -> dict[str, Measure]:
    if isinstance(measures, Mapping):
        return dict(measures)
    named: dict[str, Measure] = {}
    for each in [measures] if isinstance(measures, str) else measures:
        if isinstance(each, str):
            named[each] = _by_name(each)
        else:
            name = getattr(each, "__name__", "measure").replace("<lambda>", "measure")
            named[unused_name(name, [*named, "replicate", "seed"])] = each
    return named


def fingerprint(measure: object) -> str:
    """Changes with a user's code and its arguments, so that two versions' rows are not mixed."""
    return hashlib.sha256(_spelt_out(measure).encode()).hexdigest()[:16]


def _spelt_out(thing: object) -> str:
    if isinstance(thing, partial):
        return " ".join(map(_spelt_out, [thing.func, *thing.args, *thing.keywords.values()]))
    if str(getattr(thing, "__module__", "")).startswith("corrnet_abm."):
        return ""  # Its name says which it is, and its source may change between releases.
    if not inspect.isfunction(thing):
        return re.sub(" at 0x\\w+", "", repr(thing))
    try:
        return inspect.getsource(thing)
    except OSError:  # typed at a prompt
        return thing.__code__.co_code.hex() + _spelt_out(thing.__code__.co_consts)


def _by_name(name: str) -> Measure:
    """A network or model measure, `detector.metric`, `detector.hub_metric`, or `module:name`."""
    if name in NETWORK_MEASURES:
        return partial(_of_network, name)
    if name in MODEL_MEASURES:
        return partial(_of_model, MODEL_MEASURES[name])

    from corrnet_abm.detection.detectors import DETECTORS, resolve
    from corrnet_abm.experiments.scoring import METRICS

    detector, _, metric = name.rpartition(".")
    if detector and metric.removeprefix("hub_") in METRICS:
        return partial(_of_detector, detector, resolve(detector), metric)
    if ":" in name:
        return import_named(name)  # type: ignore[no-any-return]
    scored = [f"{detector}.average_precision" for detector in DETECTORS]
    raise unknown("measure", name, [*NETWORK_MEASURES, *MODEL_MEASURES, *scored])


def _of_network(name: str, trial: Trial) -> float:
    return NETWORK_MEASURES[name](trial.network)


def _of_model(attribute: str, trial: Trial) -> float:
    return float(getattr(trial.model, attribute))


def _of_detector(name: str, method: "Method", metric: str, trial: Trial) -> float:
    from corrnet_abm.experiments.scoring import score

    target = "hub" if metric.startswith("hub_") else "recidivist"
    return score(trial._scores_of(name, method), trial.truth[target])[metric.removeprefix("hub_")]
