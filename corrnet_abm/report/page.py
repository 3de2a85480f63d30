"""The one page that every report is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import pandas as pd

from corrnet_abm import __version__
from corrnet_abm.report.tables import heading, numeric_columns, spelt
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import to_toml


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    charts: Sequence[str] = ()  # SVG
    table: pd.DataFrame | None = None
    wide: bool = False  # one chart to a row


@dataclass(frozen=True)
class Page:
    title: str
    facts: str
    verdict: str
    sections: Sequence[Section]
    scenarios: Sequence[Scenario] = ()

    def html(self) -> str:
        """Self-contained. Everything but the charts is escaped, and they escape their own text."""
        source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
        return jinja2.Template(source, autoescape=True, trim_blocks=True).render(
            page=self,
            version=__version__,
            heading=heading,
            numeric_columns=numeric_columns,
            spelt=spelt,
            to_toml=to_toml,
        )
