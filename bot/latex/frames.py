"""The texts being scanned: files, and the expansions of macros that are called in them."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence

from bot.latex.cursor import Argument, Cursor
from bot.latex.lexer import Source
from bot.latex.tape import Piece, Range, Tape

_PARAMETER = re.compile(r"\\.|#([1-9#])", re.DOTALL)


class Frame(Cursor, ABC):
    file: "FileFrame"
    depth = 0  # of expansion

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.start = 0  # of the command in hand
        self.name = ""  # of the command in hand
        self.entered: set[int] = set()  # where arguments start that are known to be run

    @abstractmethod
    def opening(self, position: int) -> int:
        """The offset on the tape of something that begins here."""

    @abstractmethod
    def closing(self, position: int) -> int:
        """The offset on the tape of something that ends here."""

    @abstractmethod
    def cut(self, start: int, end: int) -> None:
        """Note dead text."""

    @abstractmethod
    def key(self, start: int, end: int) -> None:
        """Note the name of a label."""

    def tested(self) -> None:
        """Note that the command in hand, as far as it is taken, is the test of a conditional."""


class FileFrame(Frame):
    def __init__(self, source: Source, raw: str, tape: Tape, folders: tuple[str, ...], package: bool) -> None:
        super().__init__(source.code)
        self.file = self
        self.source, self.raw, self.folders, self.package = source, raw, folders, package
        self.stop = len(source.code)  # brought forward by \endinput
        self.subfile = False
        self.outer_doubts = 0  # the undecided branches around the command that inputs it
        self.group_ends: list[tuple[int, Callable[[int], None]]] = []  # innermost last
        self._tape = tape
        self._written = 0

    @property
    def place(self) -> tuple[str, int]:
        return self.source.path, self.source.line(self.start)

    def relexed(self, source: Source) -> None:
        """Go on in another reading of the file, made after a literal environment was declared."""
        if source.code[: self.position] == self.code[: self.position] and self.stop == len(self.code):
            self.source, self.code, self.stop, self._braces = source, source.code, len(source.code), None

    def write(self, end: int) -> None:
        if end > self._written:
            self._tape.append(Piece(self.source, self._written, end))
            self._written = end

    def opening(self, position: int) -> int:
        return self._tape.length + max(0, position - self._written)

    def closing(self, position: int) -> int:
        return self.opening(position)

    def cut(self, start: int, end: int) -> None:
        self._tape.cuts.append((self.opening(start), self.opening(end)))

    def key(self, start: int, end: int) -> None:
        self._tape.keys.append((self.opening(start), self.opening(end)))


class Expansion(Frame):
    """A macro's body with its arguments put in, which remembers where each argument was typed."""

    def __init__(
        self, caller: Frame, body: str, arguments: Sequence[Argument], tail: Argument | None
    ) -> None:
        parts: list[str] = []
        self._slots: list[int] = []
        self._typed: list[Argument] = []
        length = copied = 0

        def add(text: str, argument: Argument | None = None) -> None:
            nonlocal length
            if argument and argument.start >= 0:
                self._slots.append(length)
                self._typed.append(argument)
            parts.append(text)
            length += len(text)

        for match in _PARAMETER.finditer(body):
            if match[1] == "#" or (match[1] and int(match[1]) <= len(arguments)):
                add(body[copied : match.start()])
                argument = None if match[1] == "#" else arguments[int(match[1]) - 1]
                if argument and argument.text[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", parts[-1][-40:]):
                    add(" ")
                add(argument.text if argument else "#", argument)
                copied = match.end()
        add(body[copied:])
        if tail:
            add(tail.text, tail)
        super().__init__("".join(parts))
        self.caller, self.file, self.depth = caller, caller.file, caller.depth + 1
        self._call = caller.start, caller.position
        self._cuts: list[Range] = []
        self._keys: list[Range] = []
        self._tested: set[Argument] = set()  # they choose what is printed, so they are never dead

    def opening(self, position: int) -> int:
        index = bisect_right(self._slots, position) - 1
        if index < 0:
            return self.caller.opening(self._call[0])
        typed = self._typed[index]
        last = max([typed.end, *(following.start - 1 for following in self._typed[index + 1 : index + 2])])
        inside = typed.start + position - self._slots[index]
        return self.caller.opening(inside if inside < typed.end else last)

    def closing(self, position: int) -> int:
        index = bisect_left(self._slots, position)
        if index and (inside := position - self._slots[index - 1]) <= len(self._typed[index - 1].text):
            return self.caller.closing(self._typed[index - 1].start + inside)
        return self.caller.closing(
            self._typed[index].start - 1 if index < len(self._slots) else self._call[1]
        )

    def cut(self, start: int, end: int) -> None:
        self._cuts.append((start, end))

    def key(self, start: int, end: int) -> None:
        self._keys.append((start, end))

    def tested(self) -> None:
        self._tested.update(
            self._typed[bisect_right(self._slots, self.start) : bisect_left(self._slots, self.position)]
        )

    def finish(self) -> None:
        """Part of an argument is dead, or a label's name, if it was so wherever the body put it."""
        uses = Counter(self._typed)
        for ranges, note in ((self._cuts, self.caller.cut), (self._keys, self.caller.key)):
            seen: dict[tuple[Argument, int, int], set[int]] = {}
            for start, end in ranges:
                for index in range(
                    max(0, bisect_right(self._slots, start) - 1), bisect_left(self._slots, end)
                ):
                    typed, shift = self._typed[index], self._typed[index].start - self._slots[index]
                    part = typed, max(typed.start, start + shift), min(typed.end, end + shift)
                    seen.setdefault(part, set()).add(index)
            for (typed, start, end), slots in seen.items():
                if (
                    start < end
                    and len(slots) == uses[typed]
                    and (ranges is self._keys or typed not in self._tested)
                ):
                    note(start, end)
