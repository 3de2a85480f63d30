"""A run as files to download, and as the command that makes it again."""

import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path
from zlib import crc32

from corrnet_abm.dashboard.controls import setting_text
from corrnet_abm.dashboard.settings import Settings
from corrnet_abm.dashboard.state import Download
from corrnet_abm.experiments.runs import Run
from corrnet_abm.report.run_page import run_page
from corrnet_abm.report.saving import save_run
from corrnet_abm.scenario.loading import to_toml
from corrnet_abm.simulation.model import CorruptionModel


def command(settings: Settings) -> list[str]:
    """Its words, quoted for a shell."""
    launch, setup = settings.launch, settings.setup
    words = ["uv", "run"] if "UV" in os.environ else []  # uv sets this for what it starts.
    words += ["corrnet", "run", launch.sources[setup.name], *launch.options]
    words += ["--seed", str(settings.seed), "--budget", str(settings.budget)]
    if settings.period < setup.scenario.periods:
        words += ["--until", str(settings.period)]
    for key, value in setup.overrides.items():
        words += ["--set", f"{key}={setting_text(value)}"]
    return [shlex.quote(word) for word in words]


def file_stem(label: str, *contents: object) -> str:
    """A label, and a checksum that tells apart downloads with other contents."""
    return re.sub(r"\W+", "-", label) + f"-{crc32(repr(contents).encode()) % 16**4:04x}"


def download(kind: str, model: CorruptionModel, settings: Settings) -> Download:
    setup = settings.setup
    if kind == "scenario":
        text = to_toml(setup.scenario)
        return Download(file_stem(setup.name, text) + ".toml", text.encode())
    label = f"{setup.name}-seed{settings.seed}-period{model.period}"
    stem, run = file_stem(label, command(settings)), Run.of(model, settings.budget)
    if kind == "report":
        return Download(f"{stem}.html", run_page(run).html().encode())
    with tempfile.TemporaryDirectory() as scratch:
        save_run(run, folder := Path(scratch, stem))
        archive = Path(shutil.make_archive(str(folder), "zip", scratch, stem))
        return Download(archive.name, archive.read_bytes())
