"""Cutting the live text into blocks."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.latex.environments import Environment, Nesting
from bot.latex.macros import Macro
from bot.latex.numbering import Anchor, Numbers
from bot.latex.paper import Kind
from bot.latex.structure import LEVELS
from bot.latex.tape import Mark, Range

_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n")
_PROOF_WORD = (
    r"(?:\s|\\(?:noindent|par|(?:small|med|big)skip)\b|\\vspace\{[^{}]*\})*+"
    r"(?:\\(?:text(?:bf|it|sc|sl)|emph|underline|paragraph\*?)\s*\{|\{\s*\\(?:bf|it|em|sc|sl)[a-z]*\s*|\\noindent\s*){1,3}"
    r"\s*(?:Proof|Beweis|Preuve|Démonstration)(?![a-z]|\s+(?!of|sketch|von|d[eu]\b)\w)"
)
_PROOF_END = re.compile(
    r"\\(?:qed|endproof|eop|(?:black)?square\b\W*$|Box\b\W*$)|\bQ\.?E\.?D\b", re.IGNORECASE
)
_VISIBLE = re.compile(r"\S")


@dataclass(eq=False, slots=True)
class Draft:
    """A block in the making."""

    kind: Kind
    ranges: list[Range]  # more than one where a result interrupts it
    word: str = ""
    number: str | None = None
    title: str = ""
    label: str | None = None
    level: int = 0
    environment: Environment | None = None
    title_end: int = 0
    within: "Draft | None" = None
    section: "Draft | None" = None
    proves: "Draft | None" = None
    guessed: bool = False
    digest: str = ""
    macros: tuple[str, ...] = ()
    id: str = ""
    name: str = ""

    @property
    def start(self) -> int:
        return self.ranges[0][0]

    def local(self, offset: int) -> int:
        """The offset in the block's own text, in which a newline joins the ranges."""
        before = 0
        for start, end in self.ranges:
            if offset < end:
                return before + max(0, offset - start)
            before += end - start + 1
        return before - 2


def excerpt(text: str, ranges: Sequence[Range]) -> str:
    return "\n".join([text[start:end] for start, end in ranges])


