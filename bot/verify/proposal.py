"""A fixer's edits, fitted to the source and examined before anyone is asked to accept them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.checks.gate import check_sources
from bot.errors import InputError
from bot.finding import SOURCE_CHECK, Finding
from bot.latex.reader import read_papers
from bot.review.anchor import stands_once
from bot.review.corpus import Corpus, Passage
from bot.review.page import Page, paragraphs, placed, tidy
from bot.review.plan import Plan
from bot.verify.repair import MisfitError, spliced
from bot.verify.replies import Edit, Repair
from bot.verify.worktree import Edited

_MOST_EDITS, _MOST_CHARACTERS = 12, 4_000


@dataclass(frozen=True)
class Proposal:
    finding: Finding
    reason: str
    edited: Edited
    roots: tuple[str, ...]  # of the papers that it touches
    restated: tuple[str, ...]  # the names of the statements and definitions that it changes
    result: str  # the blocks that it changes, as they then read


def fitted(plan: Plan, finding: Finding, repair: Repair, page: Page, read: Sequence[Passage]) -> Proposal:
    """Raises MisfitError unless every edit has one exact place, and the source checks find nothing new."""
    job, old = plan.job, plan.corpus
    if len(repair.edits) > _MOST_EDITS or sum(len(edit.new) for edit in repair.edits) > _MOST_CHARACTERS:
        raise MisfitError("it is too large for a local repair")
    places = [(placed(replace(finding, quote=e.old), [_home(e, page, read)]), e) for e in repair.edits]
    after: dict[str, bytes] = {}
    # From the bottom up, so that no edit moves the lines of another.
    for at, edit in sorted(places, key=lambda place: (place[0].line, place[0].end_line), reverse=True):
        data = after.get(at.file) or job.tree.read(at.file) or b""
        after[at.file] = spliced(data, at.line, at.end_line, edit.old, edit.new)
    edited = Edited(job.tree, after)
    try:
        new = Corpus(read_papers(edited, job.scope, job.config.roots, job.config.exclude))
    except InputError as error:
        raise MisfitError(f"the paper could no longer be read: {error}") from error
    for fault in check_sources(new.papers, edited, job.config, old.papers, job.tree).findings:
        if fault.opinion == "confirmed" and not fault.in_base:
            raise MisfitError(f"it brings a new fault: {fault.title}")
        if finding.reviewer == SOURCE_CHECK and (fault.id, fault.digest) == (finding.id, finding.digest):
            raise MisfitError("it leaves the text with the fault as it is")
    # By digest, so that a statement changed through one of its macros counts too.
    lost = (passage.block for passage in old.passages if passage.block.digest not in new.by_digest)
    written = {passage.block.text for passage in old.passages}
    return Proposal(
        finding=finding,
        reason=repair.reason,
        edited=edited,
        roots=tuple(paper.root for paper in old.papers if after.keys() & paper.files.keys()),
        restated=tuple(dict.fromkeys(b.name for b in lost if b.kind in ("statement", "definition"))),
        result=paragraphs(
            *(
                f"<<{p.block.name}>>\n{tidy(p.block.text)}"
                for p in new.passages
                if p.block.text not in written
            )
        ),
    )


def _home(edit: Edit, page: Page, read: Sequence[Passage]) -> Passage:
    known = list(dict.fromkeys([*page.passages, *read]))
    named = [p for p in known if p is page.named(edit.block) or edit.block in (p.block.name, p.block.id)]
    holders = [passage for passage in named or known if stands_once(edit.old, passage.block.text)]
    if len(holders) != 1:
        raise MisfitError(f"this old text does not occur exactly once in the block named: {edit.old}")
    return holders[0]
