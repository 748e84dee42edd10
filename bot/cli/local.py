"""What the commands that run a review in a terminal have in common."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import typer

from bot.config import Config, load_config
from bot.errors import InputError
from bot.llm.cost import estimate
from bot.llm.protocol import Request
from bot.llm.session import Session
from bot.records.history import Run, last_run, newest_runs, runs
from bot.records.location import open_store
from bot.records.store import Folder, Store, hash_of
from bot.render.plan import plan_lines
from bot.render.progress import Progress
from bot.review.job import Job, Observer, Preview
from bot.review.plan import Plan
from bot.source.workspace import Workspace, open_workspace


def local_plan(path: Path, base: str | None = None, **overrides: object) -> tuple[Workspace, Plan]:
    workspace = open_workspace(path)
    config = load_config(workspace.tree).overridden(**overrides)
    return workspace, plan_for(workspace, open_store(workspace), config, base)


def plan_for(workspace: Workspace, store: Store, config: Config, base: str | None) -> Plan:
    base_tree = workspace.base(base) if base else None
    job = Job(
        tree=workspace.tree,
        config=config,
        policy=workspace.tree,
        line=local_line(workspace),
        scope=workspace.scope,
        base=base_tree,
        base_commit=base_tree.commit if base_tree else None,
    )
    plan = Plan(job, store)
    try:
        head = workspace.commit("HEAD") if workspace.git_dir else None
    except InputError:
        return plan
    files = [file for paper in plan.corpus.papers for file in paper.files]
    if head and all(_same_lines(head.read(file), workspace.tree.read(file)) for file in files):
        plan.job = replace(job, commit=head.commit)
    return plan


def resumed_plan(workspace: Workspace, store: Store, base: str | None = None) -> Plan:
    """With the last run's base and models, which options may have chosen: its findings are stored so."""
    config, last = load_config(workspace.tree), last_run(store, local_line(workspace))
    if last and (recorded := last.config(store)):
        config = config.overridden(
            **recorded.model_dump(include={"preset", "strong_model", "fast_model", "effort"})
        )
    return plan_for(workspace, store, config, base or (last.manifest.outcome.base if last else None))


def _same_lines(one: bytes | None, other: bytes | None) -> bool:
    """git may change line ends on checkout."""
    return one is not None and other is not None and one.splitlines() == other.splitlines()


def local_line(workspace: Workspace) -> str:
    branch = workspace.git_dir and workspace.repo("HEAD").git.branch("--show-current")
    return f"local/{branch or 'HEAD'}"


def latest_run(workspace: Workspace, store: Store) -> Run | None:
    """On a paper in PATH, the newest run of this branch, here or in CI; failing that, the newest of all."""

    def concerns(run: Run) -> bool:
        files = (Path(file) for paper in run.manifest.papers for file in paper.files)
        return not workspace.scope or any(file.is_relative_to(workspace.scope) for file in files)

    line = local_line(workspace)
    lines = (filter(concerns, runs(store, name)) for name in (line, line.replace("local/", "branch/", 1)))
    own = [run for found in lines for run in islice(found, 1)]
    return max(own or filter(concerns, newest_runs(store)), key=lambda run: run.manifest.time, default=None)


def confirm(question: str, yes: bool) -> bool:
    if yes:
        return True
    if not sys.stdin.isatty():
        raise InputError(f"there is no terminal in which to ask {question!r}; pass --yes to go ahead")
    return typer.confirm(question, err=True)


def seen_folder(store: Store) -> Folder:
    """What each reviewer was sent. It is bulky, so it stays on this machine, beside the records."""
    return Folder(store.folder.top.with_name(f"{store.folder.top.name}-seen"))


class Terminal(Observer):
    def __init__(self, plan: Plan, yes: bool, bar: Progress) -> None:
        config = plan.job.config
        self.session = Session(jobs=config.jobs, max_cost=config.max_cost)
        self._plan, self._yes, self._bar = plan, yes, bar
        self._shown = False

    def before_spending(self, preview: Preview) -> None:
        if sys.stderr.isatty() or not self._yes:
            lines = plan_lines(preview, estimate(preview.requests), self._plan.job.config)
            typer.echo("\n".join(lines), err=True)
        if not confirm("Send the text?", self._yes):
            typer.echo("Nothing was sent, and no proof was read.", err=True)
            raise typer.Exit(3)
        self._yes = True

    def progress(self, stage: str, done: int, total: int) -> None:
        if not self._shown:
            self._shown = True
            self._bar.__enter__()
        self._bar.update(stage, done, total, self.session.spent.dollars)

    def exchanged(self, path: str, request: Request[Any]) -> None:
        seen_folder(self._plan.store).write(f"{hash_of(path)}.txt", request.text.encode(errors="replace"))


@contextmanager
def spending(plan: Plan, yes: bool) -> Iterator[tuple[Session, Terminal]]:
    """A session, and an observer that asks before the first call. Finished work survives any exit."""
    bar = Progress()
    terminal = Terminal(plan, yes, bar)
    try:
        yield terminal.session, terminal
    except KeyboardInterrupt:
        bar.close()
        typer.echo("Interrupted. Finished reviews are kept: run it again to go on.", err=True)
        terminal.session.stop()
        plan.store.seal()
        # Python would wait minutes for the calls in flight.
        os._exit(130)
    finally:
        terminal.session.stop()
        bar.close()
        plan.store.seal()
