"""A paper on the stand-in GitHub, its authors, and a runner that checks it out afresh for each event."""

import contextlib
import io
import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from bot.cli.main import main
from tests.papers import PAPER, git
from tests.standins.github import NAME, GitHubServer, Token
from tests.standins.github_contract import published_contract

TOKEN = "ghs_standin0123456789abcdefghijklmnop"
COMMAND = str(Path(sys.executable).with_name("lemmata"))
SOUND, FLAW = "Add the two bounds.", "Subtract the two bounds."


@dataclass
class Event:
    name: str
    payload: dict
    ref: str = "refs/heads/main"  # what the runner checks out


@dataclass
class Job:
    folder: Path
    env: dict
    code: int = 0
    log: str = ""
    calls: list = ()  # to the models
    requests: list = ()  # to GitHub

    @property
    def summary(self):
        return (self.folder / "summary").read_text()

    @property
    def outputs(self):
        return dict(line.split("=", 1) for line in (self.folder / "outputs").read_text().splitlines())

    @property
    def writes(self):
        return [request for request in self.requests if request.writes]


@contextlib.contextmanager
def open_site(folder, models, files=None):
    """`files` is a folder to copy, or the text of each file."""
    clone, bare = folder / "clone", folder / "origin.git"
    if isinstance(files, Path):
        shutil.copytree(files, clone, copy_function=shutil.copyfile)
        clone.chmod(0o755)
    git(folder, "init", "-q", "--template=", "-b", "main", clone)
    git(folder, "init", "-q", "--template=", "--bare", "-b", "main", bare)
    with GitHubServer(bare, published_contract()) as github:
        site = Site(folder, github, models)
        site.push({} if isinstance(files, Path) else files or {"main.tex": PAPER})
        yield site


