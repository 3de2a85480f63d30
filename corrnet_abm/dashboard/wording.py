"""The page's words: messages in the names of its controls, and the templates of its parts."""

from pathlib import Path
from typing import Any

import jinja2

from corrnet_abm.dashboard.controls import setting_text
from corrnet_abm.errors import InputError, counted, reworded
from corrnet_abm.reading.roles import LEDGER
from corrnet_abm.report.tables import to_html

# By option of a function that a message may name: the label of its control.
LABELS = {role: f"{role.capitalize()} column" for role in LEDGER} | {
    "period": "Period",
    "decimal": "Decimal mark",
    "date_format": "Date format",
    "encoding": "Encoding",
    "sheets": "Sheets",
    "totals": "Totals",
    "skip_bad_rows": "Skip bad rows",
    "method": "Method",
}

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.globals |= {"counted": counted}
_TEMPLATES.filters |= {
    "setting_text": setting_text,
    "table": to_html,
    "number": lambda value: f"{round(value, 1):,}".removesuffix(".0"),
}


def render(template: str, macro: str, *arguments: Any, **keywords: Any) -> str:
    """HTML from a macro in `templates/`. Text is escaped, unless it is marked `safe` there."""
    module = _TEMPLATES.get_template(f"{template}.html").module
    return str(getattr(module, macro)(*arguments, **keywords))


def error_text(error: BaseException) -> str:
    if isinstance(error, InputError):
        return reworded(str(error), {option: f"[{label}]" for option, label in LABELS.items()})
    return f"That failed. {type(error).__name__}: {error}"
