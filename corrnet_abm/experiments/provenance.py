"""What a results folder records of how it was made."""

import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from corrnet_abm import __version__
from corrnet_abm.errors import InputError
from corrnet_abm.files import ANY_FILE, write_text

FORMAT = 2
LIBRARIES = (
    "mesa",
    "numpy",
    "numba",
    "scipy",
    "pandas",
    "pyarrow",
    "networkx",
    "scikit-learn",
)


def write_manifest(path: Path, facts: Mapping[str, Any], release: str = __version__) -> None:
    versions = {"corrnet-abm": release, "python": platform.python_version()}
    versions |= {name: version(name) for name in LIBRARIES}
    manifest = {"format_version": FORMAT, "versions": versions, **facts}
    text = json.dumps(manifest, indent=2, allow_nan=False) + "\n"
    write_text(path, text, ANY_FILE, overwrite=True)


def read_manifest(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path.parent} is not a {path.stem} folder: it has no {path.name}.")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        found = manifest["format_version"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged, or was not written by corrnet.") from None
    if found not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {found}; this release reads up to {FORMAT}. Upgrade.")
    return manifest
