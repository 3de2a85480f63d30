"""Three questions put to one ledger."""

from dataclasses import dataclass, field

from corrnet_abm.detection.detectors import Detection, detect, require_ledger
from corrnet_abm.detection.verdicts import QUESTIONS, conclusion
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.result import Result


@dataclass(frozen=True, eq=False)
class Audit(Result):
    ledger: Ledger
    detections: dict[str, Detection]  # by method
    unanswered: dict[str, str] = field(default_factory=dict)  # by method: why it could not be used

    def __repr__(self) -> str:
        return "\n".join(f"{method}: {answer}" for method, answer in self.answers().items())

    def answers(self) -> dict[str, str]:
        """By method: its conclusion, or why it has none."""
        answers = {method: conclusion(found) for method, found in self.detections.items()}
        return answers | {method: f"No answer. {why}" for method, why in self.unanswered.items()}

    def verdict(self) -> str:
        answers = self.answers()
        return "\n\n".join(
            f"{QUESTIONS.get(method, '')} {answers[method]}".strip() for method in answers
        )


def audit(ledger: Ledger, *made: Detection) -> Audit:
    """Rank a ledger by `red_flags`, `broker` and `information`, as far as it allows each.

    Detections of it that you have `made` already are used as they are, and may add other methods.
    """
    require_ledger(ledger)
    if any(not isinstance(each, Detection) or each.ledger is not ledger for each in made):
        raise InputError("After the ledger, give only results of `detect` on that same ledger.")
    given, detections, unanswered = {each.method: each for each in made}, {}, {}
    for method in QUESTIONS | given:
        try:
            detections[method] = given.get(method) or detect(ledger, method)
        except InputError as error:
            unanswered[method] = str(error)
    return Audit(ledger, detections, unanswered)
