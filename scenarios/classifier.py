"""Is the data fit for machine learning? A standard classifier on payments, beside trivial rules.

It is trained on some seeds and tested on others. Pass --quick for a small trial.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score, roc_auc_score

import corrnet_abm as cn

QUICK = "--quick" in sys.argv
TRAINING, TESTING = (range(1), range(1, 3)) if QUICK else (range(100, 106), range(200, 210))
SCENARIO = cn.load_scenario("brazil", {"growth.scandals": 15} if QUICK else {})
ONE_ROW = ["place", "period", "day", "amount"]


def examples(seed):
    """Features of each payment that use no label, and the labels."""
    model = cn.CorruptionModel(SCENARIO, seed)
    model.run_model()
    payments = model.payments()
    tie = payments.assign(log=np.log(payments["amount"])).groupby(["payer", "payee"])
    features = pd.DataFrame(
        {
            "place": payments.groupby("period").cumcount()
            / payments.groupby("period")["payer"].transform("size"),
            "period": payments["period"],
            "day": payments["date"].dt.day,
            "amount": payments["amount"],
            "tie_periods": tie["period"].transform("nunique"),
            "tie_span": tie["period"].transform("max") - tie["period"].transform("min"),
            "tie_payments": tie["period"].transform("size"),
            "tie_spread": tie["log"].transform("std"),
            **{
                side: payments.groupby(side)["period"].transform("size")
                for side in ("payer", "payee")
            },
        }
    )
    return features, payments["illicit"]


def trained(features, labels):
    # Every illicit row, and a tenth of the lawful ones.
    used = labels.to_numpy() | (np.arange(len(labels)) % 10 == 0)
    classifier = HistGradientBoostingClassifier(random_state=0).fit(features[used], labels[used])
    return lambda table: classifier.decision_function(table[features.columns])


features, labels = (pd.concat(part) for part in zip(*map(examples, TRAINING), strict=True))
METHODS = {
    "a row's place in its period": lambda table: table["place"],
    "its amount": lambda table: table["amount"],
    "a pair active in 6 to 24 periods": lambda table: table["tie_periods"].between(6, 24),
    "boosting on place, date and amount": trained(features[ONE_ROW], labels),
    "boosting on the tie and its accounts too": trained(features, labels),
}
rows = []
for features, labels in map(examples, TESTING):
    # This one is tested on the very run that it saw, so it can remember when each scandal paid.
    within = {"place, date and amount, within a run": trained(features[ONE_ROW][::2], labels[::2])}
    features, labels = features[1::2], labels[1::2]
    for name, method in (METHODS | within).items():
        scores = method(features)
        rows.append(
            (
                name,
                roc_auc_score(labels, scores),
                average_precision_score(labels, scores),
                labels.mean(),
            )
        )
table = pd.DataFrame(rows, columns=["method", "roc_auc", "average_precision", "chance"])
print(table.groupby("method", sort=False).agg(["mean", "sem"]).round(3).to_string())
