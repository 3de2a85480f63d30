"""A result's report, cut to a size that suits a notebook's cell."""

from dataclasses import replace

from corrnet_abm.report.page import Page, Section
from corrnet_abm.report.saving import page_of

MAX_CHARACTERS, MAX_ROWS = 500_000, 25
# These rules reach only our own output. The notebook gives the fonts and styles the tables.
_STYLE = """<style>
.corrnet-result h1 { font-size: 1.4em; }
.corrnet-result h2 { font-size: 1.15em; }
.corrnet-result figure { display: inline-block; margin: 4px; max-width: 100%; }
.corrnet-result svg { max-width: 100%; height: auto; }
.corrnet-result .table { overflow-x: auto; }
</style>"""
_MORE = "<p>Some of the report is left out here. <code>cn.write_report</code> writes it whole.</p>"


def notebook_html(result: object) -> str:
    """The HTML that a notebook shows for a result: as much of its report as has room."""
    page = page_of(result)
    shown, room, is_cut = [], MAX_CHARACTERS, False
    for section in page.sections:
        if section.table is not None and len(section.table) > MAX_ROWS:
            section, is_cut = replace(section, table=section.table.head(MAX_ROWS)), True
        size = len(_body(page, [section]))
        if size > room:
            is_cut = True
        else:
            shown.append(section)
            room -= size
    return f'{_STYLE}<div class="corrnet-result">{_body(page, shown)}{_MORE * is_cut}</div>'


def _body(page: Page, sections: list[Section]) -> str:
    return replace(page, sections=sections).html("body.html")
