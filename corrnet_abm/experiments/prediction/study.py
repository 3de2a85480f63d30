"""Scoring predictors by splits in time, on a case list or on lists that a scenario grows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeGuard, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.errors import InputError, unknown
from corrnet_abm.execution.replicates import Resources, replicate, replicate_seed, require_feasible
from corrnet_abm.experiments.prediction.learning import Learner
from corrnet_abm.experiments.prediction.result import LEARNED, Prediction
from corrnet_abm.experiments.prediction.splits import Date, cases_of, label, split_at, split_dates
from corrnet_abm.experiments.prediction.tasks import (
    MAX_PEOPLE_FOR_PAIRS,
    TASKS,
    candidates_of,
    features,
    outcomes,
)
from corrnet_abm.files import import_named
from corrnet_abm.network.growth import grow
from corrnet_abm.network.network import Network
from corrnet_abm.randomness import as_seed
from corrnet_abm.reading.cases import read_cases
from corrnet_abm.reading.sources import Source
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario
from corrnet_abm.scenario.loading import BUILT_IN, describe

TOP = 10
REPLICATES = 5

# A function of the task's name, the past and a table of candidates. It returns a score for each row
# of that table, higher for the likelier; or None, to sit out the task.
type Predictor = Callable[[str, Network, pd.DataFrame], ArrayLike | None]


def predict(
    source: Source | Network | Scenario,
    replicates: int | None = None,
    *,
    predictors: Sequence[Predictor | str] = (),
    splits: Sequence[Date] = (),
    tasks: Sequence[str] = tuple(TASKS),
    scandal: str | None = None,
    person: str | None = None,
    date: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    sheets: Sequence[str] = (),
    seed: int = 0,
    **resources: Unpack[Resources],
) -> Prediction:
    """Score predictions of who offends again, and of new and renewed ties among known people.

    `source` is a dated case list, a `Network`, or a scenario, which grows `replicates` lists (5 by
    default). `splits` are the dates at which the future begins; for a scenario, scandals' numbers.
    `predictors` are your own functions, or their names as "module:name".
    """
    seed, own, tasks = as_seed(seed), _resolved(predictors), _checked(tasks)
    scenario, notices = None, []
    if is_scenario(source):
        lists = scenario = load_scenario(source)
        name, replicates = describe(scenario), REPLICATES if replicates is None else replicates
    elif replicates is not None:
        raise InputError("A case list is one history, so `replicates` is for scenarios only.")
    else:
        columns = {"scandal": scandal, "person": person, "date": date, "date_format": date_format}
        name, lists = _read(source, columns | {"encoding": encoding, "sheets": sheets})
        if undated := lists.loc[lists["date"].isna(), "scandal"].nunique():
            notices.append(f"Undated scandals, left out: {undated:,}.")
        lists, replicates = lists.dropna(subset="date"), 1
    require_feasible(1, replicates, resources)
    dates = _usable_dates(_cases(lists, replicate_seed(seed, 0)), splits, tasks)
    rows = replicate(partial(_score_split, lists, tasks, own), dates, replicates, seed, **resources)
    by_split, top = (_gathered(rows, dates, table) for table in ("scores", "top"))
    baselines = frozenset(by_split["method"]) - {LEARNED, *own}
    return Prediction(name, scenario, seed, by_split, top, baselines, tuple(notices))


def is_scenario(source: object) -> TypeGuard[ScenarioLike]:
    if isinstance(source, str | Path):
        return source in BUILT_IN or Path(source).suffix.lower() == ".toml"
    return isinstance(source, Scenario)


def average_precision(scores: Floats, events: Bools) -> float:
    """As scikit-learn's, which takes ten times as long on millions of pairs."""
    if not events.any():
        return float("nan")
    everyone, hits = np.sort(scores), np.sort(scores[events])
    hits_above = len(hits) - np.searchsorted(hits, hits)
    return float(np.mean(hits_above / (len(everyone) - np.searchsorted(everyone, hits))))


def _read(source: Source | Network, columns: dict[str, Any]) -> tuple[str, pd.DataFrame]:
    if isinstance(source, Network):
        return source.source or "a network", cases_of(source)
    name = Path(source).name if isinstance(source, str | Path) else "a case list"
    return name, read_cases(source, **columns)


