"""The question that each method answers, and its answer in words."""

from corrnet_abm.detection.broker.scores import FALSE_DISCOVERY_RATE
from corrnet_abm.detection.detectors import Detection
from corrnet_abm.errors import counted, listed

QUESTIONS = {
    "red_flags": "Who trips the usual audit tests?",
    "broker": "Who is in several schemes?",
    "information": "Who tells most about the whole ledger?",
}
ENOUGH_PERIODS = 24  # for broker: see the curve in docs/findings.md
REFUNDS = "Refunds count at their size, and are not taken off."


def conclusion(detection: Detection) -> str:
    people, ranked = len(detection.ranking), len(detection.ranked)
    if detection.schemes:
        text = _describe_leads(int(detection.ranking["lead"].sum()), people)
        if (periods := len(detection.schemes.periods)) < ENOUGH_PERIODS:
            text += (
                f" With only {counted(periods, 'period')}, most repeat offenders would not show: "
                f"that takes {ENOUGH_PERIODS} or more."
            )
        return text
    if detection.flags:
        if not ranked:
            return f"None of the {people:,} agents trips an audit test."
        first = listed(detection.ranked["agent"][:3])
        text, rest = (
            f"Audit tests flag {ranked:,} of the {people:,} agents, led by {first}.",
            "no flag",
        )
    elif ranker := detection.ranker:
        text = (
            f"A core of {len(ranker.core_):,} of the {people:,} agents holds "
            f"{ranker.information_[len(ranker.core_) - 1]:.1%} of the information about the "
            "ledger's hidden factors."
        )
        rest = "nothing to add, such as one payment or an amount that never varies"
    else:
        text = f"{ranked:,} of the {people:,} agents are ranked by {detection.method}."
        text, rest = text + f" {REFUNDS}" * (detection.method == "volume"), "no score"
    return text + f" Not ranked: {people - ranked:,} with {rest}." * (ranked < people)


def _describe_leads(leads: int, people: int) -> str:
    claim = "in two or more schemes whose payments move as shares of one take"
    if not leads:
        return f"There are no leads: none of the {people:,} agents is clearly {claim}."
    return (
        f"Leads: {leads:,} of the {people:,} agents are {claim}. At most "
        f"{FALSE_DISCOVERY_RATE:.0%} of them are expected to be there by chance. Lawful "
        "arrangements can share out an income too."
    )
