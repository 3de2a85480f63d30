from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import corrnet_abm as cn
from corrnet_abm.scenario.parameters import Flows
from corrnet_abm.simulation.patterns import PATTERNS, structuring

cuts = arrays(
    np.int64, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(1, 10**6)
)


@pytest.mark.parametrize("pattern", PATTERNS)
@given(kept=cuts)
def test_no_money_appears_or_vanishes(pattern, kept):
    payer, payee, cents = pattern(kept, Flows())
    net = np.zeros((len(kept), kept.shape[1] + 1), np.int64)
    for leg in range(len(payer)):
        net[:, payee[leg]] += cents[:, leg]
        net[:, payer[leg]] -= cents[:, leg]
    assert (cents >= 0).all() and (payer != payee).all()
    assert np.array_equal(net[:, :-1], kept)
    assert np.array_equal(net[:, cn.CONTRACTOR], -kept.sum(axis=1))


@given(cuts)
def test_structured_sums_stay_under_the_threshold(kept):
    assert structuring(kept, Flows(reporting_threshold=500)).cents.max() < 50_000


def direct(kept, flows, payee_offset=0, extra=0):
    members = np.arange(kept.shape[1])
    return cn.Legs(np.full_like(members, cn.CONTRACTOR), members + payee_offset, kept + extra)


def run_with(pattern, scenario):
    return cn.run(scenario, 1, model=type("Own", (cn.CorruptionModel,), {"patterns": (pattern,)}))


def test_a_pattern_may_be_a_partial(small):
    assert set(run_with(partial(direct, extra=0), small).scandals["pattern"]) == {"direct"}


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (partial(direct, payee_offset=1), "neither a member"),
        (partial(direct, payee_offset=-2), "neither a member"),
        (partial(direct, extra=1), "makes or loses money"),
        (partial(direct, extra=-(10**12)), "below zero"),
        (lambda kept, flows: cn.Legs([-1], [0, 1], kept), "a payer and a payee for each"),
        (lambda kept, flows: None, "must return Legs"),
    ],
)
def test_a_faulty_pattern_is_refused(small, pattern, message):
    with pytest.raises(cn.InputError, match=message):
        run_with(pattern, small)
