from itertools import repeat
from pathlib import Path

import pandas as pd
import pytest
from sklearn.ensemble import IsolationForest

import corrnet_abm as cn
from corrnet_abm.experiments.controls import ceiling
from corrnet_abm.experiments.fitting import estimate
from corrnet_abm.experiments.observed import observe


def test_the_critical_rate_is_the_published_one():
    scenario = cn.load_scenario("published", {"growth.scandals": 1000})
    found = cn.critical(scenario, 100, sizes=[100], jobs=1)
    assert found.critical_rate == pytest.approx(0.065, abs=0.005)
    assert found.estimate["low"] < found.critical_rate < found.estimate["high"]
    assert found.estimate["second_peak"] == pytest.approx(found.critical_rate, abs=0.012)
    assert found.by_size["critical_rate"].is_monotonic_decreasing and found.side == "above"


def test_a_scenario_can_lie_below_the_critical_rate_or_have_none():
    assert (
        cn.critical(cn.load_scenario("brazil", {"growth.recidivism_rate": 0.02}), 30, sizes=[]).side
        == "below"
    )
    assert cn.critical("brazil", 5, sizes=[1]).by_size["scandals"].tolist() == [65]
    with pytest.raises(cn.InputError, match="no critical rate"):
        cn.critical(cn.load_scenario("brazil", {"growth.scandals": 1}), 5, sizes=[])


TRUTH = pd.Series(
    {
        "recidivism_rate": 0.12,
        "repeat_probability": 0.3,
        "companion_probability": 0.6,
        "intercept": -5,
    }
)


def grown_from_the_truth(seed):
    return cn.grow(cn.load_scenario("brazil", {"growth": {**TRUTH, "scandals": 400}}), seed)


def test_a_shuffled_case_list_is_fitted_as_the_network_that_it_lists():
    cases = (
        grown_from_the_truth(1).memberships().rename(columns={"scandal": "Case", "agent": "Name"})
    )
    cases.assign(date=cases["Case"]).sample(frac=1, random_state=0).to_csv(
        "cases.csv", sep=";", index=False
    )
    fit = cn.fit("cases.csv", 3000, jobs=1)
    direct = estimate(observe(grown_from_the_truth(1)), 3000, 0, repeat({"jobs": 1}))
    assert fit.parameters.equals(direct)
    assert (fit.parameters.eval("high - low") < [0.01, 0.2, 0.3, 4]).all()
    checks = ["clustering", "assortativity", "mean_path", "new_ties", "renewed_ties"]
    assert fit.measures.loc[checks, "role"].eq("predicted").all()
    fit.save("fitted.toml")
    assert cn.load_scenario("fitted.toml") == fit.scenario


def test_each_parameter_is_fitted_without_bias_and_covered_by_its_interval():
    fits = pd.concat(
        estimate(observe(grown_from_the_truth(seed)), 2000, seed, repeat({"jobs": 1}))
        for seed in range(20)
    )
    fits = fits.sub(TRUTH[fits.index].to_numpy(), axis=0)
    errors = fits["estimate"].groupby("parameter")
    assert (errors.mean().abs() < 3 * errors.sem()).all()
    assert (fits.eval("low <= 0 <= high").groupby("parameter").mean() >= 0.85).all()


@pytest.mark.parametrize("country", ["brazil", "spain"])
def test_the_built_in_scenarios_are_the_fits_of_their_figures(country):
    fit = cn.fit(country, jobs=1)
    frozen = {
        f"growth.{name}": getattr(cn.load_scenario(country).growth, name) for name in TRUTH.index
    }
    gaps = (fit.parameters["estimate"] - list(frozen.values())).abs()
    assert (gaps < fit.parameters.eval("high - low") / 10).all()
    assert cn.load_scenario(fit.scenario, frozen) == cn.load_scenario(country)
    assert fit.error() < fit.error("published") / 2