def _cases(lists: Scenario | pd.DataFrame, seed: int) -> pd.DataFrame:
    return cases_of(grow(lists, seed)) if isinstance(lists, Scenario) else lists


def _checked(tasks: Sequence[str]) -> list[str]:
    chosen = [tasks] if isinstance(tasks, str) else list(tasks or TASKS)
    for task in set(chosen) - TASKS.keys():
        raise unknown("task", task, TASKS)
    return [task for task in TASKS if task in chosen]


def _resolved(predictors: Sequence[Predictor | str]) -> dict[str, Predictor]:
    found: dict[str, Predictor] = {}
    for each in predictors:
        function = import_named(each) if isinstance(each, str) and ":" in each else each
        if not callable(function):
            raise InputError(f'A predictor is a function, or module:name, and "{each}" is neither.')
        name = each if isinstance(each, str) else f"own:{getattr(each, '__name__', 'predictor')}"
        found[f"{name}-{len(found) + 1}" if name in found else name] = function
    return found


def _usable_dates(cases: pd.DataFrame, splits: Sequence[Date], tasks: list[str]) -> list[Date]:
    """The dates to split at. Any that cannot be used is refused now, before the work."""
    dates = split_dates(cases, [splits] if isinstance(splits, str | int) else list(splits))
    people = max(split_at(cases, date).past.n_people for date in dates)
    if people > MAX_PEOPLE_FOR_PAIRS and tasks != ["returns"]:
        raise InputError(
            f"Ties are predicted among at most {MAX_PEOPLE_FOR_PAIRS:,} known people, and the last "
            f'split has {people:,}. Give earlier `splits`, or `tasks="returns"`.'
        )
    return dates


def _score_split(
    lists: Scenario | pd.DataFrame,
    tasks: list[str],
    own: dict[str, Predictor],
    date: Date,
    seed: int,
) -> dict[str, pd.DataFrame]:
    split = split_at(_cases(lists, seed), date)
    past, scores, top = split.past, [], []
    learner = Learner(past, seed)
    for task in tasks:
        candidates = candidates_of(task, past)
        columns = features(task, past, candidates)
        table = pd.DataFrame(candidates.ids(past) | columns, copy=False)
        events = outcomes(candidates, past, split.future)
        counts = {"candidates": len(events), "events": int(events.sum())}
        built_in = {LEARNED: learner.scores(task, columns), **columns}
        for method, found in (*built_in.items(), *_own_scores(own, task, past, table)):
            names = {"task": task, "method": method}
            chance = counts["events"] / max(len(events), 1)
            quality = {"average_precision": average_precision(found, events), "chance": chance}
            scores.append(names | quality | counts)
            top += [names | pick for pick in _first_picks(table, found, events)]
    return {"scores": pd.DataFrame(scores), "top": pd.DataFrame(top)}


def _own_scores(
    own: dict[str, Predictor], task: str, past: Network, table: pd.DataFrame
) -> Iterator[tuple[str, Floats]]:
    for name, predictor in own.items():
        if (found := predictor(task, past, table.copy())) is None:
            continue
        if isinstance(found, pd.Series) and found.index.sort_values().equals(table.index):
            found = found.sort_index()
        scores = np.asarray(found, float)
        if scores.shape != (len(table),):
            raise InputError(
                f"{name} must return a score for each of the {len(table):,} candidates."
            )
        yield name, np.where(np.isnan(scores), -np.inf, scores)


def _first_picks(table: pd.DataFrame, scores: Floats, events: Bools) -> list[dict[str, Any]]:
    best = pd.Series(scores).nlargest(TOP).index
    picks = table.iloc[best].reindex(columns=["agent", "other"]).astype(object)
    picks.insert(0, "rank", np.arange(1, len(best) + 1))
    return list(picks.assign(score=scores[best], happened=events[best]).to_dict("records"))


def _gathered(rows: list[list[Mapping[str, Any]]], dates: list[Date], name: str) -> pd.DataFrame:
    tables = {
        (number, label(date)): row[name]
        for date, runs in zip(dates, rows, strict=True)
        for number, row in enumerate(runs)
    }
    table = pd.concat(tables, names=["replicate", "split", None])
    return table.reset_index(["replicate", "split"]).reset_index(drop=True)
