"""What to review, and how a caller follows the work."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from pydantic import BaseModel

from bot.config import Config
from bot.latex.paper import Paper
from bot.llm.protocol import CallError, Request, Settings, Usage
from bot.records.history import Run
from bot.records.schema import Cause, Outcome
from bot.source.tree import Tree


@dataclass(frozen=True)
class Job:
    tree: Tree
    config: Config
    policy: Tree  # where added reviewers come from: for a pull request, its base branch
    line: str  # "pull/7", "branch/main" or "local/main"
    scope: str = ""
    commit: str | None = None
    base: Tree | None = None
    base_commit: str | None = None
    follows: tuple[str, ...] = ()  # other lines whose findings carry over, such as a merged pull request
    everything: bool = False  # with a base, also read what it has left unread
    completes: bool = False  # this is the default branch


@dataclass(frozen=True)
class Preview:
    """The calls that are certain. Findings add second opinions."""

    requests: tuple[Request[BaseModel], ...]
    blocks: int
    reused: int
    stale: tuple[Cause, ...]
    deep: tuple[str, ...]  # the names of the targets that will be verified in depth


@dataclass(frozen=True)
class Result:
    outcome: Outcome  # of this invocation
    run: Run  # as recorded: the earlier run, if this one learnt nothing new
    papers: Sequence[Paper]


class Observer:
    """Is called on the thread that runs the review."""

    def before_spending(self, preview: Preview) -> None:
        """Once, before any text is sent. Raise to call the review off."""

    def progress(self, stage: str, done: int, total: int) -> None:
        """After each call has been stored, or has failed."""

    def exchanged(self, path: str, request: Request[BaseModel]) -> None:
        """The review at `path` is the answer to `request`."""


@dataclass(frozen=True)
class Withheld:
    """Models that may not be called. Whatever would need them is reported as not reviewed."""

    reason: str
    spent: Usage = field(default_factory=Usage)

    def prepare(self, settings: Iterable[Settings]) -> None:
        raise CallError(self.reason)

    def ask(self, *_: object, **__: object) -> NoReturn:
        raise CallError(self.reason)

    converse = ask