def test_the_fewest_summary_figures_suffice():
    Path("few.toml").write_text("scandals = 65\nseats = 488\npeople = 404\nrecidivists = 56\n")
    fit = cn.fit("few.toml", 1000)
    assert fit.parameters.index.tolist() == ["recidivism_rate", "repeat_probability"]
    assert fit.measures.loc["people", "fitted"] == pytest.approx(404, rel=0.05)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("f.toml", "peple = 3", '"people"'),
        (
            "f.toml",
            "scandals = 5\nseats = 20\npeople = 19\nrecidivists = 4",
            "two for each recidivist",
        ),
        ("c.csv", "scandal,person\na,1\nb,2\n", "from 2 to"),
        ("c.csv", "scandal,person\na,1\na,\n", "row 3, column person"),
        ("c.csv", "x,y\na,1\n", "Name it with `scandal`"),
    ],
)
def test_unusable_cases_and_figures_are_explained(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(cn.InputError, match=message):
        cn.fit(name)


@pytest.fixture(scope="module")
def validation():
    return cn.validate("brazil", 12, detectors=[IsolationForest(n_estimators=10)], seed=31, jobs=1)


def test_controls_score_chance_and_no_trivial_rule_gives_the_truth_away(validation):
    means = validation.controls.groupby("control")["value"].mean()
    on_people = ["broker on shuffled labels", "id", "row order"]
    assert means[[*on_people, "roundness"]].tolist() == pytest.approx([0.5] * 4, abs=0.05)
    assert means[["amount", "institution", "boosting on place, date and amount"]].max() < 0.65
    assert means["a pair active in 6 to 24 periods"] < 0.25
    # Many honest people have no flagged payment and rank last, so a random order is judged here.
    at_random = validation.table(among="offenders", metric="roc_auc").loc["random", "mean"]
    assert at_random == pytest.approx(0.5, abs=0.05)


def test_the_controls_notice_a_plain_economy_and_a_telling_order_of_rows():
    class Sorted(cn.CorruptionModel):
        def payments(self):
            return super().payments().sort_values(["period", "illicit"], ignore_index=True)

    plain = cn.load_scenario(
        "published", {"growth": cn.load_scenario("brazil").growth.model_dump()}
    )
    found = cn.validate(plain, 1, model=Sorted).controls.set_index("control")["value"]
    assert found["boosting on place, date and amount"] > 0.95
    assert found["a pair active in 6 to 24 periods"] > 0.7


def test_the_ceiling_falls_as_more_lawful_projects_share_an_income(small):
    def ceiling_at(share, kind):
        settings = {"everyday.sharing_share": share, "monitor.kind": kind}
        return ceiling(cn.Trial(cn.load_scenario(small, settings), 1))

    assert ceiling_at(1, "informed") == ceiling_at(0, "none") == 1
    later = cn.load_scenario(small, {"everyday.sharing_share": 1, "changes.1.monitor.kind": "none"})
    assert ceiling(cn.Trial(later, 1)) == ceiling_at(1, "none")
    assert 1 > ceiling_at(0.3, "none") > ceiling_at(1, "none")


def test_validation_finds_what_the_docs_report(validation):
    assert validation.best_baseline == "boosting" and validation.gap_closed > 2 / 3
    assert "worse than ranking by volume" in validation.verdict()
    assert "IsolationForest" in validation.table().index
    assert validation.information.groupby("detector")["value"].mean().idxmax() == "information"


def test_a_scenario_differs_from_itself_by_exactly_zero(small):
    audited = cn.load_scenario(small, {"enforcement.budget": 4})
    gaps = cn.compare([audited, audited], 3).summary().query("scenario == 'brazil-2'")
    assert len(gaps) == 7 and not gaps[["difference", "low", "high"]].to_numpy().any()


def test_pairing_narrows_the_interval_on_money():
    policies = {"none": "brazil", "audits": cn.load_scenario("brazil", {"enforcement.budget": 10})}
    money = cn.compare(policies, 15, jobs=1).summary().query("outcome == 'money_diverted'").iloc[1]
    assert money["high"] < 0 and money["narrowing"] > 2
