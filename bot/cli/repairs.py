"""What `lemmata fix` shows and asks."""

import difflib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import typer

from bot.cli.consent import ask_to_send, terms
from bot.cli.local import Terminal, confirm
from bot.llm.cost import estimate
from bot.llm.protocol import Request
from bot.render.plain import one_line, printable
from bot.render.plan import models_of, plan_lines
from bot.render.progress import Progress
from bot.render.terminal import print_outcome
from bot.render.wording import count
from bot.review.job import Observer, Result
from bot.review.outcome import standing_outcome
from bot.review.plan import Plan
from bot.review.run import review
from bot.source.text import decode
from bot.source.tree import Tree
from bot.verify.fixer import Attempted, worth_fixing
from bot.verify.proposal import Proposal
from bot.verify.worktree import Worktree

_COLOURS = {"-": "red", "+": "green", "@": "cyan"}
_ENDINGS = {
    "edited": "edited, but still open",
    "disputed": "not edited, as the fixer finds no fault; dismiss it or verify it",
    "declined": "not edited",
    "needs_person": "left for a person",
    "failed": "not attempted to the end",
}


def ask_to_repair(plan: Plan, only: Sequence[str], yes: bool) -> None:
    """Once, for the review and all that follows it; not at all if no call will be made."""
    preview, config = plan.preview(), plan.job.config
    due = sum(worth_fixing(finding, only) for finding in standing_outcome(plan, "not read yet").findings)
    repairs = f"{count(due, 'finding')} to repair so far. Each takes two calls or more, and is then reread."
    if preview.requests or preview.deep:
        ask_to_send([*plan_lines(preview, estimate(preview.requests), config), repairs], yes)
    elif due:
        ask_to_send([repairs, *terms(models_of(preview, config), config)], yes)


class Rereading(Observer):
    """Reviews without asking again, and with a progress line that is gone before the next question."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal, self._bar = terminal, Progress()

    def __call__(self, plan: Plan) -> Result:
        with Progress() as self._bar:
            return review(plan, self._terminal.session, self)

    def progress(self, stage: str, done: int, total: int) -> None:
        self._bar.update(stage, done, total, self._terminal.session.spent.dollars)

    def exchanged(self, path: str, request: Request[Any]) -> None:
        self._terminal.exchanged(path, request)


@dataclass(frozen=True)
class Prompter:
    yes: bool
    aside: bool  # standard output is kept for JSON

    def tell(self, news: str) -> None:
        typer.echo(printable(one_line(news)), err=self.aside)

    def accepts(self, proposal: Proposal) -> bool:
        self.tell(proposal.reason)
        for line in _diff(proposal):
            typer.secho(printable(line), fg=_COLOURS.get(line[0]), err=self.aside)
        if proposal.restated:
            typer.secho(printable(_restated(proposal.restated)), fg="yellow", bold=True, err=self.aside)
        return confirm("Apply this edit?", self.yes)


def print_repairs(attempted: Sequence[Attempted], result: Result, tree: Tree) -> None:
    if attempted:
        typer.echo()
    print_outcome(result.outcome, tree)
    typer.echo("\nRepairs" if attempted else "\nThere was nothing to repair.")
    for each in {each.finding.id: each for each in attempted}.values():
        ending = (
            f"{_ENDINGS[each.ending]}. {each.reason}" if each.finding.state == "open" else each.finding.state
        )
        typer.echo(printable("  " + one_line(f"{each.finding.id} {each.finding.title}: {ending}")))
    if restated := [name for each in attempted for name in each.restated]:
        typer.secho(printable(_restated(restated)), fg="yellow", bold=True)


def attempt_object(attempted: Attempted) -> dict[str, object]:
    finding = attempted.finding
    told = {"ending": attempted.ending, "reason": attempted.reason, "restated": attempted.restated}
    return {"id": finding.id, "title": finding.title, "state": finding.state, **told}


def offer_commit(
    attempted: Sequence[Attempted], worktree: Worktree, author: Prompter, commit: bool
) -> str | None:
    """The commit, if one is made. --yes alone never makes one."""
    edited = {each.finding.id: each.finding for each in attempted if each.ending == "edited"}
    if not edited or not worktree.changed():
        return None
    if obstacle := worktree.obstacle():
        author.tell(f"The edits are in your files, and not committed: {obstacle}.")
        return None
    if not (commit or (not author.yes and sys.stdin.isatty() and confirm("Commit the edits?", yes=False))):
        author.tell("The edits are in your files, and not committed.")
        return None
    # A model's titles are left out: "fixes #1" in a message would close an issue.
    lines = [f"- {finding.id} in {one_line(finding.subject)}" for finding in edited.values()]
    restated = [name for each in attempted for name in each.restated]
    parts = (
        f"Repair {count(len(edited), 'finding')}",
        "\n".join(lines),
        _restated(restated) if restated else "",
    )
    made = worktree.commit(printable("\n\n".join(parts)))
    author.tell(f"Committed {made[:12]}.")
    return made


def _restated(names: Sequence[str]) -> str:
    return one_line(f"This changes the statement of {', '.join(dict.fromkeys(names))}.")


def _diff(proposal: Proposal) -> Iterator[str]:
    for path, before in proposal.edited.before.items():
        old, new = (decode(data).split("\n") for data in (before, proposal.edited.after[path]))
        yield from difflib.unified_diff(old, new, path, path, n=2, lineterm="")
