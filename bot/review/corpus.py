"""All the papers of one version, with the text that they share counted once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.finding import Site
from bot.latex.paper import Block, Paper


@dataclass(frozen=True, eq=False, slots=True)
class Passage:
    """A block, with the first paper that holds it and its place in reading order."""

    index: int
    paper: Paper
    block: Block

    @property
    def site(self) -> Site:
        return Site(self.block.digest, self.block.basis)


class Corpus:
    def __init__(self, papers: Sequence[Paper]) -> None:
        self.papers = tuple(papers)
        self.by_id: dict[tuple[str, str], Passage] = {}
        unique: dict[tuple[str, int, str], Passage] = {}
        for paper in papers:
            for block in paper.blocks:
                place = block.file, block.line, block.basis
                passage = unique.setdefault(place, Passage(len(unique), paper, block))
                self.by_id[paper.root, block.id] = passage
        self.passages = tuple(unique.values())
        self.by_basis = {passage.block.basis: passage for passage in reversed(self.passages)}
        self.by_digest = {passage.block.digest: passage for passage in reversed(self.passages)}

    def find(self, site: Site) -> Passage | None:
        return self.by_basis.get(site.basis) or self.by_digest.get(site.digest)

    def beside(self, passage: Passage, block_id: str | None) -> Passage | None:
        """Another block of the same paper."""
        return self.by_id.get((passage.paper.root, block_id or ""))

    def headings(self, passage: Passage) -> Iterator[Passage]:
        """Those above the passage, innermost first."""
        above = self.beside(passage, passage.block.section)
        while above:
            yield above
            above = self.beside(above, above.block.section)

    def section(self, passage: Passage) -> list[Passage]:
        return self._sections[_section_of(passage)]

    def proved(self) -> set[str]:
        """The bases of the statements that have a proof."""
        return {statement.block.basis for statement in self.proofs}

    @cached_property
    def proofs(self) -> dict[Passage, list[Passage]]:
        """By statement."""
        proofs: dict[Passage, list[Passage]] = {}
        for passage in self.passages:
            if statement := self.beside(passage, passage.block.proves):
                proofs.setdefault(statement, []).append(passage)
        return proofs

    def same_text(self, other: "Corpus") -> bool:
        return [p.block.basis for p in self.passages] == [p.block.basis for p in other.passages]

    @cached_property
    def _sections(self) -> dict[tuple[str, str | None], list[Passage]]:
        sections = defaultdict(list)
        for passage in self.passages:
            sections[_section_of(passage)].append(passage)
        return sections

    @cached_property
    def works(self) -> list[list[Passage]]:
        """What is audited together: a paper, then whatever its other editions add."""
        works: dict[str, list[Passage]] = {}
        for paper in self.papers:
            passages = list(dict.fromkeys(self.by_id[paper.root, block.id] for block in paper.blocks))
            owners: Counter[str] = Counter()
            for passage in passages:
                owners[passage.paper.root] += len(passage.block.text)
            main = max(owners, key=owners.__getitem__, default=paper.root)
            if main in works:
                works[main] += [passage for passage in passages if passage.paper is paper]
            elif passages:
                works[paper.root] = passages
        return list(works.values())


def _section_of(passage: Passage) -> tuple[str, str | None]:
    block = passage.block
    return passage.paper.root, block.id if block.kind == "heading" else block.section
