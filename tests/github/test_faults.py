"""A sample of the fault matrix. `python -m tests.benchmarks.faults` plays all of it."""

import pytest

from tests.benchmarks.faults import open_scene

SAMPLE = {
    "first push": [
        ("prose", "FormalVerifier"),
        ("outage", "/reviews"),
        ("kill", "POST /repos/example/paper/issues"),
    ],
    "second push": [("broken", "/replies"), ("lost_reply", "POST git:receive-pack"), ("cancel", "/replies")],
    "comment": [("refusal", "Challenger"), ("error", "/replies"), ("outage", "/replies")],
}


@pytest.mark.parametrize("name", SAMPLE)
def test_after_a_fault_the_status_is_honest_and_one_rerun_ends_as_a_clean_run(name, tmp_path, models, script):
    with open_scene(name, tmp_path, models, script) as scene:
        for fault, step in SAMPLE[name]:
            case = next(c for c in scene.cases() if c.fault == fault and step in f"{c.step} {c.name}")
            assert scene.play(case)[1] == [], case
