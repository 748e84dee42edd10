"""A result that is neither proved nor attributed."""

import re
from collections.abc import Iterator

from bot.checks.fault import Fault
from bot.latex.paper import Block, Paper
from bot.latex.theorems import recognise

_NEEDS_PROOF = ("Theorem", "Lemma", "Proposition")
_ACCOUNTED_FOR = re.compile(
    r"\\[a-zA-Z]*cite|\\qed|\\(?:black)?square|\\Box|\\lean|\\mathlibok|\bpro(?:of|v)|\bfollow(?:s|ed)\b|\bshow[ns]?\b"
    r"|\bimpl(?:y|ies)|consequence|immediate|obvious|straightforward|\beasy|\beasily|exercise|\bknown|classical|standard|folklore"
    r"|due\s+to|\bomit|\bobtain|deduce|\bconclude|summar|establish|\byields|\brecall|\b(?:thus|hence|therefore)\b"
    r"|beweis|preuve|monstra",
    re.IGNORECASE,
)
_IN_STATEMENT = re.compile(
    r"\\[a-zA-Z]*cite|\\qed|\\(?:black)?square|\\Box|\\lean|\\mathlibok|\bproof\b|\\(?:url|href)"
)
_OWN_TITLE = re.compile(r"^(main|key|our)\b", re.IGNORECASE)
_PROVED_THERE = re.compile(
    r"\bpro(?:of|v)|\bfollows\b|\bimpl(?:y|ies)|deduce|establish|beweis", re.IGNORECASE
)


def missing_proof(paper: Paper) -> Iterator[Fault]:
    if paper.fragment or paper.unread:
        return
    cited = {citation.block for citation in paper.citations}
    proved = {block.proves for block in paper.blocks} | cited
    for name, _, holder, offset, *_ in paper.references:
        text = paper.by_id[holder].text
        if name in paper.labels and _PROVED_THERE.search(text, max(0, offset - 60), offset + len(name) + 60):
            proved.add(paper.labels[name].block)
    for index, block in enumerate(paper.blocks):
        known = recognise(block.word) if block.kind == "statement" else None
        if not known or known.word not in _NEEDS_PROOF or block.id in proved or block.within:
            continue
        # A name in brackets attributes it, and one with no number and no label announces or restates.
        attributed = block.title and not _OWN_TITLE.search(block.title)
        if attributed or not (block.number or block.label) or _IN_STATEMENT.search(block.text):
            continue
        around = [*paper.blocks[max(0, index - 1) : index], *paper.blocks[index + 1 : index + 3]]
        if not any(_accounts_for_it(other, cited) for other in around if other.section == block.section):
            yield Fault(
                block=block.id,
                offset=0,
                about=block.id,
                title=f"{block.name} has neither a proof nor a citation",
                analysis="No proof follows it or names it, and the text around it gives no source.",
                fix="Add the proof, say where it is proved, or cite its source.",
            )


def _accounts_for_it(neighbour: Block, cited: set[str]) -> bool:
    return neighbour.kind == "prose" and (
        neighbour.id in cited or bool(_ACCOUNTED_FOR.search(neighbour.text))
    )
