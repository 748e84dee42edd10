"""The runner's clone, used only for its objects and its remote."""

import base64
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import git

from bot.errors import InputError
from bot.github.runner import Runner
from bot.github.transport import GitHubError
from bot.records.branch import BRANCH
from bot.render.plain import one_line
from bot.source.git import GitTree, resolve_commit
from bot.source.workspace import Workspace, open_workspace

_TIP = "refs/lemmata/tip"
_ATTEMPTS = 3
_FETCH_SECONDS = 900
_OPTIONS = ("--quiet", "--refmap=", "--no-tags", "--no-auto-gc", "--no-recurse-submodules")


class Checkout:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.repo = workspace.repo(BRANCH)
        self._trees: dict[str, GitTree] = {}

    def fetch(self, branch: str, commit: str) -> str:
        """Get the commit and the branch with their history, and return the branch's present tip."""
        shallow = self.repo.git.rev_parse("--is-shallow-repository") == "true"
        options = (*_OPTIONS, "--unshallow") if shallow else _OPTIONS
        wanted = (f"+refs/heads/{branch}:{_TIP}", *([commit] if shallow or not self.has(commit) else []))
        for attempt in range(_ATTEMPTS):
            time.sleep(0.2 * attempt)
            try:
                self.repo.git.fetch(*options, "origin", *wanted, kill_after_timeout=_FETCH_SECONDS)
            except git.GitCommandError as error:
                failure = one_line(error.stderr)[:400]
            else:
                return resolve_commit(self.repo, _TIP)
        raise GitHubError(f"could not fetch {branch} and {commit[:7]} from origin: {failure}")

    def has(self, commit: str) -> bool:
        return bool(self.repo.git.rev_parse("-q", "--verify", f"{commit}^{{commit}}", with_exceptions=False))

    def tree(self, commit: str) -> GitTree:
        if commit not in self._trees:
            self._trees[commit] = GitTree(self.repo, commit)
        return self._trees[commit]

    def precedes(self, commit: str, later: str) -> bool:
        return commit != later and self.repo.git.merge_base(commit, later, with_exceptions=False) == commit

    def mainline(self, commit: str, since: str | None, most: int) -> list[str]:
        """The commits that a branch gained, newest first."""
        known = [f"^{since}"] if since and self.has(since) else []
        listed: str = self.repo.git.rev_list("--first-parent", f"--max-count={most}", commit, *known, "--")
        return listed.split() or [commit]

    def committed_at(self, commit: str) -> datetime:
        return datetime.fromtimestamp(int(self.repo.git.show("-s", "--format=%ct", commit, "--")), UTC)


@contextmanager
def open_checkout(runner: Runner) -> Iterator[Checkout]:
    workspace = open_workspace(runner.workspace)
    if workspace.git_dir is None:
        raise InputError(f"{runner.workspace}: not a git repository; add an actions/checkout step first")
    with _git_settings(runner, workspace):
        checkout = Checkout(workspace)
        try:
            yield checkout
        finally:
            checkout.repo.git.clear_cache()


@contextmanager
def _git_settings(runner: Runner, workspace: Workspace) -> Iterator[None]:
    """In the environment, so that the token is in no argument or file, and goes to one server only."""
    header = f"http.{runner.server}/.extraheader"
    credentials = base64.b64encode(f"x-access-token:{runner.token}".encode()).decode()
    settings = (
        (header, ""),  # drops any header that the checkout step left, as GitHub refuses two
        (header, f"Authorization: Basic {credentials}"),
        ("safe.directory", str(workspace.top)),  # in a container the clone has another owner
        ("core.hooksPath", os.devnull),
    )
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
