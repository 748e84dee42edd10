"""Requests for the whole-paper audits, with the edit marked."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from bot.finding import Finding
from bot.records.schema import Link, Review
from bot.review.answers import reconciled
from bot.review.corpus import Passage
from bot.review.lineage import Lineage
from bot.review.page import Page, listing, paragraphs, tidy
from bot.review.parts import Part
from bot.review.replies import Audit, NotationAudit
from bot.review.roles import CLAIMS, NOTATION
from bot.review.task import Task, blank_review, request
from bot.review.version import Version

_CONTEXT_WORDS = 4
_GIST_CHARACTERS = 240
_MAY_MEND = (
    "Other readers found these faults. Only if an edit to another block supplies what one lacks, "
    'name its block in "undermined" too, so that it is read again:'
)
_ONLY_THE_EDIT = "The rest was audited before: report only what the edit introduces or breaks."
_ALL = "The rest has not been audited before: audit all of it."


def audit_task(
    version: Version, part: Part, edit: Lineage | None, audited: bool, findings: Sequence[Finding]
) -> Task:
    """`audited` says that this role has read the text before the edit."""
    role, inside = part.role, set(part.passages)
    rewritten = set(edit.rewritten) if edit else set()
    page = Page()
    for passage in part.passages:
        page.show(
            passage,
            "" if passage not in rewritten else "EDITED" if edit and passage in edit.before else "NEW",
        )
    for passage, text in part.index:
        page.excerpt(passage, "from another part", text)
    shown = [f for f in findings if f.reviewer == role.name and inside.intersection(version.sites(f)[:1])]

    def interpret(reply: Audit) -> Review:
        reported, fixed = reconciled(
            reply, role, page, part.passages, lambda _: part.key, shown, version, marked=bool(edit)
        )
        links = [link for passage in part.passages for link in version.links.get(passage, ())]
        if not isinstance(reply, NotationAudit):
            links = []
        elif edit:
            for named in reply.undermined:
                block, cause = page.named(named.block), page.named(named.cause)
                if block and block in inside and block is not cause:
                    digest = cause.block.digest if cause else ""
                    links.append(Link(basis=block.block.basis, cause=digest, reason=named.reason))
        return blank_review(role, (part.key,), findings=reported, fixed=fixed, links=tuple(links))

    marked = _marked(edit, page, part, rewritten) if edit else ""
    task = paragraphs(
        role.lane,
        marked,
        marked and (_ONLY_THE_EDIT if audited else _ALL),
        _mendable(version, page, inside, findings) if edit and role.name == NOTATION else "",
        listing("Earlier findings", shown),
    )
    shape = NotationAudit if role.name == NOTATION else Audit
    return Task(
        role, f"the audit of {part.name}", (part.key,), request(role, page.text(), task, shape), interpret
    )


def _mendable(version: Version, page: Page, inside: set[Passage], findings: Sequence[Finding]) -> str:
    """A fault may be repaired in text that its block does not cite, and only this audit sees both."""
    handles = page.handles()
    lines = [
        f"{handles[home]}: {finding.title}. {finding.analysis[:_GIST_CHARACTERS]}"
        for finding in findings
        if finding.opinion and not version.is_audit(finding)
        if (home := version.sites(finding)[0]) in inside
    ]
    return "\n".join([_MAY_MEND, *lines]) if lines else ""


def _marked(edit: Lineage, page: Page, part: Part, rewritten: set[Passage]) -> str:
    """What the edited text said before. Nothing outside a proof rests on its inside, so that is left out."""
    lines = []
    for passage, handle in page.handles().items():
        if passage in rewritten and passage in edit.before and passage.block.kind != "proof":
            changes = " ... ".join(_changes(edit.before[passage].block.text, passage.block.text))
            lines.append(f"{handle}: {changes or edit.macro_change(passage) or 'its references changed'}")
    roots, room = {passage.paper.root for passage in part.passages}, part.role.room // 10
    kinds = ("statement",) if part.role.name == CLAIMS else ("statement", "definition", "prose")
    for passage in edit.removed:
        block = passage.block
        if block.kind in kinds and passage.paper.root in roots and block.digest not in edit.new.by_digest:
            room -= len(block.text)
            lines.append(f"Deleted: {tidy(block.text) if room > 0 else block.name}")
    heading = "An edit is marked: see the blocks headed EDITED or NEW, with [-removed-]{+added+} words here."
    return "\n".join([heading, *lines])


def _changes(old: str, new: str) -> Iterator[str]:
    before, after = old.split(), new.split()
    hunks: list[list[int]] = []
    for step in Indel.opcodes(before, after):
        if step.tag == "equal":
            continue
        if hunks and step.src_start - hunks[-1][1] <= 2 * _CONTEXT_WORDS:
            hunks[-1][1], hunks[-1][3] = step.src_end, step.dest_end
        else:
            hunks.append([step.src_start, step.src_end, step.dest_start, step.dest_end])
    for start, end, new_start, new_end in hunks:
        added = after[new_start:new_end]
        # The new words stand in the block itself.
        if len(added) > 3 * _CONTEXT_WORDS:
            added = [*added[:_CONTEXT_WORDS], "...", *added[-_CONTEXT_WORDS:]]
        context = " ".join(before[max(0, start - _CONTEXT_WORDS) : start])
        yield tidy(f"{context} [-{' '.join(before[start:end])}-]{{+{' '.join(added)}+}}")