class Layout:
    def __init__(
        self,
        code: str,
        nesting: Nesting,
        numbers: Numbers,
        macros: Mapping[str, Macro],
    ) -> None:
        self._code, self._proof_opening = code, _proof_opening(macros)
        self._pieces: list[tuple[int, Draft]] = []
        results = _results(nesting)
        headings = [mark for mark in numbers.headings if LEVELS[mark.name] <= LEVELS["subsubsection"]]
        self._whole = _unbroken(
            nesting, [mark.start for mark in headings] + [result.start for result in results]
        )
        openings = [(result.start, result.end, draft) for result, draft in results.items()]
        labels: dict[Anchor, list[Mark]] = {}
        for label, anchor in numbers.labels.items():
            labels.setdefault(anchor, []).append(label)
        for mark in headings:
            anchor = numbers.headings[mark]
            draft = Draft("heading", [], anchor.word, anchor.number, mark.values[0], level=LEVELS[mark.name])
            openings.append((mark.start, self._heading_end(mark, draft, labels.get(anchor, ())), draft))
        self._cut(sorted(openings, key=lambda opening: opening[0]))
        self._starts = [start for start, _ in self._pieces]
        self.drafts = list(dict.fromkeys(draft for _, draft in self._pieces))
        self._place_in_sections()

    def owner(self, offset: int) -> Draft:
        return self._pieces[max(0, bisect_right(self._starts, offset) - 1)][1]

    def _heading_end(self, heading: Mark, draft: Draft, labels: Sequence[Mark]) -> int:
        end = heading.end
        for label in labels:
            if _VISIBLE.search(self._code, end, label.start):
                break
            end, draft.label = max(end, label.end), draft.label or label.name
        return end

    def _cut(self, openings: Sequence[tuple[int, int, Draft]]) -> None:
        position = 0
        stack: list[tuple[int, Draft]] = []
        for start, end, draft in [*openings, (len(self._code), 0, None)]:
            while stack and stack[-1][0] <= start:
                closed, inner = stack.pop()
                self._add(inner, position, closed)
                position = max(position, closed)
            if (
                stack
                and draft
                and (draft.kind == "heading" or (stack[-1][1].kind == "heading" and end <= stack[-1][0]))
            ):
                continue
            if stack:
                self._add(stack[-1][1], position, start)
            else:
                self._add_prose(list(self._paragraphs(position, start)))
            position = max(position, start)
            if draft:
                # A macro that writes a lemma and its proof gives them extents that overlap.
                while stack and stack[-1][0] < end:
                    stack.pop()
                draft.within = stack[-1][1] if stack else None
                stack.append((end, draft))

    def _add_prose(self, paragraphs: list[Range]) -> None:
        """A proof typed by hand runs from its bold or italic "Proof" to its end mark, or is one paragraph."""
        openings = [self._proof_opening.match(self._code, *paragraph) for paragraph in paragraphs]
        index = 0
        while index < len(paragraphs):
            last, draft = index, Draft("prose", [])
            if opening := openings[index]:
                draft = Draft(
                    "proof", [], "Proof", title=" ".join(opening["title"].split()), title_end=opening.end()
                )
                while last < len(paragraphs) and not _PROOF_END.search(self._code, *paragraphs[last]):
                    last = last + 1 if not any(openings[last + 1 : last + 2]) else len(paragraphs)
                last = last if last < len(paragraphs) else index
            self._add(draft, paragraphs[index][0], paragraphs[last][1])
            index = last + 1

    def _paragraphs(self, start: int, end: int) -> Iterator[Range]:
        for gap in _PARAGRAPH_BREAK.finditer(self._code, start, end):
            index = bisect_right(self._whole, (gap.start(), gap.start())) - 1
            if index < 0 or self._whole[index][1] <= gap.start():
                yield start, gap.start()
                start = gap.end()
        yield start, end

    def _add(self, draft: Draft, start: int, end: int) -> None:
        if first := _VISIBLE.search(self._code, start, end):
            draft.ranges.append((first.start(), start + len(self._code[start:end].rstrip())))
            self._pieces.append((first.start(), draft))

    def _place_in_sections(self) -> None:
        section = None
        for draft in self.drafts:
            while draft.kind == "heading" and section and section.level >= draft.level:
                section = section.section
            draft.section = section
            draft.within = draft.within if draft.within and draft.within.ranges else None
            if draft.kind == "heading":
                section = draft


def _proof_opening(macros: Mapping[str, Macro]) -> re.Pattern[str]:
    own = [
        name
        for name, macro in macros.items()
        if name.isalpha() and re.match(rf"\{{?{_PROOF_WORD}", macro.body)
    ]
    commands = "|".join(["proof", *own])
    return re.compile(
        rf"(?:{_PROOF_WORD}|\s*+(?:\\noindent\s*)?\\(?:{commands})\b)(?P<title>(?:\s+(?:of|von|d[eu])\b[^{{}}:]{{0,80}}(?:\{{[^{{}}]*\}})?)?)"
    )


def _results(nesting: Nesting) -> dict[Environment, Draft]:
    """The environments that are blocks. The proof of a claim stays in the proof whose notation it uses."""
    drafts: dict[Environment, Draft] = {}
    holders: dict[Environment | None, Draft | None] = {None: None}
    for environment in nesting.environments.values():
        outer, theorem = holders[environment.parent], environment.theorem
        if theorem and not (outer and (theorem.kind == "prose" or theorem.kind == outer.kind == "proof")):
            outer = Draft(
                theorem.kind, [], theorem.word, environment.number, environment.title, environment.label
            )
            outer.environment, outer.title_end, drafts[environment] = (
                environment,
                environment.title_end,
                outer,
            )
        holders[environment] = outer
    return drafts


def _unbroken(nesting: Nesting, openings: list[int]) -> list[Range]:
    """The outermost environments that hold no heading or result: a blank line in one ends no block."""
    openings.sort()
    whole: list[Range] = []
    for environment in nesting.environments.values():
        start, end = environment.start, environment.end
        plain = bisect_right(openings, start - 1) == bisect_right(openings, end - 1)
        if plain and environment.closer and (not whole or whole[-1][1] <= start):
            whole.append((start, end))
    return whole
