"""The repair loop: review, repair what was found, and review again what the repairs touched."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from bot.errors import InputError
from bot.finding import SOURCE_CHECK, Finding
from bot.llm.protocol import CallError, Models
from bot.review.job import Result
from bot.review.page import listing, paragraphs
from bot.review.plan import Plan
from bot.review.roles import DEEP, instructions, room_for
from bot.verify.build import Builder
from bot.verify.desk import Desk
from bot.verify.dialogue import Party, speakers
from bot.verify.proposal import Proposal, fitted
from bot.verify.question import material, page_about
from bot.verify.repair import MisfitError
from bot.verify.replies import Repair
from bot.verify.request import about, every_finding
from bot.verify.worktree import Worktree

MOST_ROUNDS, MOST_ATTEMPTS = 5, 2
Ending = Literal["edited", "disputed", "declined", "needs_person", "failed"]


@dataclass(frozen=True)
class Attempted:
    finding: Finding
    ending: Ending
    reason: str
    restated: tuple[str, ...] = ()


class Author(Protocol):
    def accepts(self, proposal: Proposal) -> bool: ...

    def tell(self, news: str) -> None: ...


def worth_fixing(finding: Finding, only: Sequence[str]) -> bool:
    """Exposition and the source checks' warnings are matters of taste, unless they are asked for."""
    if finding.state != "open" or only:
        return finding.state == "open" and finding.id in only
    if finding.reviewer == SOURCE_CHECK:
        return finding.blocking
    return finding.type != "exposition" and not finding.in_base


class Fixer:
    """`replan` reads the files afresh, and `review` brings the records up to date with a plan."""

    def __init__(
        self,
        replan: Callable[[], Plan],
        review: Callable[[Plan], Result],
        models: Models,
        worktree: Worktree,
        builder: Builder,
        author: Author,
    ) -> None:
        self._replan, self._review, self._models = replan, review, models
        self._worktree, self._builder, self._author = worktree, builder, author
        self._tries: Counter[str] = Counter()
        self.attempted: list[Attempted] = []

    def run(self, only: Sequence[str] = ()) -> Result:
        """The review of the text as it is left, with the cost of the whole loop."""
        result = self._review(self._replan())
        for _ in range(MOST_ROUNDS):
            start = len(self.attempted)
            for finding in self._due(result, only):
                self._author.tell(f"{finding.id} {finding.file}:{finding.line}: {finding.title}")
                self.attempted.append(self._mended(finding, asked=bool(only)))
            if all(each.ending != "edited" for each in self.attempted[start:]):
                break
            result = self._review(self._replan())
        return replace(result, outcome=result.outcome.model_copy(update={"usage": self._models.spent}))

    def _due(self, result: Result, only: Sequence[str]) -> list[Finding]:
        given_up = {each.finding.id for each in self.attempted if each.ending != "edited"}
        return [f for f in result.outcome.findings if worth_fixing(f, only) and f.id not in given_up]

    def _mended(self, finding: Finding, asked: bool) -> Attempted:
        if self._tries[finding.id] >= MOST_ATTEMPTS or (finding.needs_person and not asked):
            return Attempted(finding, "needs_person", f"It is still open after {MOST_ATTEMPTS} attempts.")
        if not finding.block:
            return Attempted(finding, "needs_person", "It lies outside the paper's body text.")
        # An earlier repair may have moved its text, or removed it.
        plan = self._replan()
        moved = next((f for f in every_finding(plan) if f.id == finding.id and f.state == "open"), None)
        if moved is None:
            return Attempted(finding, "disputed", "The text no longer has it.")
        try:
            self._models.prepare([speakers(plan.job.config)[DEEP]])
            return self._conversation(plan, moved)
        except CallError as error:
            return Attempted(finding, "failed", str(error))

    def _conversation(self, plan: Plan, finding: Finding) -> Attempted:
        config, target = plan.job.config, about(finding, plan.corpus)
        settings = speakers(config)[DEEP]
        room = room_for(config, settings)
        page = page_about(plan.version, target, "in question", [finding], room)
        desk = Desk(plan, target[0].paper, room)
        fixer = Party(
            self._models, config, "Fixer", settings, instructions("fixer", config), Repair, desk.tools()
        )
        hint = finding.suggested_fix and f"Its author suggests: {finding.suggested_fix}"
        news = paragraphs(
            material(plan.version, page), desk.catalogue(), listing("To repair", [finding]), hint
        )
        while True:
            repair = fixer.say(news)
            if repair.fault != "present" or not repair.edits:
                return Attempted(
                    finding, "disputed" if repair.fault == "absent" else "needs_person", repair.reason
                )
            self._tries[finding.id] += 1
            try:
                proposal = fitted(plan, finding, repair, page, list(desk.passages))
            except MisfitError as misfit:
                setback = f"The edit was not made: {misfit}."
            else:
                if not self._author.accepts(proposal):
                    return Attempted(finding, "declined", "You declined the edit.")
                if not (setback := self._tried(proposal, fixer)):
                    return Attempted(finding, "edited", repair.reason, proposal.restated)
            self._author.tell(setback)
            if self._tries[finding.id] >= MOST_ATTEMPTS:
                return Attempted(finding, "needs_person", f"{MOST_ATTEMPTS} attempts failed. {setback}")
            news = f"{setback}\nThe text is as you first saw it. Give another edit, or none."

    def _tried(self, proposal: Proposal, fixer: Party[Repair]) -> str:
        """Apply the edit, and undo it unless it passes. Returns why it did not."""
        before, after = proposal.edited.before, proposal.edited.after
        for root in proposal.roots:
            if obstacle := self._builder.obstacle(root):
                self._author.tell(f"{root} will not be compiled: {obstacle}.")
        if not self._worktree.exchange(before, after):
            raise InputError(f"{', '.join(after)}: saved meanwhile, so the edit was not made; run it again")
        setback = "interrupted"
        try:
            check = fixer.say(
                paragraphs("The edit is made. Check the text as it now reads.", proposal.result)
            )
            if check.fault != "absent":
                setback = f"The edit was undone, as it did not pass its check: {check.reason}"
            else:
                error = next(filter(None, map(self._builder.error, proposal.roots)), "")
                setback = error and f"The edit was undone, as it broke the build: {error}"
        finally:
            if setback and not self._worktree.exchange(after, before):
                raise InputError(
                    f"{', '.join(after)}: saved meanwhile, so an edit that did not pass is still there; "
                    "undo it yourself"
                )
        return setback


def standing(attempted: Sequence[Attempted], result: Result) -> list[Attempted]:
    """The attempts, each with its finding as the last review has it."""
    final = {finding.id: finding for finding in result.outcome.findings}
    return [
        replace(each, finding=final.get(each.finding.id) or replace(each.finding, state="fixed"))
        for each in attempted
    ]
