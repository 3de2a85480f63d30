"""The marks by which a simulated economy is set beside real ledgers."""

import numpy as np
import pandas as pd


def marks(payments):
    """Of a table with date, payer, payee and amount."""
    dates = pd.to_datetime(payments["date"]).dt
    table = payments.assign(
        tie=payments.groupby(["payer", "payee"]).ngroup(),
        year=dates.year,
        month=dates.to_period("M"),
    )
    counts = np.sort(pd.concat([table["payer"], table["payee"]]).value_counts())
    ranks = 2 * np.arange(1, len(counts) + 1) - len(counts) - 1
    months = table.groupby(["tie", "year"])["month"].nunique()
    regular = months[months >= 3].reset_index().query(f"year < {table['year'].max()}")
    next_year = pd.MultiIndex.from_arrays([regular["tie"], regular["year"] + 1])
    by_month = table.groupby("month").size()
    return pd.Series(
        {
            "gini": ranks @ counts / len(counts) / counts.sum(),
            "ties ending": 1 - next_year.isin(months.index).mean(),
            "one-month ties": (table.groupby("tie")["month"].nunique() == 1).mean(),
            "whole": (table["amount"] % 1 == 0).mean(),
            "hundreds": (table["amount"] % 100 == 0).mean(),
            "repeated": table.duplicated(["tie", "amount"]).mean(),
            "spread": np.log(table["amount"][table["amount"] > 0]).std(),
            "swing": by_month.std() / by_month.mean(),
        }
    )
