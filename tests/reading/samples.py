"""Small files for the reader's tests."""

from pathlib import Path

import corrnet_abm as cn

HERE = Path(__file__).parent
HEAD = "date,agent,amount\n"


def saved(text, name="list.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def read(text, **options):
    return cn.read_ledger(saved(text, "ledger.csv"), **options)


def months(amounts):
    return HEAD + "".join(
        f'2020-{month:02}-15,a,"{amount}"\n' for month, amount in enumerate(amounts, 1)
    )
