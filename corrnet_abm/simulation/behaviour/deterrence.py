"""People weigh a cut against the risk that they see, after Becker (1968) and Hammond (2000)."""

import math
from statistics import NormalDist
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel
    from corrnet_abm.simulation.person import Person
    from corrnet_abm.simulation.scandal import Scandal

PENALTY = 10  # what a conviction is felt to cost at full deterrence, in median cuts
APPETITE_SPREAD = 1.0  # of the log of the appetite for risk, between people
# What a fresh conviction adds to fear: that of a co-offender, and anyone's over the population.
NEAR_WEIGHT, NEWS_WEIGHT = 0.25, 10

# By model: the latest fear from the news, and the period, convictions and memory that it was for.
_news: WeakKeyDictionary["CorruptionModel", tuple[tuple[int, ...], float]] = WeakKeyDictionary()


def dares(person: "Person", cut: float) -> bool:
    """Whether the cut, if they get away with it, outweighs the penalty if they do not."""
    settings = person.model.settings
    if not settings.behaviour.deterrence:
        return True
    penalty = settings.behaviour.deterrence * PENALTY * settings.flows.take_per_member
    risk = perceived_risk(person)
    return (1 - risk) * appetite(person) * cut >= risk * penalty


def stays(person: "Person", scandal: "Scandal") -> bool:
    if not person.model.settings.behaviour.deterrence:
        return True
    return dares(person, scandal.expected_cut(person.unique_id))


def appetite(person: "Person") -> float:
    """A lasting trait, whose median is 1."""
    return math.exp(NormalDist(0, APPETITE_SPREAD).inv_cdf(max(person.draw("appetite"), 1e-12)))


def perceived_risk(person: "Person") -> float:
    near = sum(_freshness(person.model, news.period) for news in person.heard if news.convicted)
    return 1 - math.exp(-NEAR_WEIGHT * near - _fear_from_news(person.model))


def _fear_from_news(model: "CorruptionModel") -> float:
    moment = model.period, len(model.convictions), model.settings.behaviour.memory
    if model not in _news or _news[model][0] != moment:
        remembered = sum(_freshness(model, period) for period in model.convictions.values())
        _news[model] = moment, NEWS_WEIGHT * remembered / model.population.people
    return _news[model][1]


def _freshness(model: "CorruptionModel", period: int) -> float:
    return math.pow(0.5, (model.period - period) / model.settings.behaviour.memory)
