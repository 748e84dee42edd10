"""Ids for programs and names for people."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.latex.layout import Draft

_LONGEST_TITLE = 50


def name_blocks(drafts: Sequence[Draft]) -> None:
    taken: Counter[str] = Counter()
    # Labels have first claim on ids, and a proof is called after its statement.
    for draft in sorted(drafts, key=lambda draft: (draft.kind != "heading", draft.kind == "proof")):
        draft.name = _name(draft)
    for draft in sorted(drafts, key=lambda draft: (draft.kind == "proof", not draft.label)):
        stem = draft.label or (
            f"proof:{draft.proves.id}" if draft.proves else f"{draft.kind}:{draft.digest[:6]}"
        )
        draft.id = stem
        while taken[draft.id]:
            taken[stem] += 1
            draft.id = f"{stem}~{taken[stem]}"
        taken[draft.id] += 1


def _name(draft: Draft) -> str:
    if draft.proves:
        return f"Proof of {draft.proves.name}"
    if draft.word and draft.number:
        return f"{draft.word} {draft.number}"
    if draft.word in ("Abstract", "Bibliography"):
        return draft.word
    if draft.kind == "heading":
        title = " ".join(re.sub(r"\\(?:label|index)\{[^{}]*\}|\\[a-zA-Z]+|[{}~\\]", " ", draft.title).split())
        return f"{draft.word} “{title[:_LONGEST_TITLE]}”"
    if draft.label:
        return f"{draft.word} ({draft.label})"
    return (draft.word or "Text") + (f" in {draft.section.name}" if draft.section else "")
