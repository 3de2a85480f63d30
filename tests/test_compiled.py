"""Numba's cache never gives old results, and is not needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import corrnet_abm as cn
from tests.read_only import without_privilege

INNER = "from corrnet_abm.compiled import kernel\n\n@kernel\ndef inner():\n    return {}\n"
OUTER = """from corrnet_abm.compiled import kernel
from corrnet_abm.inner import inner

@kernel
def outer():
    return inner()
"""


@pytest.fixture
def package():
    """A package with one kernel that calls another, in a file of its own."""
    (folder := Path("corrnet_abm")).mkdir()
    shutil.copy(Path(cn.__file__).with_name("compiled.py"), folder)
    for name, text in {"__init__": "", "inner": INNER.format(1), "outer": OUTER}.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def result():
    command = [sys.executable, "-Bc", "from corrnet_abm.outer import outer; print(outer())"]
    home = str(Path("corrnet_abm").resolve())
    settings = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    return int(subprocess.check_output(without_privilege(command), env=settings))


def test_an_edit_to_a_called_kernel_is_noticed(package):
    assert result() == 1 and list(package.rglob("outer*.nbi"))
    (package / "inner.py").write_text(INNER.format(2))
    assert result() == 2


def test_kernels_run_with_no_folder_to_write_to(package):
    package.chmod(0o555)
    assert result() == 1 and not list(package.rglob("*.nbi"))
