"""What each whole-paper audit reads, cut into parts when it is too long for one request."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.hashing import fingerprint
from bot.review.background import conventions
from bot.review.corpus import Corpus, Passage
from bot.review.roles import CLAIMS, NOTATION, Panel, Role

# About 150,000 tokens: under every hosted model's surcharge for long prompts.
PART_CHARACTERS = 500_000
_PROMISING = re.compile(
    r"intro|overview|summary|abstract|main (result|theorem)|contribution|conclu|discussion|outlook"
    r"|einleitung|einführung|zusammenfassung|fazit|résumé|введение|заключение",
    re.IGNORECASE,
)
_GLOSS_CHARACTERS = 240


@dataclass(frozen=True, eq=False)
class Part:
    role: Role
    name: str
    passages: tuple[Passage, ...]
    index: tuple[tuple[Passage, str], ...]  # what it is told of the other parts
    key: str


def audit_parts(corpus: Corpus, panel: Panel) -> list[Part]:
    return [
        part for role in panel.scoped("paper") for work in corpus.works for part in _parts(role, work, corpus)
    ]


def _parts(role: Role, work: Sequence[Passage], corpus: Corpus) -> Iterator[Part]:
    promises = _promises(work, corpus) if role.name == CLAIMS else set()
    if role.name == CLAIMS:
        read = [passage for passage in work if passage in promises or passage.block.kind == "statement"]
    else:
        read = list(work) if any(role.trigger.matches(passage.block) for passage in work) else []
    limit = min(PART_CHARACTERS, role.room * 3 // 5)
    pieces = _cut(read, corpus, limit)
    glossary = _glossary(read, promises, limit // 5) if len(pieces) > 1 else []
    for number, piece in enumerate(pieces, 1):
        inside = set(piece)
        index = tuple(entry for entry in glossary if entry[0] not in inside)
        content = [_content(role, passage, inside, corpus) for passage in piece]
        key = fingerprint(role.signature, *content, *(passage.block.digest for passage, _ in index))
        name = work[0].paper.root + (f", part {number} of {len(pieces)}" if len(pieces) > 1 else "")
        yield Part(role, name, tuple(piece), index, key)


def _content(role: Role, passage: Passage, inside: set[Passage], corpus: Corpus) -> str:
    """A digest leaves out label names, so what the references point at is added."""
    block = passage.block
    if role.name == NOTATION:
        return block.basis
    cited = (corpus.beside(passage, p.block) for p in block.premises if p.via == "reference")
    return block.digest + "".join(other.block.digest for other in cited if other and other in inside)


def _promises(work: Sequence[Passage], corpus: Corpus) -> set[Passage]:
    """Where a paper speaks of itself: front matter, introduction and conclusion."""
    titles = {p: [h.block.title for h in corpus.headings(p)] for p in work if p.block.kind == "prose"}
    named = {passage for passage, above in titles.items() if any(map(_PROMISING.search, above))}
    first = next((above[-1] for above in titles.values() if above), None)
    return named | {
        passage
        for passage, above in titles.items()
        if not above or passage.block.name == "Abstract" or (not named and above[-1] == first)
    }


def _cut(passages: Sequence[Passage], corpus: Corpus, limit: int) -> list[list[Passage]]:
    """Between chapters where they fit, so that an edit seldom moves a cut."""

    def chapter(passage: Passage) -> Passage:
        return [passage, *corpus.headings(passage)][-1]

    pieces: list[list[Passage]] = []
    size = 0
    for _, group in groupby(passages, chapter):
        members = list(group)
        whole = sum(len(passage.block.text) for passage in members) <= limit
        for run in [members] if whole else [[passage] for passage in members]:
            length = sum(len(passage.block.text) for passage in run)
            if not pieces or size + length > limit:
                pieces.append([])
                size = 0
            pieces[-1] += run
            size += length
    return pieces


def _glossary(passages: Sequence[Passage], promises: set[Passage], room: int) -> list[tuple[Passage, str]]:
    """For claims, the promises; for notation, the conventions and how each definition begins."""
    if promises:
        entries = [(passage, passage.block.text) for passage in passages if passage in promises]
    else:
        entries = [(p, conventions(p.block.text)) for p in passages if p.block.kind != "proof"]
        entries += [(p, p.block.text[:_GLOSS_CHARACTERS]) for p in passages if p.block.kind == "definition"]
    kept = []
    for passage, text in entries:
        if 0 < len(text) <= room:
            kept.append((passage, text))
            room -= len(text)
    return kept
