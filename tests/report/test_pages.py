import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import corrnet_abm as cn
from corrnet_abm.report.layout import lay_out
from corrnet_abm.report.saving import page_of
from corrnet_abm.report.tables import to_csv

HOSTILE = ["<b>Acme</b>", "=1+1", "$x^$", "</svg><script>", "{{ 7 * 7 }}", "北京"]


class Contents(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, text):
        self.texts.add(text)


def test_users_names_stay_text_in_a_page_and_a_spreadsheet():
    panel = pd.DataFrame(np.random.default_rng(0).random((6, 8))).assign(agent=HOSTILE)
    detection = cn.detect(cn.read_ledger(panel))
    contents = Contents(page_of(detection).html())
    assert set(HOSTILE) <= contents.texts and not {"b", "script"} & contents.tags
    assert ",'=1+1," in to_csv(detection.ranking)
    assert (
        to_csv(pd.DataFrame({"name": ["-x", "@y"], "sum": [-1, 2]})) == "name,sum\n'-x,-1\n'@y,2\n"
    )


@pytest.mark.parametrize(
    "study",
    [
        lambda s: cn.run(s, 1),
        lambda s: cn.sweep(s, {"growth.scandals": [9, 20]}, 2),
        lambda s: cn.sweep(
            s,
            {"growth.scandals": [9, 20], "enforcement.detector": ["volume", "broker"]},
            1,
            measures=["people"],
        ),
        lambda s: cn.critical(s, 8, sizes=[40]),
        lambda s: cn.fit(cn.grow(s, 1), 1000),
        lambda s: cn.validate(s, 2),
        lambda s: cn.compare([s, "published"], 2),
    ],
)
def test_every_report_is_self_contained_and_states_its_verdict(small, study):
    result = study(cn.load_scenario(small, {"name": HOSTILE[3]}))
    html = page_of(result).html()
    contents = Contents(html)
    assert (
        result.verdict() in contents.texts
        and "svg" in contents.tags
        and "script" not in contents.tags
    )
    assert all(link.startswith(("#", "data:")) for link in contents.links)
    assert not re.search(r">[^<]*\bnan\b", html)
    assert result.verdict() in Contents(result._repr_html_()).texts
    figures = cn.figures(result)
    assert len(figures) == html.count("<svg")
    for name, figure in figures.items():
        assert "network" in name or (figure.axes[0].get_xlabel() and figure.axes[0].get_ylabel())


def test_scandals_are_drawn_apart_with_their_members_inside():
    network = cn.grow("brazil", 4)
    layout = lay_out(network)
    reach = pdist(layout.radii[:, None], lambda one, other: one[0] + other[0])
    assert (pdist(layout.centres) > reach).all()
    settled = ~network.is_recidivist[network.seat_person]
    offsets = np.linalg.norm(layout.seats - layout.centres[network.seat_scandal], axis=1)
    assert (offsets < layout.radii[network.seat_scandal])[settled].all()
