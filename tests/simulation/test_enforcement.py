import numpy as np
import pytest

import corrnet_abm as cn
from corrnet_abm.detection.detectors import DETECTORS
from corrnet_abm.simulation.oracle import cents_stopped, worst_offenders
from tests.simulation.test_model import net_cents, run


@pytest.fixture(scope="module", params=[0, 1])
def audited(request):
    return run("brazil", 7, enforcement={"budget": 15, "interval": 6, "replacement": request.param})


def test_a_budget_of_zero_changes_nothing(finished):
    assert (
        run("brazil", 7, enforcement={"detector": "volume", "interval": 1})
        .payments()
        .equals(finished.payments())
    )


@pytest.mark.parametrize(
    "change",
    [{"enforcement.budget": 20}, {"monitor.sensitivity": 0.1}, {"growth.recidivism_rate": 0.6}],
)
def test_paired_runs_are_identical_up_to_the_first_intervention(finished, change):
    changed = run("brazil", 7, changes={60: change}).payments()
    early = [table.query("period < 60") for table in (changed, finished.payments())]
    assert early[0].equals(early[1])
    assert not changed.query("period < 70").equals(finished.payments().query("period < 70"))


def test_the_auditor_sees_the_ledger_so_far_and_nothing_else(small, monkeypatch):
    seen = []

    def spy(ledger):
        seen.append(ledger)
        return ledger.by_person()

    monkeypatch.setitem(DETECTORS, "spy", spy)
    final = run(small, enforcement={"detector": "spy", "budget": 3}).ledger().payments()
    assert [len(ledger.periods) for ledger in seen] == [12, 24, 36, 48]
    for ledger in seen:
        assert type(ledger) is cn.Ledger
        assert ledger.payments().equals(final[final["period"] <= len(ledger.periods)])


def test_investigations_keep_to_budget_and_cooldown_and_convict_only_offenders(audited):
    table = cn.Run.of(audited).investigations
    assert (table.groupby("period").size() == 15).all()
    assert table.groupby("agent")["period"].diff().min() > 24
    assert not table.query("not offender")["convicted"].any()
    assert table.query("offender")["convicted"].mean() == pytest.approx(0.5, abs=0.1)
    assert table.query("convicted")["agent"].is_unique


def test_the_convicted_never_reoffend(audited):
    illicit = audited.payments().query("illicit")
    convicts = audited.people.select(lambda person: person.state == "convicted")
    assert len(convicts) == audited.n_convictions > 50
    for person in convicts:
        later = illicit[illicit["period"] > person.convicted_in]
        assert person.unique_id not in later[["payer", "payee"]].to_numpy()
        assert all(audited.scandals[n - 1].opened <= person.convicted_in for n in person.scandals)
    assert not audited.network.memberships().duplicated().any()


def test_money_is_still_conserved(audited):
    net = net_cents(audited.payments().query("illicit"), "scandal", "period").reset_index(
        name="cents"
    )
    kind = net["agent"].map(audited.population.kind_of)
    assert (
        not net[kind == "contractor"]["cents"].any() and (net[kind == "person"]["cents"] >= 0).all()
    )
    assert net[kind == "person"]["cents"].sum() == round(100 * audited.money_diverted)


def test_a_scandal_that_loses_its_organiser_stops(audited):
    last_paid = audited.payments().query("illicit").groupby("scandal")["period"].max()
    disrupted = [scandal for scandal in audited.scandals if scandal.disrupted]
    assert disrupted
    assert all(
        last_paid.get(s.number, 0) <= s.closed == audited.person(s.organiser).convicted_in
        for s in disrupted
    )


def test_anyone_can_be_convicted_at_any_time(small):
    for seed in range(12):
        enforcement = {
            "detector": "volume",
            "budget": 60,
            "interval": 1 + seed % 4,
            "conviction_probability": 1,
        }
        model = run(
            small, seed, enforcement=enforcement, flows={"min_duration": 1, "max_duration": 4}
        )
        assert model.period == 48 and model.n_convictions > 20


def test_an_untouched_scandal_pays_and_is_flagged_exactly_the_same(audited, finished):
    untouched = [
        ours.number
        for ours, theirs in zip(audited.scandals, finished.scandals, strict=True)
        if set(ours.members) == set(theirs.members)
        and all((audited.person(m).convicted_in or 999) >= theirs.closed for m in ours.members)
    ]
    assert len(untouched) > 10 and max(untouched) > 55
    pair = [
        m.payments().pipe(lambda t: t[t["scandal"].isin([0, *untouched])])
        for m in (audited, finished)
    ]
    assert pair[0].reset_index(drop=True).equals(pair[1].reset_index(drop=True))


