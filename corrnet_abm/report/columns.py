"""What each column of a ledger's report means."""

import pandas as pd

from corrnet_abm.detection.red_flags import TESTS
from corrnet_abm.detection.verdicts import REFUNDS

MEANINGS = {
    "rank": "The place by this method. Equal scores share one.",
    "agent": "A person or body that the ledger names.",
    "payments": "The number of payments made and received.",
    "volume": f"The money paid and received. {REFUNDS}",
    "gain": "The share of all information that the agent adds to those above.",
    "cumulative": "The share that the agents down to this one hold together.",
    "core": "Whether the agent is among the first, who together hold the chosen share.",
    "stability": "How often the agent stays in the core when the periods are drawn again.",
    "groups": "The schemes that the agent is more likely in than not.",
    "test": "The audit test behind the reason.",
    "findings": "The sets of payments that trip a test.",
    "at_stake": "The money in all the row's findings, each payment once. It is no proven loss.",
    "method": "The method that gives the reason.",
    "date": "The day of the payment, or its period where the file gives no day.",
    "payer": "Who paid.",
    "payee": "Who was paid.",
    "amount": "The sum as it was read.",
    "flags": "The audit tests that the payment trips.",
    "file": "The file that holds the payment.",
    "row": "Its row, as a spreadsheet numbers them. Further columns are the file's own.",
    "counterparty": "Who paid the agent, or was paid by it.",
    "received": "Money in, less refunds.",
    "paid": "Money out, less refunds.",
}
SCORES = {
    "red_flags": "How unusual the findings are for this ledger and payee. Above 1 is rare.",
    "broker": "The number of schemes, beyond a first, that the agent is expected to be in.",
    "volume": MEANINGS["volume"],
    "payments": MEANINGS["payments"],
    "active_periods": "The number of periods with a payment.",
    "counterparties": "The number of different agents dealt with.",
    "betweenness": "How many shortest chains of payments between others pass through the agent.",
    "pass_through": "The periods in which the agent paid on what it received, as a sum of shares.",
    "random": "A number that owes nothing to conduct.",
}


def terms(table: pd.DataFrame, method: str = "") -> dict[str, str]:
    """The meaning of each of our columns in a table, and of each audit test that it names."""
    meanings = MEANINGS | {
        "score": SCORES.get(method, f"What {method} gave; higher is more suspect.")
    }
    ours = table.loc[:, :"row"] if "row" in table else table
    named = set(ours["test"]) if "test" in ours else set()
    tests = {name: test.meaning for name, test in TESTS.items() if name in named}
    return {name.replace("_", " "): meanings[name] for name in ours if name in meanings} | tests
