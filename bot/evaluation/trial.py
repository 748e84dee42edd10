"""One case through the real pipeline: the faulty text, then its fix, as an author would push them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot.checks.gate import blocks
from bot.config import Config
from bot.errors import InputError
from bot.evaluation.cases import Case, Lines
from bot.finding import SOURCE_CHECK, Finding
from bot.hashing import fingerprint, sha256
from bot.llm.protocol import Models, Usage
from bot.records.schema import Review
from bot.records.store import Folder, Store
from bot.review.duplicates import merged, same_fault
from bot.review.job import Job, Preview
from bot.review.page import placed
from bot.review.plan import Plan
from bot.review.roles import OPINION, REFEREE, load_panel
from bot.review.run import review
from bot.source.tree import Tree

# One name for both texts, so that nothing tells a model which it is reading.
_NAME = "section.tex"
_BEFORE, _AFTER = "eval/before", "eval/after"


@dataclass(frozen=True)
class _Text:
    data: bytes

    def files(self) -> Sequence[str]:
        return (_NAME,)

    def read(self, path: str) -> bytes | None:
        return self.data if path == _NAME else None


@dataclass(frozen=True)
class Judged:
    """The models' findings on one text. Source checks are left out: an excerpt's references dangle."""

    raised: tuple[Finding, ...]  # by the first readers, and blocking if they had the last word
    final: tuple[Finding, ...]  # in every state
    lines: Lines | None  # of the error, or of its fix
    blocks: frozenset[str]  # those that hold these lines

    def shown(self, second_opinion: bool) -> list[Finding]:
        return [f for f in self.final if f.state == "open"] if second_opinion else list(self.raised)

    def at_lines(self, finding: Finding) -> bool:
        first, last = self.lines or (0, 0)
        return finding.type != "exposition" and finding.line <= last and first <= finding.end_line

    def in_block(self, finding: Finding) -> bool:
        return finding.type != "exposition" and finding.block in self.blocks


@dataclass(frozen=True)
class Tried:
    case: Case
    texts: tuple[Judged, ...]  # the text, then any fix; as many as were reviewed in full
    missing: str  # why the case is unfinished, if it is
    reading: Usage  # of the first readers
    total: Usage


class Trial:
    def __init__(self, case: Case, config: Config, policy: Tree, records: Path) -> None:
        self.case, self._policy = case, policy
        self._config = config.model_copy(update=dict.fromkeys(("roots", "exclude", "focus", "artifacts"), ()))
        panel = load_panel(config, policy)
        setup = *(role.signature for role in panel.roles.values()), repr(panel.guidance)
        # Findings carry over between runs, so each setup needs records of its own.
        name = fingerprint(case.id, sha256(case.before), sha256(case.after), *setup)
        self._store = Store(Folder(records / name))
        self.first = self._plan(_BEFORE)

    def preview(self) -> Preview:
        """The calls that are certain: those for the fix are known only once the text has been read."""
        preview = self.first.preview()
        return self._plan(_AFTER).preview() if self.case.lines and not preview.requests else preview

    def run(self, models: Models) -> Tried:
        texts, missing = [], ""
        for line, lines in ((_BEFORE, self.case.lines), (_AFTER, self.case.fixed_lines())):
            if line == _AFTER and lines is None:
                break
            plan = self.first if line == _BEFORE else self._plan(line)
            outcome = review(plan, models).outcome
            if not plan.reads_anything or not plan.all_read() or plan.opinions():
                missing = outcome.not_reviewed[0]
                break
            final = tuple(finding for finding in outcome.findings if finding.reviewer != SOURCE_CHECK)
            first, last = lines or (0, 0)
            holders = (
                p.block for p in plan.corpus.passages if p.block.line <= last and first <= p.block.end_line
            )
            texts.append(Judged(_raised(plan), final, lines, frozenset(block.id for block in holders)))
        self._store.seal()
        reviews = self._store.every(Review).values()
        reading = sum((each.usage for each in reviews if each.role not in (OPINION, REFEREE)), Usage())
        return Tried(
            self.case, tuple(texts), missing, reading, sum((each.usage for each in reviews), Usage())
        )

    def _plan(self, line: str) -> Plan:
        data, follows = (self.case.before, ()) if line == _BEFORE else (self.case.after, (_BEFORE,))
        try:
            return Plan(
                Job(_Text(data), self._config, self._policy, line, _NAME, follows=follows), self._store
            )
        except InputError as error:
            raise InputError(f"case {self.case.id}: {error}") from error


def _raised(plan: Plan) -> tuple[Finding, ...]:
    version, fail_on = plan.version, plan.job.config.fail_on
    keys, reviews = version.stored()
    reported = {
        entry.finding.id: placed(entry.finding, sites)
        for each in reviews.values()
        for entry in each.findings
        if entry.key in keys and (sites := version.sites(entry.finding))
    }
    distinct = merged(
        reported.values(), (), lambda a, b: same_fault(a, b, plan.corpus, one_reply=a.reviewer == b.reviewer)
    )
    return tuple(replace(f, blocking=blocks(replace(f, opinion="confirmed"), fail_on)) for f in distinct)
