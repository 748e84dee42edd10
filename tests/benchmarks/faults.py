"""Fails each step of a run in turn, then checks the status and what one rerun makes of it.

python -m tests.benchmarks.faults
"""

import copy
import json
import os
import re
import shutil
import signal
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.rig import table
from tests.github.site import FLAW, SOUND, in_process, open_site
from tests.github.verifying import verifying
from tests.scripted import Script, role_of
from tests.standins import github
from tests.standins.models import Fault, ModelServer

SCENES = ("first push", "second push", "comment")
MODEL_FAULTS = (
    "server_error",
    "rate_limit",
    "timeout",
    "broken_stream",
    "cut_off",
    "refusal",
    "prose",
    "quota",
)
# An "error" lasts for the rest of the run; the other faults of GitHub strike once.
# In an "outage" a write succeeds, and from its reply on GitHub answers nothing.
GITHUB_FAULTS = (*github.FAULTS, "outage")
SIGNALS = {"kill": signal.SIGKILL, "cancel": signal.SIGINT}


class Case(NamedTuple):
    target: str  # "model", "api" or "git"
    step: object  # who is called, or the request's place in the run
    fault: str
    name: str = ""


def _caller(call):
    return role_of(call) or ("Challenger" if "convinced" in str(call.schema) else "Verifier")


@contextmanager
def open_scene(name, folder, models, script):
    script.plant(FLAW)
    script.plant("Apply nothing")
    verifying(script)
    with open_site(folder, models) as site:
        event = site.open_pull(site.edit(SOUND, FLAW))
        if name != "first push":
            site.run(event)
        if name == "second push":
            mended = site.edit(FLAW, "Sum the bounds.")["main.tex"]
            event = site.push({"main.tex": mended.replace("Apply Lemma", "Apply nothing but Lemma")})
        elif name == "comment":
            body = "/lemmata dismiss it is fine\n/lemmata verify lem:norm"
            event = site.comment(body, thread=site.repository.threads(1)[0])
        yield Scene(site, script, event)


class Scene:
    """One event, run again and again from the same state, each time on a fresh runner."""

    def __init__(self, site, script, event):
        self.site, self.script, self.event = site, script, event
        self._state = copy.deepcopy(vars(site.repository))
        self._bare = shutil.copytree(site.bare, site.folder / "saved.git")
        self._records = set(site.records())
        self.clean = site.run(event)
        self.expected = self._end_state()

    def cases(self):
        for caller in sorted(map(_caller, self.clean.calls)):
            yield from (Case("model", caller, fault) for fault in (*MODEL_FAULTS, *SIGNALS))
        for place, request in enumerate(self.clean.requests):
            target = "git" if request.path.startswith("git:") else "api"
            faults = (*GITHUB_FAULTS, *SIGNALS) if request.writes else github.FAULTS[:-1]
            yield from (Case(target, place, fault, f"{request.verb} {request.path}") for fault in faults)

    def play(self, case):
        """The status that the faulty run left, and each promise that was broken."""
        site = self.site
        vars(site.repository).update(copy.deepcopy(self._state))
        shutil.rmtree(site.bare)
        shutil.copytree(self._bare, site.bare)
        struck = self._run_with(case)
        left, stored = site.state, self._stored()
        rerun = site.run(self.event)
        mute = case.fault in ("kill", "outage") or (case.fault == "error" and "/statuses/" in case.name)
        checks = {
            "the fault never struck": struck,
            "false success": left != "success" or (self.expected[0] == "success" and "Decision" in stored),
            "left pending": left != "pending" or mute,
            "different end state": rerun.code == 0 and self._end_state() == self.expected,
            "paid twice": stored.isdisjoint(map(_caller, rerun.calls)),
            "failed audit": in_process(rerun, "audit", str(rerun.folder / "work"))[1] == 0,
        }
        for folder in site.folder.glob("job *"):
            shutil.rmtree(folder, ignore_errors=True)
        return left, [broken for broken, held in checks.items() if not held]

    def _run_with(self, case):
        site, struck, start = self.site, [], len(self.site.github.requests)
        job = site.prepare(
            self.event, **({"LEMMATA_TIMEOUT_SECONDS": "2"} if case.fault == "timeout" else {})
        )

        def strike(what):
            struck.append(what)
            if case.fault in SIGNALS and len(struck) == 1:
                # As the runner does it: a cancellation goes to the one process, a kill to them all.
                (os.killpg if case.fault == "kill" else os.kill)(process.pid, SIGNALS[case.fault])
            return None if case.fault in SIGNALS else case.fault

        def answer(call):
            fault = _caller(call) == case.step and strike(call)
            return Fault(fault) if fault else self.script(call)

        def fail(request):
            name = request.verb, request.path
            if len(site.github.requests) - 1 - start == case.step:
                fault = strike(name)
                return "lost_reply" if fault == "outage" else fault
            lasting = struck and (case.fault == "outage" or (case.fault == "error" and name == struck[0]))
            return "error" if lasting else None

        site.models.answer, site.github.fault = answer, fail
        if case.fault in SIGNALS:
            process = site.start(job)
            process.join()
            site.github.settle()
        else:
            site.run(job)
        site.models.answer, site.github.fault = self.script, lambda request: None
        return bool(struck)

    def _stored(self):
        """Whose work has reached the records branch."""
        found = set()
        for path in set(self.site.records()) - self._records:
            if path.startswith("reviews/"):
                found.add(json.loads(self.site.record(path))["role"])
            names = {"verifications": ("Verifier", "Challenger"), "decisions": ("Decision",)}
            found.update(names.get(path.partition("/")[0], ()))
        return found

    def _end_state(self):
        """All that an author sees, but the bill, the share that was reused, and their hashes."""
        repository = self.site.repository
        bodies = {comment["id"]: comment["body"] for comment in repository.comments}
        varying = r"\b[0-9a-f]{64}\b|/[0-9a-f]{2}/|#\w+-?\d+\)|^(?:Commit|All runs|.*model calls?,) .*\n*"
        comments = sorted(re.sub(varying, "", body, flags=re.MULTILINE) for body in bodies.values())
        resolved = sorted(bodies[first] for first in repository.resolved)
        return self.site.state, self.site.status["description"], comments, resolved, len(repository.reviews)


def _play_scene(name):
    script = Script()
    with tempfile.TemporaryDirectory() as folder, ModelServer(script) as models:  # noqa: SIM117
        with open_scene(name, Path(folder), models, script) as scene:
            results = []
            for case in scene.cases():
                results.append((case, *scene.play(case)))
                print(name, *results[-1], file=sys.stderr, flush=True)
            return results


def main():
    identity = {"NAME": "Test", "EMAIL": "test@example.invalid"}
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(
        {f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in identity.items()},
        PATH=path,
        LEMMATA_RETRY_SECONDS="1",
    )
    with ProcessPoolExecutor(len(SCENES)) as pool:
        results = [result for scene in pool.map(_play_scene, SCENES) for result in scene]
    states = ("success", "failure", "error", "pending", None)
    lines = []
    for kind in ("model", "api", "git", *SIGNALS):
        rows = [
            row for row in results if (row[0].fault if row[0].fault in SIGNALS else row[0].target) == kind
        ]
        left = Counter(state for _, state, _ in rows)
        lines.append((kind, len(rows), *(left[state] for state in states), sum(len(row[2]) for row in rows)))
    table(("What fails", "Cases", "success", "failure", "error", "pending", "no status", "Broken"), lines)
    sys.exit(any(broken for _, _, broken in results))


if __name__ == "__main__":
    main()
