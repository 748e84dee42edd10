"""Resolving what a person types to the blocks that they mean."""

import difflib
import re
from collections.abc import Iterator, Sequence

from bot.errors import InputError
from bot.latex.paper import Block, Paper
from bot.latex.theorems import recognise

_NUMBER = r"\(?((?:[a-z]\.?)?\d+(?:\.\d+)*[a-z]?|[a-z]|[ivx]+(?:\.\d+)*)\)?"
_PRINTED = re.compile(rf"(?:(§)\s*|([^\W\d_]+(?: [^\W\d_]{{2,}})?)(?:\.\s*|\s+|(?=[\d(])))?{_NUMBER}")
_PLACE = re.compile(r"(.+):(\d{1,9})")
_DIVISIONS = ("§", "section", "subsection", "subsubsection", "chapter", "appendix", "part")
_WORDS = (*_DIVISIONS, "equation", "eqn", "figure", "table")
_LONGEST_TARGET = 12  # words


def find_target(papers: Sequence[Paper], text: str) -> list[tuple[Paper, Block]]:
    """A statement comes with its proofs, and a section with all its blocks."""
    if found := _resolve(papers, text):
        return found
    names = {
        name.lower(): name
        for paper in papers
        for name in (
            *paper.labels,
            *(block.name for block in paper.blocks if block.word),
            *(block.title for block in paper.blocks if block.kind == "heading"),
        )
    }
    near = [
        names[name] for name in difflib.get_close_matches(_tidy(text).lower()[:100], names, n=3, cutoff=0.5)
    ]
    # "Lemma 4.7" is most likely a slip for Theorem 4.7.
    number = _tidy(text).lower().rpartition(" ")[2]
    near = list(
        dict.fromkeys(
            [
                *(
                    name
                    for key, name in names.items()
                    if key.endswith(f" {number}") and not key.startswith("proof")
                ),
                *near,
            ]
        )
    )[:3]
    advice = f"the nearest are {', '.join(near)}" if near else "`lemmata outline` lists the results"
    raise InputError(f"{_tidy(text)}: no such label, result, section or line; {advice}")


def split_target(papers: Sequence[Paper], text: str) -> tuple[str, str]:
    """The target that a remark starts with, and the rest."""
    ends = [word.end() for word in re.finditer(r"\S+", text[:500])][:_LONGEST_TARGET]
    heads = [(text[:end].strip().rstrip(":,;.?!"), text[end:].strip().lstrip(":,;–— ")) for end in ends]
    for head, rest in reversed(heads):
        # An everyday word at the start of a question may be a label or a title by chance.
        if not (rest and head.isalpha() and len(head) < 3) and _resolve(papers, head):
            return head, rest
    for head, rest in heads[:4]:
        printed = _PRINTED.fullmatch(_tidy(head).lower().removeprefix("proof of "))
        word = printed and (printed[1] or printed[2])
        if (word and (recognise(word) or _full_word(word))) or re.fullmatch(r"[\w./-]+:[\w:.-]+", head):
            return head, rest
    return "", text.strip()


def _tidy(text: str) -> str:
    plain = " ".join(text.replace("~", " ").split()).strip("`\"'“”").rstrip(".")
    return re.sub(r"^(?:\w+ )?\\\w*(?:ref|label)\{(.*)\}$", r"\1", plain)


def _full_word(word: str) -> str:
    return next((full for full in _WORDS if full.startswith(word) and (len(word) > 1 or word == "§")), "")


def _resolve(papers: Sequence[Paper], text: str) -> list[tuple[Paper, Block]]:
    """Each way of naming is tried on all papers before the next, looser one."""
    wanted = _tidy(text)
    proof = re.match(r"(?:the )?proof of ", wanted, re.IGNORECASE)
    for name in filter(None, dict.fromkeys((text.strip(), wanted, wanted[proof.end() :] if proof else ""))):
        for way in (_by_label, _by_number, _by_place, _by_title):
            found = [
                (paper, block) for paper in papers for block in _with_parts(paper, list(way(paper, name)))
            ]
            if found:
                return found
    return []


def _by_label(paper: Paper, text: str) -> Iterator[Block]:
    label = paper.labels.get(text)
    if block := paper.by_id.get(label.block if label else text):
        while label and label.word.lower() in _DIVISIONS and block.kind == "prose" and block.section:
            block = paper.by_id[block.section]
        yield block


def _by_number(paper: Paper, text: str) -> Iterator[Block]:
    match = _PRINTED.fullmatch(text.lower())
    if not match:
        return
    word, number = match[1] or match[2] or "", match[3]
    full, known = _full_word(word) if word else "", recognise(word) if " " not in word else None
    if full in ("equation", "eqn", "figure", "table") or (not word and text.startswith("(")):
        for label in paper.labels.values():
            if (label.number or "").lower() == number and label.word.lower()[:2] == (full or "eq")[:2]:
                yield paper.by_id[label.block]
        return
    numbered = [block for block in paper.blocks if (block.number or "").lower() == number]
    if full:
        headings = [block for block in numbered if block.kind == "heading"]
        yield from [block for block in headings if block.word.lower() == full] or headings
    elif word:
        yield from (
            block
            for block in numbered
            if block.word.lower().startswith(word) or (known and known is recognise(block.word))
        )
    elif not number.isalpha():
        yield from [block for block in numbered if block.kind != "heading"] or numbered


def _by_place(paper: Paper, text: str) -> Iterator[Block]:
    if not (match := _PLACE.fullmatch(text)):
        return
    name, line = "/" + match[1].replace("\\", "/").removeprefix("./").lower(), int(match[2])
    for block in paper.blocks:
        ends = [*(span.offset for span in block.spans[1:]), len(block.text)]
        covered = [
            (span.line, span.line + block.text.count("\n", span.offset, end))
            for span, end in zip(block.spans, ends, strict=True)
            if f"/{span.file.lower()}".endswith((name, f"{name}.tex"))
        ]
        if covered and covered[0][0] <= line <= covered[-1][1]:
            yield block


def _by_title(paper: Paper, text: str) -> Iterator[Block]:
    wanted = re.sub(r"^(section|chapter|appendix) ", "", text.lower()).strip("\"'“”")
    yield from (paper.by_id[label.block] for key, label in paper.labels.items() if key.lower() == wanted)
    for block in paper.blocks:
        if block.word and (block.title.lower() == wanted or block.name.lower() == text.lower()):
            yield block


def _with_parts(paper: Paper, blocks: Sequence[Block]) -> list[Block]:
    if not blocks:
        return []
    ids = {block.id for block in blocks}
    sections = {block.id for block in blocks if block.kind == "heading"}
    # A proof is no use without its statement, and a claim's proof lies in the proof around it.
    ids |= {other for block in blocks for other in (block.proves, block.within) if other}
    statements = {block.id for block in blocks if block.kind != "heading"}
    for block in paper.blocks:
        if block.section in sections:
            ids.add(block.id)
            sections |= {block.id} if block.kind == "heading" else set()
        elif block.proves in statements or block.within in ids:
            ids.add(block.id)
    return [block for block in paper.blocks if block.id in ids]
