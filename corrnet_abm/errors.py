"""The one exception that bad input raises, and how each front words its advice."""

import logging
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches


class InputError(ValueError):
    """Something a user gave cannot be used. The message names the thing, the value and the mend.

    It names an option as Python does, in backticks: `sheets`, `decimal=","` or `overwrite=True`.
    """


def reworded(message: str, names: Mapping[str, str]) -> str:
    """A message with Python's options in a front's own words. `names` goes from one to the other.

    >>> reworded('Pass `decimal=","` or `skip=True`.', {"decimal": "--decimal", "skip": "--skip"})
    'Pass --decimal "," or --skip.'
    """

    def reword(found: re.Match[str]) -> str:
        option, value = found.groups()
        if option not in names:
            return found[0]
        return names[option] if value in (None, "True") else f"{names[option]} {value}"

    return re.sub(r"`(\w+)(?:=([^`]+))?`", reword, message)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    choices = list(known)
    by_ending = [choice for choice in choices if choice.endswith("." + name.rpartition(".")[2])]
    nearest = by_ending or get_close_matches(name.lower(), choices, n=1)
    mend = f'Did you mean "{nearest[0]}"?' if nearest else f"Choose from: {', '.join(choices)}."
    return InputError(f'Unknown {kind} "{name}". {mend}')


def require_at_most(limit: int, count: int, things: str, where: object) -> None:
    if count > limit:
        raise InputError(f"{where} has {count:,} {things}, and the limit is {limit:,}.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object], most: int = 10) -> str:
    """Names for a message, of which only the first few are shown."""
    texts = [f'"{name}"' if isinstance(name, str) else str(name) for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if texts[most:] else "")


def remark(text: str) -> None:
    """Tell the user something. Unless logging is set up otherwise, it goes to standard error."""
    logging.getLogger("corrnet_abm").warning(text)
