"""The report of a prediction study."""

from corrnet_abm.experiments.prediction.result import Prediction
from corrnet_abm.experiments.prediction.tasks import TASKS
from corrnet_abm.report.charts import whiskers
from corrnet_abm.report.page import Page, Section

METHOD = (
    "At each split, predictors see the earlier scandals alone, and rank every candidate. Chance is "
    "the share of candidates to whom the event happened, and lift is average precision over chance."
)


def prediction_page(prediction: Prediction) -> Page:
    scores, scored = prediction.scores, prediction.scored
    charts = []
    for task, rows in scores.groupby("task", sort=False):
        by_method = scored[scored["task"] == task].groupby("method")["average_precision"]
        spread = by_method.agg(mean="mean", low="min", high="max").loc[rows["method"]]
        title = TASKS[task].capitalize()
        charts.append(whiskers(title, spread, "average precision", rows["chance"].iloc[0]))
    legend = (
        "Dots are means, bars run from the worst split to the best, and dotted lines are chance."
    )
    sections = [
        Section("Average precision", f"{METHOD} {legend}", charts, prediction.overview()),
        Section(
            "What there was to predict",
            "A split is the first date of the future. One with no event has no score.",
            table=prediction.counts(),
        ),
    ]
    facts = " ".join([f"{prediction.name}, base seed {prediction.seed}.", *prediction.notices])
    scenarios = [prediction.scenario] if prediction.scenario else []
    return Page("Who returns, and with whom?", facts, prediction.verdict(), sections, scenarios)
