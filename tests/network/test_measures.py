from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import corrnet_abm as cn
from corrnet_abm.network import measures
from corrnet_abm.network.dismantling import ORDERS

case_lists = st.lists(st.sets(st.integers(0, 40), min_size=2, max_size=7), min_size=1, max_size=14)


def both_ways(cases):
    rows = [(scandal, agent) for scandal, members in enumerate(cases) for agent in members]
    graph = nx.Graph([tie for members in cases for tie in combinations(members, 2)])
    return cn.Network.from_memberships(pd.DataFrame(rows, columns=["scandal", "agent"])), graph


def component_sizes(graph):
    return sorted(map(len, nx.connected_components(graph)), reverse=True)


@given(case_lists)
def test_measures_equal_networkx(cases):
    network, graph = both_ways(cases)
    found, sizes = cn.measure(network), component_sizes(graph)
    assert nx.utils.edges_equal(network.to_networkx().edges, graph.edges)
    assert network.people()["co_offenders"].to_dict() == dict(graph.degree)
    assert network.component_sizes().tolist() == sizes
    assert found["giant_fraction"] == sizes[0] / len(graph)
    assert found["clustering"] == pytest.approx(nx.average_clustering(graph))
    assert cn.degree_distribution(network) * len(graph) == pytest.approx(nx.degree_histogram(graph))
    giants = [
        graph.subgraph(part) for part in nx.connected_components(graph) if len(part) == sizes[0]
    ]
    assert any(
        found["mean_path"] == pytest.approx(nx.average_shortest_path_length(g)) for g in giants
    )
    if len({degree for _, degree in graph.degree}) > 1:
        assert found["assortativity"] == pytest.approx(
            nx.degree_assortativity_coefficient(graph), abs=1e-9
        )


@given(case_lists)
def test_the_history_equals_counting_again_after_each_scandal(cases):
    history = cn.growth_history(both_ways(cases)[0])
    for count, row in history.iterrows():
        record = pd.Series([agent for members in cases[:count] for agent in members]).value_counts()
        largest = [*component_sizes(both_ways(cases[:count])[1]), 0][:2]
        assert row.tolist() == [len(record), (record > 1).sum(), *largest]


def test_modularity_is_that_of_louvain_on_the_graph_of_people():
    network = cn.grow("brazil", 1)
    graph = network.to_networkx()
    expected = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0))
    assert measures.modularity(network) == pytest.approx(expected, abs=0.01)


def test_the_line_is_least_squares():
    network = cn.grow("brazil", 1)
    history = cn.growth_history(network).query("recidivists > 0")
    assert measures.recidivism_line(network) == pytest.approx(
        np.polyfit(history["people"], history["recidivists"], 1)
    )


def test_hubs_are_the_top_quarter_of_recidivists_with_ties():
    for seed in range(10):
        people = cn.grow("brazil", seed).people()
        recidivists = people.query("recidivist")["co_offenders"]
        expected = recidivists.nlargest(int(np.ceil(len(recidivists) / 4)), keep="all")
        assert set(people.query("hub").index) == set(expected.index)


def test_real_networks_give_their_known_measures(data):
    six = ["people", "mean_degree", "giant_fraction", "clustering", "assortativity", "mean_path"]
    spain = cn.measure(cn.read_network(data / "networks/spain-memberships.csv"))[six]
    assert spain.tolist() == pytest.approx([3186, 21.2, 0.337, 0.932, 0.534, 3.95], rel=0.003)
    brazil = cn.measure(both_ways(pd.read_csv(data / "networks/brazil-edges.csv").to_numpy())[0])[
        six
    ]
    assert brazil.tolist() == pytest.approx([404, 17.6, 0.765, 0.925, 0.598, 2.99], rel=0.003)


@given(case_lists, st.permutations(range(45)))
def test_dismantling_equals_removing_people_one_by_one(cases, order):
    network, graph = both_ways(cases)
    people, expected = len(graph), [component_sizes(graph)[0]]
    for agent in order:
        graph.remove_nodes_from([agent])
        expected.append(max(component_sizes(graph), default=0))
    assert cn.dismantle(network, order).tolist() == pytest.approx(np.divide(expected, people))


def test_named_orders_follow_their_scores():
    network = cn.grow("brazil", 2)
    betweenness = pd.Series(nx.betweenness_centrality(network.to_networkx())).nlargest(8)
    assert cn.dismantle(network, "betweenness")[8] == cn.dismantle(network, betweenness.index)[8]
    without_recidivists = cn.dismantle(network, "recidivists")[network.n_recidivists]
    assert without_recidivists * network.n_people <= network.sizes.max()
    assert cn.dismantle(network, "degree")[40] < cn.dismantle(network, "random")[40]


@given(case_lists, st.integers(1, 3))
def test_betweenness_equals_networkx_with_many_people_alike(cases, copies):
    network, graph = both_ways(
        [{a + 100 * n for a in case for n in range(copies)} for case in cases]
    )
    expected = pd.Series(nx.betweenness_centrality(graph, normalized=False))[network.agents]
    assert ORDERS["betweenness"](network) / 2 == pytest.approx(expected.to_numpy(), abs=1e-5)


def test_whole_numbers_by_unnamed_ids_are_not_taken_for_ids():
    network = cn.grow("brazil", 2)
    with pytest.raises(cn.InputError, match="not scores"):
        cn.dismantle(network, pd.Series(dict(network.to_networkx().degree)))


@given(case_lists)
def test_new_and_renewed_ties_equal_a_count_pair_by_pair(cases):
    known, tied, new, renewed = set(), set(), 0, 0
    for members in cases:
        pairs = set(combinations(sorted(members), 2))
        renewed += len(pairs & tied)
        new += sum(known.issuperset(pair) for pair in pairs - tied)
        known, tied = known | members, tied | pairs
    network = both_ways(cases)[0]
    assert (measures.new_ties(network), measures.renewed_ties(network)) == (new, renewed)


def test_ties_come_whole_in_small_batches(monkeypatch):
    monkeypatch.setattr("corrnet_abm.network.network.TIES_IN_A_BATCH", 100)
    network = cn.grow("brazil", 1)
    members = network.memberships().groupby("scandal")["agent"]
    expected = {frozenset(pair) for _, agents in members for pair in combinations(agents, 2)}
    assert len(network.ties()) == len(expected) and set(map(frozenset, network.ties())) == expected
    assert max(map(len, network.tie_batches())) <= 100 + network.degree.max()
