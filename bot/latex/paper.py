"""A paper as Lemmata reads it."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

Kind = Literal["heading", "prose", "definition", "statement", "proof"]
Via = Literal["statement", "reference", "term"]


class Span(NamedTuple):
    """From `offset`, a block's text follows `file` from `line`, one line for each newline."""

    offset: int
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Premise:
    """Text that a block rests on: a statement, a definition, or one labelled equation or float."""

    block: str  # the id of the block that holds it
    name: str  # "Lemma 2.1", "equation (3)"
    via: Via
    text: str
    digest: str
    macros: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Block:
    id: str  # unique in its paper; the label where there is one
    kind: Kind
    name: str  # for people: "Lemma 3.2", "Proof of Lemma 3.2", "Section 2", "Abstract"
    label: str | None
    number: str | None
    file: str
    line: int
    end_line: int
    text: str  # as typed, less comments and dead text
    spans: tuple[Span, ...]
    digest: str  # the text less wrapping and label names, plus the macros that it uses
    basis: str  # the digest plus the digests of all that the block rests on
    macros: tuple[str, ...]  # keys of `Paper.macros`, those used by other macros included
    premises: tuple[Premise, ...]
    section: str | None  # the id of the innermost heading above it; for a heading, its parent
    proves: str | None = None  # for a proof, the id of its statement
    title: str = ""  # of a heading, or a result's bracketed name
    word: str = ""  # what the PDF calls it: "Lemma", "Remark", "Section"; empty for plain prose
    within: str | None = None  # the block that it interrupts, as a claim does a proof
    guessed: bool = False  # a proof that neither follows nor names the statement in `proves`

    @property
    def depends_on(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(premise.block for premise in self.premises))

    def position(self, offset: int) -> tuple[str, int]:
        """The file and line of `text[offset]`."""
        span = self.spans[bisect_right(self.spans, offset, key=lambda span: span.offset) - 1]
        return span.file, span.line + self.text.count("\n", span.offset, offset)


@dataclass(frozen=True, slots=True)
class Label:
    block: str
    word: str  # what it marks: "Lemma", "Section", "equation"
    number: str | None  # as the PDF prints it; None where we are unsure
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Unread:
    """An input whose text is not in the paper."""

    path: str  # the file for an excluded input, otherwise the name as written
    reason: Literal["missing", "outside", "excluded"]
    file: str
    line: int

    def __str__(self) -> str:
        reasons = {
            "missing": "was not found; if it is generated, list it under exclude in lemmata.toml",
            "outside": "lies outside the repository",
            "excluded": "is excluded by lemmata.toml",
        }
        return f"{self.file}:{self.line}: the input {self.path} {reasons[self.reason]}"


class Mention(NamedTuple):
    """A command that names a label, a cited work or an environment."""

    name: str
    command: str  # "ref", "cite", "label", "begin", ...
    block: str
    offset: int  # in the block's text
    sure: bool  # TeX certainly runs it, and we saw all that bears on it
    word: str = ""  # for a \ref, the word printed before its number


@dataclass(frozen=True)
class Paper:
    root: str
    title: str
    files: Mapping[str, str]  # every file read, to the SHA-256 of its bytes
    blocks: tuple[Block, ...]
    labels: Mapping[str, Label]
    macros: Mapping[str, str]  # name to its definition as typed, less comments
    unread: tuple[Unread, ...]
    fragment: bool = False  # it has no preamble, so it is part of something that we do not see
    references: tuple[Mention, ...] = ()
    labellings: tuple[Mention, ...] = ()  # every \label, repeats included
    citations: tuple[Mention, ...] = ()
    unbalanced: tuple[Mention, ...] = ()  # each \begin or \end that lacks its partner
    unseen_labels: frozenset[str] = frozenset()  # not in `labels`, but perhaps defined out of our sight
    bibliography: frozenset[str] | None = None  # its keys; None if we cannot see them all

    @cached_property
    def by_id(self) -> Mapping[str, Block]:
        return {block.id: block for block in self.blocks}