class Site:
    """Commands apply to the pull request that was opened last."""

    def __init__(self, folder, github, models):
        self.folder, self.clone, self.bare = folder, folder / "clone", github.bare
        self.github, self.repository, self.models = github, github.repository, models
        self.branch, self.number, self.head = "main", None, None
        self.use_token(Token())

    def use_token(self, token):
        self.github.tokens[TOKEN] = token

    def git(self, *arguments):
        return git(self.clone, *arguments)

    def switch(self, branch, start=None):
        self.git("switch", "-q", *(["-C", branch, start] if start else [branch]))
        self.branch = branch

    def edit(self, old, new, name="main.tex"):
        text = (self.clone / name).read_bytes().decode()
        assert old in text
        return {name: text.replace(old, new)}

    def line_of(self, phrase, name="main.tex"):
        text = (self.clone / name).read_text()
        return text[: text.index(phrase)].count("\n") + 1

    def push(self, files=()):
        """Commit these files, where None deletes one, and return the event that the push causes."""
        for name, text in dict(files).items():
            (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
            (self.clone / name).unlink() if text is None else (self.clone / name).write_bytes(text.encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Edit")
        return self.publish()

    def publish(self):
        self.head = self.git("rev-parse", "HEAD")
        pulls = self.repository.pulls.values()
        pull = next((p for p in pulls if (p["head"]["ref"], p["state"]) == (self.branch, "open")), None)
        refs = [f"refs/pull/{pull['number']}/head"] if pull else []
        if not pull or pull["head"]["repo"]["full_name"] == NAME:
            refs.append(f"refs/heads/{self.branch}")
        self.git("push", "-q", "-f", self.bare, *(f"HEAD:{ref}" for ref in refs))
        if not pull:
            return self.push_event()
        self.repository.move_head(pull["number"], self.head)
        return self.pull_event()

    def open_pull(self, files, branch="work", **traits):
        self.switch(branch, traits.get("base", "main"))
        self.number = self.repository.open_pull(branch, self.git("rev-parse", "HEAD"), **traits)
        return self.push(files)

    def merge(self, how):
        pull = self.repository.pulls[self.number]
        self.switch("main")
        steps = {
            "merge": [("merge", "-q", "--no-ff", "-m", "Merge", pull["head"]["sha"])],
            "squash": [("merge", "-q", "--squash", pull["head"]["sha"]), ("commit", "-q", "-m", "Squash")],
            "rebase": [("cherry-pick", f"main..{pull['head']['sha']}")],
        }
        for step in steps[how]:
            self.git(*step)
        event = self.publish()
        self.repository.close(self.number, self.head)
        return event

    def pull_event(self, name="pull_request"):
        pull = json.loads(json.dumps(self.repository.pulls[self.number]))
        ref = f"refs/pull/{self.number}/head" if name == "pull_request" else "refs/heads/main"
        return Event(name, {"action": "synchronize", "pull_request": pull}, ref)

    def push_event(self):
        ref = f"refs/heads/{self.branch}"
        return Event("push", {"ref": ref, "before": "0" * 40, "after": self.head}, ref)

    def comment(self, body, user="author", thread=None):
        if thread:
            comment = self.repository.reply(self.number, user, body, thread)
            event = self.pull_event()
            payload = event.payload | {"action": "created", "comment": comment}
            return Event("pull_request_review_comment", payload, event.ref)
        comment = self.repository.add_comment(self.number, user, body)
        issue = {"number": self.number, "pull_request": {}}
        return Event("issue_comment", {"action": "created", "issue": issue, "comment": comment})

    def prepare(self, event, **variables):
        """A job as actions/checkout leaves it by default, but with no credentials: one commit deep."""
        folder = Path(tempfile.mkdtemp(prefix="job ", dir=self.folder))
        work = folder / "work"
        git(folder, "init", "-q", "--template=", work)
        git(work, "fetch", "-q", "--depth=1", f"file://{self.bare}", event.ref)
        git(work, "checkout", "-q", "--detach", "FETCH_HEAD")
        git(work, "remote", "add", "origin", f"{self.github.url}/{NAME}")
        repository = {"full_name": NAME, "default_branch": "main"}
        (folder / "event").write_text(json.dumps(event.payload | {"repository": repository}))
        for name in ("summary", "outputs"):
            (folder / name).touch()
        env = {
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(folder / "event"),
            "GITHUB_REF": event.ref,
            "GITHUB_SHA": (work / ".git" / "HEAD").read_text().strip(),
            "GITHUB_RUN_ID": "1",
            "GITHUB_WORKSPACE": str(work),
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "GITHUB_OUTPUT": str(folder / "outputs"),
            "RUNNER_TEMP": str(folder),
        }
        return Job(folder, self.models.env | self.github.env | env | variables)

    def run(self, event, *options, installed=False, **variables):
        job = event if isinstance(event, Job) else self.prepare(event, **variables)
        calls, requests = len(self.models.calls), len(self.github.requests)
        if installed:
            done = subprocess.run(
                [COMMAND, "action"], env=os.environ | job.env, capture_output=True, text=True
            )
            job.log, job.code = done.stdout + done.stderr, done.returncode
        else:
            job.log, job.code = in_process(job, "action", *options)
        job.calls, job.requests = self.models.calls[calls:], self.github.requests[requests:]
        return job

    def start(self, job):
        """A process that can be signalled, forked from one that has already loaded the SDK."""
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, "bot.github.boundary", "bot.llm.anthropic_messages"])
        process = context.Process(target=_as_own_process, args=(job, dict(os.environ)))
        process.start()
        return process

    @property
    def status(self):
        return self.repository.status(self.head)

    @property
    def state(self):
        return self.status and self.status["state"]

    def marked(self, kind):
        """The comments that open with a marker of this kind."""
        return [c for c in self.repository.comments if c["body"].startswith(f"<!-- lemmata:{kind} ")]

    @property
    def summary(self):
        (only,) = (c for c in self.marked("summary") if f"pull/{self.number} " in c["body"][:40])
        return only["body"]

    @property
    def answer(self):
        return self.marked("answer")[-1]["body"]

    @property
    def finding_id(self):
        return re.search(r"F-[0-9a-f]{8}", self.summary)[0]

    def records(self, folder=""):
        if not git(self.bare, "branch", "--list", "lemmata/records"):
            return []
        paths = git(self.bare, "ls-tree", "-r", "--name-only", "lemmata/records").splitlines()
        return [path for path in paths if path.startswith(folder)]

    def record(self, path):
        return git(self.bare, "show", f"lemmata/records:{path}")


def _as_own_process(job, environment):
    os.setsid()
    with patch.dict(os.environ, environment, clear=True):
        sys.exit(in_process(job, "action")[1])


def in_process(job, *arguments):
    log = io.StringIO()
    with (
        patch.dict(os.environ, job.env),
        patch.object(sys, "argv", ["lemmata", *arguments]),
        contextlib.redirect_stdout(log),
        contextlib.redirect_stderr(log),
    ):
        try:
            main()
        except SystemExit as stop:
            return log.getvalue(), stop.code or 0
    raise AssertionError("the command did not exit")
