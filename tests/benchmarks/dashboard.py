"""How long a step takes to reach the screen."""

import io
import statistics
import tempfile
from pathlib import Path

import mesa
from matplotlib.figure import Figure
from mesa.discrete_space import CellAgent, Network

import corrnet_abm as cn
from tests.benchmarks.timing import at_most, faster, seconds, spell
from tests.browser import Tab, chromium, server

# From a click on Step to the frame after the network has been drawn and the charts have changed.
TIME_A_STEP = """async () => {
  const [canvas, panel] = [".network canvas", ".details"].map((s) => document.querySelector(s));
  const [period, charts, started] = [canvas.dataset.period, panel.innerHTML, performance.now()];
  [...document.querySelectorAll("button")].find((b) => b.textContent.trim() === "Step").click();
  while (canvas.dataset.period === period || panel.innerHTML === charts)
    await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return (performance.now() - started) / 1000;
}"""


def redraw():
    with (
        tempfile.TemporaryDirectory() as folder,
        server(Path(folder, "log")) as address,
        chromium() as browser,
    ):
        (small, few), (large, many) = (
            _step_seconds(browser, address, count) for count in (100, 1000)
        )
    yield faster(
        f"a dashboard step at {few:,} offenders, against Mesa's network drawing",
        small,
        _mesa_seconds(),
        5,
    )
    yield at_most(
        f"a step at {many:,} offenders over one at {few:,}", large / small, 3, "x", spell(large)
    )


def _step_seconds(browser, address, scandals):
    link = f"{address}/?scenario=published&growth.scandals={scandals}&seed=1&period=100"
    tab, times = Tab(browser.new_page(viewport={"width": 1366, "height": 768}), link), []
    for _ in range(7):
        times.append(tab.page.evaluate(TIME_A_STEP))
        tab.rests()
    people = len(tab.spots)
    tab.page.close()
    return statistics.median(times), people


def _mesa_seconds():
    """Mesa's drawing alone, to a PNG, with the layout worked out beforehand."""
    import networkx as nx
    from mesa.visualization.components import AgentPortrayalStyle
    from mesa.visualization.mpl_space_drawing import draw_network

    model = mesa.Model(rng=0)
    graph = nx.convert_node_labels_to_integers(cn.grow("published", 1).up_to(88).to_networkx())
    space = Network(graph, random=model.random, layout=nx.spring_layout(graph, seed=0))
    for cell in space.all_cells:
        CellAgent(model).cell = cell

    def draw():
        figure = Figure()
        draw_network(space, lambda agent: AgentPortrayalStyle(), figure.add_subplot())
        figure.savefig(io.BytesIO(), format="png")

    return seconds(draw)
