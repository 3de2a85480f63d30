"""The one detector interface: a ledger goes in, and a score for each person comes out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.detection import baselines, red_flags
from corrnet_abm.detection.broker import Schemes, analyse, broker
from corrnet_abm.detection.information import InformationRanking, NoVariationError
from corrnet_abm.detection.outliers import outlier_scores
from corrnet_abm.errors import InputError, unknown
from corrnet_abm.files import import_named
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.result import Result

# A name, "module:name", an InformationRanking, an outlier model, or a function of a ledger. The
# function returns scores, higher for more suspect: a Series or dict by agent, an array in the order
# of `ledger.people`, or a DataFrame by agent with `score` and any columns that explain it.
type Method = str | Callable[[Ledger], Any] | Any

BASELINES: dict[str, Method] = {
    "random": baselines.random,
    "volume": baselines.volume,
    "payments": baselines.payments,
    "active_periods": baselines.active_periods,
    "counterparties": baselines.counterparties,
    "betweenness": baselines.betweenness,
    "pass_through": baselines.pass_through,
    "red_flags": red_flags.red_flags,
}
DETECTORS: dict[str, Method] = {"information": InformationRanking(), "broker": broker, **BASELINES}


@dataclass(frozen=True, eq=False)
class Detection(Result):
    """A ledger's people, most suspect first.

    Equal scores share a rank. Those of whom the method can say nothing come last, with no rank.
    """

    method: str
    ledger: Ledger
    ranking: pd.DataFrame  # rank, agent, score, and what the method adds to explain them
    ranker: InformationRanking | None = None  # fitted, where the method is the information ranking
    schemes: Schemes | None = None  # where the method is broker
    flags: red_flags.Flags | None = None  # where the method is red_flags

    def __repr__(self) -> str:
        return f"Detection by {self.method}\n{self.ranked.head(10).to_string(index=False)}"

    @property
    def ranked(self) -> pd.DataFrame:
        """The rows of `ranking` that have a rank."""
        return self.ranking[self.ranking["rank"].notna()]

    @property
    def scores(self) -> pd.Series:
        return self.ranking.set_index("agent")["score"]


def detect(ledger: Ledger, method: Method = "information") -> Detection:
    """Rank a ledger's people. Those whom a detector leaves out or scores NaN come last."""
    require_ledger(ledger)
    detector, ranker, schemes, flags = resolve(method), None, None, None
    if ledger.people.empty:
        raise NoVariationError("The ledger has no people to rank.")
    if isinstance(detector, InformationRanking):
        ranker = type(detector)(**detector.get_params()).fit(ledger.sparse_panel())
        table = _information_table(ranker, ledger.people)
    elif detector is broker:
        table, schemes = analyse(ledger)
    elif detector is red_flags.red_flags:
        table, flags = red_flags.analyse(ledger)
    else:
        table = _as_table(_call(detector, ledger, method), ledger.people, name_of(method))
    ranking = table.sort_values("score", ascending=False, kind="stable").reset_index()
    score = ranking["score"]
    has_say = score > 0 if ranker or detector in BASELINES.values() else score.notna()
    if schemes:  # Below the last member of a group, its scores only break ties.
        has_say = (ranking["lead"] | (ranking["groups"] > 0))[::-1].cummax()[::-1]
    ranking.insert(0, "rank", _shared_ranks(score).where(has_say))
    return Detection(name_of(method), ledger, ranking, ranker, schemes, flags)


def require_ledger(ledger: object) -> None:
    if not isinstance(ledger, Ledger):
        raise InputError("A detector takes a Ledger: get one from read_ledger or model.ledger().")


def _shared_ranks(falling: pd.Series) -> pd.Series:
    """Such as 1, 2, 2, 4. Scores that differ only by rounding are equal."""
    is_tied = np.isclose(falling, falling.shift(), rtol=1e-13, atol=0)
    places = np.where(is_tied, 0, np.arange(1, len(falling) + 1))
    return pd.Series(np.maximum.accumulate(places), dtype="Int64")


def detect_or_abstain(ledger: Ledger, method: Method) -> Detection:
    """As `detect`, but a ledger too thin for the method ranks nobody, as simulations need."""
    try:
        return detect(ledger, method)
    except NoVariationError:
        nobody = {"rank": pd.array([], "Int64"), "agent": ledger.people[:0], "score": np.empty(0)}
        return Detection(name_of(method), ledger, pd.DataFrame(nobody))


def resolve(method: Method) -> InformationRanking | Callable[[Ledger], Any]:
    """The detector that a name or an object stands for."""
    detector = method
    if isinstance(method, str):
        if ":" not in method and method not in DETECTORS:
            raise unknown("detector", method, DETECTORS)
        detector = DETECTORS[method] if method in DETECTORS else import_named(method)
    if isinstance(detector, type):
        try:
            detector = detector()
        except TypeError as error:
            raise InputError(f"{method} cannot be used as a detector: {error}.") from None
    if isinstance(detector, InformationRanking):
        return detector
    if hasattr(detector, "fit"):
        return partial(outlier_scores, detector)
    if not callable(detector):
        raise InputError(f"{method} is neither a function of a ledger nor an outlier model.")
    return detector


def name_of(method: Method) -> str:
    if isinstance(method, str):
        return method
    if isinstance(method, InformationRanking):
        return "information"
    return str(getattr(method, "__name__", type(method).__name__))


def _call(detector: Callable[[Ledger], Any], ledger: Ledger, method: Method) -> Any:
    try:
        return detector(ledger)
    except Exception as error:
        if isinstance(error, InputError) or not (isinstance(method, str) and ":" in method):
            raise
        raise InputError(f"{method} failed. {type(error).__name__}: {error}") from error


def _information_table(ranker: InformationRanking, people: pd.Index) -> pd.DataFrame:
    columns = {
        "score": ranker.increments_,
        "information": ranker.information_,
        "core": np.arange(len(people)) < len(ranker.core_),
    }
    return pd.DataFrame(columns, people[ranker.ranking_])


def _as_table(scores: Any, people: pd.Index, name: str) -> pd.DataFrame:
    try:
        if not isinstance(scores, pd.DataFrame | pd.Series | dict):
            scores = pd.Series(np.asarray(scores, float).reshape(len(people)), people)
        table = scores if isinstance(scores, pd.DataFrame) else pd.DataFrame({"score": scores})
        if len(table) and not table.index.isin(people).any():
            raise ValueError("none of its labels is an agent")
        return table.astype({"score": float}).reindex(people)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"The detector {name} must return a score for each of ledger.people, as a Series by "
            f"agent or an array of {len(people):,} numbers ({error})."
        ) from None