def test_replacement_decides_whether_convictions_cut_recidivism():
    def returns(**enforcement):
        networks = [run("brazil", seed, enforcement=enforcement).network for seed in range(4)]
        return np.sum([len(network.holder) - network.n_people for network in networks])

    strict = {"detector": "oracle", "budget": 30}
    assert returns(replacement=0, **strict) < 0.7 * returns()
    assert returns(replacement=1, **strict) == pytest.approx(returns(), rel=0.02)


def test_an_unknown_detector_is_refused_before_the_run():
    with pytest.raises(cn.InputError, match="volume"):
        cn.CorruptionModel(cn.load_scenario("brazil", {"changes.90.enforcement.detector": "volum"}))


def test_stand_ins_return_at_the_rate_of_others_who_came_in_with_them():
    class Reluctant(cn.Person):
        def accepts(self, offer):
            return not (self.scandals and 100 < offer.number <= 250)

    class Model(cn.CorruptionModel):
        person_class = Reluctant

    quiet = {"growth.scandals": 800, "periods": 8, "enforcement.replacement": 0}
    scenario, returned = cn.load_scenario("published", quiet), {True: [], False: []}
    for seed in range(12):
        model, scripted = Model(scenario, seed), set(cn.grow(scenario, seed).agents)
        model.run_model()
        for agent in model.memberships.offenders:
            first, *later = model.memberships.of(agent)
            if 100 < first.proposal <= 250:
                returned[agent in scripted].append(bool(later))
    assert np.mean(returned[False]) == pytest.approx(np.mean(returned[True]), abs=0.025)


def test_the_auditor_passes_over_those_convicted_by_other_means(small):
    class Confessing(cn.CorruptionModel):
        def step(self):
            super().step()
            if self.period == 11:
                for agent in self.memberships.offenders:
                    self.convict(agent)

    scenario = cn.load_scenario(small, {"enforcement": {"budget": 30, "detector": "payments"}})
    model = Confessing(scenario, 1)
    model.run_model()
    confessed = {agent for agent, period in model.convictions.items() if period == 11}
    assert len(confessed) > 10 and not confessed & {each.agent for each in model.investigations}
    assert not model.investigate(min(confessed)) and len(model.investigations) == 4 * 30


def test_the_oracle_goes_by_the_money_that_a_conviction_would_really_stop(small):
    scenario = cn.load_scenario(small, {"growth.scandals": 6, "periods": 6})

    def money(*convicts):
        """What the scandals go on to pay, after the last period, with these people convicted."""
        model = run(scenario)
        for agent in convicts:
            model.convict(agent)
        later = [s.payments(p) for s in model.scandals for p in range(7, s.closed + 1)]
        return sum(each.cents[each.payer > model.population.people][:1].sum() for each in later)

    model = run(scenario)
    largest = max(model.live, key=lambda scandal: len(scandal.members))
    gone = [int(largest.members[1]), min(model.live, key=lambda s: len(s.members)).organiser]
    for agent in gone:
        model.convict(agent)
    order = [agent for agent in worst_offenders(model) if agent not in gone]
    saved = [money(*gone) - money(*gone, agent) for agent in order]
    assert saved == [cents_stopped(model, agent) for agent in order]
    assert saved == sorted(saved, reverse=True) and saved[0] > saved[-1] == 0


def test_a_scheduled_change_keeps_what_was_changed_during_the_run(small):
    changes = {"changes.10.enforcement.budget": 5, "changes.20.monitor.sensitivity": 0.1}
    model = cn.CorruptionModel(cn.load_scenario(small, changes), 1)
    model.run_for(9)
    assert model.settings.enforcement.budget == 0
    model.run_for(1)
    assert model.settings.enforcement.budget == 5
    model.change({"enforcement.budget": 1, "monitor.false_alarm_rate": 0.5})
    model.run_for(10)
    monitor, enforcement = model.settings.monitor, model.settings.enforcement
    assert (enforcement.budget, monitor.false_alarm_rate, monitor.sensitivity) == (1, 0.5, 0.1)
    with pytest.raises(cn.InputError, match="cannot change mid-run"):
        model.change({"periods": 9})
