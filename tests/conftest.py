import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import corrnet_abm as cn

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of outside reference data, which the project does not ship."""
    if not os.environ.get("CORRNET_DATA"):
        pytest.skip("CORRNET_DATA does not name the folder of reference data")
    return Path(os.environ["CORRNET_DATA"])


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def small():
    return cn.load_scenario("brazil", {"growth.scandals": 20, "periods": 48})


@pytest.fixture(scope="session")
def finished():
    """A whole run of `brazil`, which tests must not change."""
    model = cn.CorruptionModel("brazil", 7)
    model.run_model()
    return model
