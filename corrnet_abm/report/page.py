"""The one page that every report is."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import pandas as pd

from corrnet_abm import __version__
from corrnet_abm.files import unused_name
from corrnet_abm.report.figure import Chart
from corrnet_abm.report.tables import to_html
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import to_toml

TEMPLATES = Path(__file__).parent
CREDITS = {
    "red_flags": "The method red_flags: standard audit tests, weighed in this project's own way.",
    "broker": "The method broker is this project's own.",
    "information": "Information ranking: “A Statistical Method for Corrupt Agents Detection”, "
    "arXiv:1707.04461.",
    "pass_through": "The method pass_through: after FlowScope, by Li and others, AAAI 2020.",
}


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    charts: Sequence[Chart] = ()
    table: pd.DataFrame | None = None
    wide: bool = False  # one chart to a row
    terms: Mapping[str, str] = field(default_factory=dict)  # what the table's words mean
    parts: Sequence["Section"] = ()  # shown inside it, under smaller headings


@dataclass(frozen=True)
class Page:
    title: str
    facts: str
    verdict: str
    sections: Sequence[Section]
    scenarios: Sequence[Scenario] = ()
    methods: Sequence[str] = ()  # the detectors whose results it shows

    def credits(self) -> list[str]:
        """For the methods that were used, in the page or by its scenarios' auditors."""
        auditors = [each.enforcement for each in self.scenarios]
        used = {*self.methods, *(auditor.detector for auditor in auditors if auditor.budget)}
        return [credit for method, credit in CREDITS.items() if method in used]

    def figures(self) -> dict[str, Chart]:
        """Each chart is named for its title, and for its x axis too where titles repeat."""
        parts = [part for section in self.sections for part in (section, *section.parts)]
        charts = [chart for part in parts for chart in part.charts]
        uses = Counter(chart.get_label() for chart in charts)
        named: dict[str, Chart] = {}
        for chart in charts:
            title = chart.get_label()
            words = f"{title} {chart.axes[0].get_xlabel() if uses[title] > 1 else ''}"
            named[unused_name("_".join(re.findall(r"\w+", words.lower())), named)] = chart
        return named

    def html(self, template: str = "page.html") -> str:
        """A self-contained page, or with "body.html" its content alone.

        Everything is escaped: charts and tables escape their own text.
        """
        loader = jinja2.FileSystemLoader(TEMPLATES)
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        return environment.get_template(template).render(
            page=self, version=__version__, to_html=to_html, to_toml=to_toml
        )
