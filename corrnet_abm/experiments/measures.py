"""What a study measures in each trial: functions, and the measures that have names."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from corrnet_abm.errors import unknown
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.experiments.world import World
from corrnet_abm.files import import_named, unused_name
from corrnet_abm.network.measures import NETWORK_MEASURES
from corrnet_abm.scenario import Scenario

if TYPE_CHECKING:
    from corrnet_abm.detection.detectors import Method

# A number, or several by name.
type Measure = Callable[[Trial], float | Mapping[str, float]]

MODEL_MEASURES = {
    "money_diverted": "money_diverted",
    "flagged_payments": "n_flagged",
    "convictions": "n_convictions",
    "honest_investigated": "n_honest_investigated",
}


def measure_run(
    measures: Mapping[str, Measure], world: World, scenario: Scenario, seed: int
) -> dict[str, float]:
    trial, row = Trial(scenario, seed, world), dict[str, float]()
    for name, function in measures.items():
        value = function(trial)
        if isinstance(value, Mapping):
            row |= {f"{name}.{part}": float(number) for part, number in value.items()}
        else:
            row[name] = float(value)
    return row


def named_measures(
    measures: Sequence[str | Measure] | Mapping[str, Measure], world: World
) -> dict[str, Measure]:
    if isinstance(measures, Mapping):
        return dict(measures)
    named: dict[str, Measure] = {}
    for each in [measures] if isinstance(measures, str) else measures:
        if isinstance(each, str):
            named[each] = _by_name(each, world)
        else:
            name = getattr(each, "__name__", "measure").replace("<lambda>", "measure")
            named[unused_name(name, [*named, "point", "replicate", "seed"])] = each
    return named


def _by_name(name: str, world: World) -> Measure:
    """A measure of the network or the model, a series, `detector.metric`, or `module:name`."""
    if name in NETWORK_MEASURES:
        return partial(_of_network, name)
    if name in MODEL_MEASURES:
        return partial(_of_model, MODEL_MEASURES[name])
    if name in world.model_class.series_names:
        return partial(_of_model, name)

    from corrnet_abm.detection.detectors import DETECTORS, resolve
    from corrnet_abm.experiments.scoring import METRICS

    detector, _, metric = name.rpartition(".")
    if detector and _target_and_metric(metric)[1] in METRICS:
        return partial(_of_detector, detector, resolve(detector), metric)
    if ":" in name:
        return import_named(name)  # type: ignore[no-any-return]
    scored = [f"{detector}.average_precision" for detector in DETECTORS]
    raise unknown("measure", name, [*NETWORK_MEASURES, *MODEL_MEASURES, *world.own_series, *scored])


def _of_network(name: str, trial: Trial) -> float:
    return NETWORK_MEASURES[name](trial.network)


def _of_model(attribute: str, trial: Trial) -> float:
    return float(trial.series.reset_index()[attribute].iloc[-1])


def _of_detector(name: str, method: "Method", metric: str, trial: Trial) -> float:
    from corrnet_abm.experiments.scoring import score

    target, metric = _target_and_metric(metric)
    return score(trial.detection(name, method).scores, trial.truth[target])[metric]


def _target_and_metric(name: str) -> tuple[str, str]:
    """`hub_recall` is the recall of hubs, and plain `recall` is that of recidivists."""
    target = next((each for each in ("hub", "front_man") if name.startswith(each)), "recidivist")
    return target, name.removeprefix(f"{target}_")
