"""What a reader is shown besides the blocks that it is to judge."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from bot.review.corpus import Corpus, Passage
from bot.review.page import Page

_CONVENTION = re.compile(
    r"\b(?:throughout|from now on|henceforth|in what follows|in the sequel|by convention"
    r"|standing (?:assum|hypo)|unless (?:otherwise|stated|specified)|(?:for|in) the (?:rest|remainder) of"
    r"|will always|always (?:assume|mean|denote)|(?:is|are) (?:always )?assumed to"
    r"|in this (?:paper|article|note|chapter|section),? (?:all|every|let|we (?:assume|fix|work))"
    r"|im folgenden|dans (?:toute )?la suite|désormais|en lo que sigue)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")


@lru_cache(maxsize=16_384)
def conventions(text: str) -> str:
    """The sentences that seem to set a standing assumption."""
    flat = " ".join(text.split())
    if not _CONVENTION.search(flat):
        return ""
    return " ".join(sentence for sentence in _SENTENCE_END.split(flat) if _CONVENTION.search(sentence))


def add_premises(page: Page, corpus: Corpus, passages: Iterable[Passage]) -> None:
    """All that the passages rest on. This is never trimmed."""
    for passage in passages:
        for premise in passage.block.premises:
            if holder := corpus.beside(passage, premise.block):
                if premise.text == holder.block.text:
                    page.show(holder, "background")
                else:
                    page.excerpt(holder, premise.name, premise.text, premise.macros)


def add_surroundings(page: Page, corpus: Corpus, passages: Sequence[Passage], room: int) -> None:
    """As room allows: standing assumptions, what the premises cite, and earlier text, less proofs."""
    last = passages[-1]
    left = room // 3
    for other in reversed(corpus.passages[: last.index]):
        if other.paper is last.paper and other.block.kind in ("prose", "definition") and other not in page:
            text = conventions(other.block.text)
            if 0 < len(text) <= left:
                page.excerpt(other, "a convention", text)
                left -= len(text)
    left = room // 2
    for holder in [shown for shown in page.passages if shown in page and shown not in passages]:
        for premise in holder.block.premises:
            source = corpus.beside(holder, premise.block)
            if source and source not in page and premise.via == "reference" and len(premise.text) <= left:
                page.excerpt(source, premise.name, premise.text, premise.macros)
                left -= len(premise.text)
    fill(page, _earlier(corpus, passages), room)


def fill(page: Page, candidates: Iterable[Passage], room: int) -> None:
    for passage in candidates:
        if passage not in page and len(passage.block.text) <= room:
            page.show(passage, "background")
            room -= len(passage.block.text)


def _earlier(corpus: Corpus, passages: Sequence[Passage]) -> Iterator[Passage]:
    """A section's opening, where its setting is fixed, then the rest, nearest first."""
    distances: dict[Passage, int] = {}
    for passage in passages:
        earlier = [p for p in corpus.section(passage) if p.index < passage.index and p.block.kind != "proof"]
        for rank, other in enumerate(earlier):
            distances.setdefault(other, min(2 * rank, len(earlier) - rank))
    yield from sorted(distances, key=distances.__getitem__)
