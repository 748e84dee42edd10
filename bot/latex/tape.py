"""What scanning leaves behind: the live text of all files in reading order, and marks on it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bot.latex.lexer import Source

Range = tuple[int, int]
MarkKind = Literal[
    "begin", "end", "heading", "label", "ref", "cite", "proves", "restate", "item", "caption", "footnote",
    "tag", "counter", "unread",
]  # fmt: skip
_REST_OF_LINE = re.compile(r"[ \t]*\n")


@dataclass(slots=True, eq=False)
class Mark:
    """A command that gives the paper structure."""

    kind: MarkKind
    start: int
    end: int
    name: str  # the environment, heading level, label or key
    values: tuple[str, ...] = ()
    doubtful: bool = False  # it lies in a branch that TeX may or may not take
    expanded: bool = False  # a macro wrote it


class Piece(NamedTuple):
    source: Source
    start: int
    end: int


@dataclass(frozen=True)
class LiveText:
    text: str
    code: str
    starts: Sequence[int]  # where each piece begins in `text`
    pieces: Sequence[Piece]

    def place(self, offset: int) -> tuple[str, int]:
        index = bisect_right(self.starts, offset) - 1
        source, start, _ = self.pieces[index]
        return source.path, source.line(start + offset - self.starts[index])

    def jumps(self, start: int, end: int) -> Iterator[int]:
        """The offsets in a range at which the text does not simply go on from the line before."""
        for index in range(bisect_right(self.starts, start) - 1, bisect_left(self.starts, end)):
            source, low, high = self.pieces[index]
            shift = self.starts[index] - low
            low, high = max(low, start - shift), min(high, end - shift)
            yield low + shift
            gaps = source.gaps[bisect_right(source.gaps, low) : bisect_left(source.gaps, high)]
            yield from (gap + shift for gap in dict.fromkeys(gaps))


@dataclass
class Tape:
    """Offsets count all that was scanned, dead or alive, until `splice` takes the dead text out."""

    pieces: list[Piece] = field(default_factory=list)
    length: int = 0
    cuts: list[Range] = field(default_factory=list)
    keys: list[Range] = field(default_factory=list)  # label names, which no digest covers
    marks: list[Mark] = field(default_factory=list)
    _live: list[int] = field(default_factory=list)
    _scanned: list[Range] = field(default_factory=list)

    def append(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self.length += piece.end - piece.start

    def splice(self) -> LiveText:
        pieces: list[Piece] = []
        length, at_line_start = 0, True
        for offset, (source, start, end) in self._uncut():
            # A line that held only dead text or an \input must not turn into a paragraph break.
            if at_line_start and start and (rest := _REST_OF_LINE.match(source.text, start, end)):
                offset, start = offset + len(rest[0]), rest.end()
            if start < end:
                pieces.append(Piece(source, start, end))
                self._live.append(length)
                self._scanned.append((offset, end - start))
                length += end - start
                tail = source.text[start:end].rstrip(" \t")
                at_line_start = tail.endswith("\n") if tail else at_line_start
        for mark in self.marks:
            mark.start, mark.end = self.live(mark.start), self.live(mark.end)
        self.keys = sorted({(self.live(start), self.live(end)) for start, end in self.keys})
        return LiveText(
            "".join(source.text[start:end] for source, start, end in pieces),
            "".join(source.code[start:end] for source, start, end in pieces),
            self._live,
            pieces,
        )

    def live(self, offset: int) -> int:
        """Where a scanned offset lies in the spliced text."""
        index = bisect_left(self._scanned, (offset + 1, 0)) - 1
        if index < 0:
            return 0
        start, length = self._scanned[index]
        return self._live[index] + min(offset - start, length)

    def _uncut(self) -> Iterator[tuple[int, Piece]]:
        cuts = sorted(self.cuts, reverse=True)
        offset = position = 0
        for source, start, end in self.pieces:
            shift, limit = start - offset, offset + end - start
            while position < limit:
                stop = min(limit, cuts[-1][0]) if cuts else limit
                if position < stop:
                    yield position, Piece(source, position + shift, stop + shift)
                    position = stop
                else:
                    position = max(position, cuts.pop()[1])
            offset = limit
