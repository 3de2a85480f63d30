"""The docs' examples and the study scripts run, at small size."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import corrnet_abm as cn
from corrnet_abm.network.measures import NETWORK_MEASURES
from corrnet_abm.report.tables import key_table
from tests.other_world import other_world

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FEW = "--replicates=2"
SMALLER = {
    "sweep": [FEW],
    "sensitivity": ["--samples=8"],
    "validate": [FEW],
    "compare": [FEW],
    "critical": ["--replicates=5", "--size=50"],
    "predict": ["--task=returns"],
    "fit": ["--simulations=1000"],
}
FIGURES = {
    "policies": {"policies-map.svg", "policies-stop.svg"},
    "real_networks": {"critical.svg", "dismantling.svg"},
    "validation": {"validation-informed.svg", "validation-none.svg"},
    "where_it_works": {
        f"where-{key}.svg"
        for key in ("sharing_share", "periods", "sensitivity", "false_alarm_rate")
    },
}


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(text_of(p))], ids=lambda p: p.name
)
def test_the_examples_of_a_page_run_in_order(page, monkeypatch):
    payments, known = other_world(0, scandals=10)
    payments.assign(suspicious=payments["amount"] > 200).to_csv("payments.csv", index=False)
    known.rename("label").to_csv("known.csv", index_label="agent")
    cn.grow("brazil", 1).memberships().to_csv("cases.csv", index=False)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    namespace = {}
    for language, code in BLOCK.findall(text_of(page)):
        if named := re.match(r"# (\w+\.(py|toml))\n", code):
            Path(named[1]).write_text(code)
        elif language == "python":
            exec(code, namespace)
        else:
            for program, *words in map(shlex.split, code.splitlines()):
                assert program == "corrnet"
                command = [sys.executable, "-m", "corrnet_abm", *words, *SMALLER.get(words[0], [])]
                assert subprocess.run(command, check=True, capture_output=True).stdout


@pytest.mark.parametrize("script", sorted(ROOT.glob("scenarios/*.py")), ids=lambda p: p.name)
def test_a_study_script_runs_and_makes_figures_that_the_docs_have(script, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(script), "--quick"])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out
    made = {path.name for path in Path().glob("runs/figures/*")}
    assert made == FIGURES.get(script.stem, set())


def test_each_figure_of_the_docs_is_made_by_a_script_and_shown_on_a_page():
    stored = {path.name for path in ROOT.glob("docs/figures/*.svg")}
    assert stored == set().union(*FIGURES.values())
    assert all(any(name in text_of(page) for page in PAGES) for name in stored)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", text_of(linked).lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page.name, target, anchor)


def test_the_references_are_those_of_the_code():
    for key, *cells in key_table(cn.load_scenario("published")).to_numpy():
        assert f"| `{key}` | {' | '.join(cells)} |" in text_of(ROOT / "docs/scenarios.md")
    assert all(f"`{name}`" in text_of(ROOT / "docs/sweeps.md") for name in NETWORK_MEASURES)


def test_every_public_name_can_be_imported_and_is_in_the_reference():
    assert all(getattr(cn, name) is not None for name in cn.__all__)
    reference = text_of(ROOT / "docs/reference.md")
    assert [name for name in cn.__all__ if f"`{name}`" not in reference] == []
