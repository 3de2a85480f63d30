from pathlib import Path

import matplotlib as mpl
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from nbclient import NotebookClient

import corrnet_abm as cn
from corrnet_abm.report import charts, notebook

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.ipynb"
ODD = r"$\nonsense^$"  # As a formula, this would fail to draw.


def chart_of(name):
    curves = {name: pd.Series([1, 2], [name, "b"]), "_other": pd.Series([2, 1], [name, "b"])}
    return charts.lines(name, curves, name, marks={name: 1})


def test_users_text_stays_text_when_restyled_while_their_own_formulas_work():
    chart = chart_of(ODD)
    assert chart.svg().count(f">{ODD}<") == 6 and ">_other<" in chart.svg()
    chart.axes[0].set(xlabel=r"$\alpha$")
    chart.axes[0].legend(handles=chart.axes[0].lines[:1])
    chart.savefig("chart.pdf")
    assert chart.svg().count(f">{ODD}<") == 6 and "\N{GREEK SMALL LETTER ALPHA}" in chart.svg()


def test_a_saved_chart_has_nothing_clipped_and_text_that_can_be_edited():
    chart = chart_of("a rather long name")
    chart.axes[0].tick_params(labelsize=24)
    chart.savefig("chart.png", dpi=60)
    picture = imread("chart.png")
    assert all((edge == 1).all() for edge in (picture[[0, -1]], picture[:, [0, -1]]))
    chart.savefig("chart.pdf")
    pdf = Path("chart.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_users_settings_replace_ours_and_are_left_as_they_were():
    with mpl.rc_context({"font.size": 14, "axes.prop_cycle": mpl.cycler(color=["red"])}):
        before = dict(mpl.rcParams)
        chart = chart_of("broker")
        assert dict(mpl.rcParams) == before
    chart.savefig("chart.svg")
    axes = chart.axes[0]
    assert axes.lines[0].get_color() == "red"
    assert {label.get_size() for label in axes.get_yticklabels()} == {14}


@pytest.mark.parametrize("name", ["a.svg", "a.png", "a.pdf"])
def test_save_replaces_its_own_charts_and_no_other_file(name):
    noise = pd.DataFrame(np.random.default_rng(0).random((400, 400)))
    charts.save(charts.heat_map("A large file", noise), name)
    large = Path(name).stat().st_size
    charts.save(chart_of("small"), name)
    assert Path(name).stat().st_size < 100_000 < large
    Figure().savefig(name)
    with pytest.raises(cn.InputError, match="not a corrnet chart"):
        charts.save(chart_of("small"), name)


def test_a_notebook_leaves_out_what_has_no_room_and_says_so(monkeypatch):
    panel = pd.DataFrame(np.random.default_rng(0).random((6, 8))).assign(agent=list("abcdef"))
    detection = cn.detect(cn.read_ledger(panel))
    assert "left out" not in (whole := detection._repr_html_()) and whole.count("<h1") == 1
    monkeypatch.setattr(notebook, "MAX_CHARACTERS", 5000)
    cut = detection._repr_html_()
    assert "left out" in cut and "<table" in cut and len(cut) < 7000 < len(whole)


def test_the_tutorial_is_stored_bare_and_runs():
    book = nbformat.read(TUTORIAL, as_version=4)
    cells = [cell for cell in book.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    NotebookClient(book, timeout=300).execute()
    shown = [output.get("data", {}) for cell in cells for output in cell.outputs]
    assert sum("<svg" in data.get("text/html", "") for data in shown) == 4
    assert any("image/png" in data for data in shown)
    assert Path("recall.pdf").exists() and len(nbformat.writes(book)) < 1_500_000
