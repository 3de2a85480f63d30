import os
from pathlib import Path

import pytest

import corrnet_abm as cn
from corrnet_abm.simulation import memory


@pytest.mark.parametrize(
    ("listing", "limits"),
    [
        ("0::/", {"memory.max": "12345\n"}),
        ("0::/job/step", {"job/memory.max": "12345", "job/step/memory.max": "max"}),
        ("4:memory:/docker/id\n1:cpu:/", {"memory/memory.limit_in_bytes": "12345"}),
    ],
)
def test_the_limit_of_a_container_or_a_batch_job_counts(tmp_path, listing, limits):
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    for name, text in (files | {"proc/self/cgroup": listing}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    assert memory.available_bytes(tmp_path) == 12345


def test_a_million_people_fit_in_12_gb_only_with_the_informed_monitor():
    def needed(kind):
        scenario = cn.load_scenario("brazil", {"monitor.kind": kind})
        return memory.estimated_bytes(scenario, round(1e6 / scenario.everyday.people_per_seat))

    assert needed("informed") < 11e9 < needed("rules") < needed("none")


def test_no_more_jobs_run_than_memory_holds(small, monkeypatch, caplog):
    monkeypatch.setattr(memory, "available_bytes", lambda: 700e6)
    result = cn.sweep(small, {"periods": [5]}, 4, measures=[lambda _: os.getpid()], jobs=4)
    assert set(result.results["measure"]) == {os.getpid()} and "1 of the 4 jobs" in caplog.text
