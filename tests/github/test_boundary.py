"""Runs that are stopped from outside."""

import os
import signal
import threading
import time

import pytest

from tests.github.site import FLAW, SOUND, TOKEN
from tests.scripted import OPINION, role_of
from tests.standins.models import KEYS, Fault


def stalled(site, script, **variables):
    """A run whose readings are done, and whose second opinion never comes."""
    asked = threading.Event()
    script.overrides[OPINION] = lambda call: asked.set() or Fault("stall")
    job = site.prepare(site.open_pull(site.edit(SOUND, FLAW)), **variables)
    process = site.start(job)
    assert asked.wait(120) and site.state == "pending"
    del script.overrides[OPINION]
    return job, process


def assert_goes_on_from_the_second_opinion(site):
    job = site.run(site.pull_event())
    assert (role_of(job.calls[0]), len(job.calls), site.state) == (OPINION, 2, "failure")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_cancelled_run_keeps_what_it_paid_for_and_leaves_an_error(site, script, number):
    _, process = stalled(site, script)
    start = time.monotonic()
    os.kill(process.pid, number)
    process.join()
    assert time.monotonic() - start < 10, "the runner would have killed it"
    assert (process.exitcode, site.state) == (3, "error") and "cancelled" in site.status["description"]
    assert_goes_on_from_the_second_opinion(site)


def test_the_step_after_a_killed_run_saves_its_records_and_sets_an_error(site, script):
    job, process = stalled(site, script)
    process.kill()
    process.join()
    assert (site.run(job, "--after-kill").code, site.state) == (0, "error")
    assert site.run(job, "--after-kill").requests == []
    assert_goes_on_from_the_second_opinion(site)


def test_a_long_run_pushes_its_records_as_it_goes_with_no_secret_in_any_argument(site, script, tmp_path):
    trace = tmp_path / "trace"
    _, process = stalled(site, script, LEMMATA_SAVE_SECONDS="0", GIT_TRACE=str(trace))
    process.kill()
    process.join()
    commands = trace.read_text()
    assert "git push" in commands
    assert not any(secret in commands for secret in (TOKEN, KEYS["anthropic"], "Authorization"))
    assert_goes_on_from_the_second_opinion(site)
