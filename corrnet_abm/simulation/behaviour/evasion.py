"""After an investigation nearby, offenders may hide, at the cost of part of their cut."""

from typing import TYPE_CHECKING

from corrnet_abm.simulation.scandal import USUAL_TERMS, Terms

if TYPE_CHECKING:
    from corrnet_abm.simulation.person import News, Person

LYING_LOW, HIDING = 6, 24  # how many periods each lasts
BLURRED = Terms(share=0.8, blur=1.0)
SHARE_BEHIND_A_FRONT = 0.7
TRIES = 20  # to find an honest front man


def terms(person: "Person") -> Terms:
    """The latest news that alarmed them decides, among three equally likely ways to hide."""
    evasion, period = person.model.settings.behaviour.evasion, person.model.period
    for news in reversed(person.heard if evasion else ()):
        if period - news.period > HIDING:
            break
        # One draw for each period, so that a raid on ten co-offenders is one alarm.
        if person.draw("alarm", news.period) < evasion:
            way = int(3 * person.draw("way to hide", news.period))
            if way == 0:
                return Terms(share=0) if period - news.period <= LYING_LOW else USUAL_TERMS
            front_man = _front_man(person, news) if way == 1 else None
            return Terms(SHARE_BEHIND_A_FRONT, front_man=front_man) if front_man else BLURRED
    return USUAL_TERMS


def _front_man(person: "Person", news: "News") -> int | None:
    model = person.model
    for attempt in range(TRIES):
        agent = 1 + int(person.draw("front man", news.period, attempt) * model.population.people)
        if not model.person(agent).scandals:
            return agent
    return None
