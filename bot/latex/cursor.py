"""Reading a command's arguments."""

import re
from bisect import bisect_left
from typing import NamedTuple

_SPACE = re.compile(r"[ \t]*(?:\n[ \t]*)?")
_FLAT_GROUP = re.compile(r"\{[^{}\\]*\}")
_BRACE = re.compile(r"\\[\\{}]|[{}]")
_TOKEN = re.compile(r"\\(?:[a-zA-Z@]+|.)|[^\s}]", re.DOTALL)
_OPTION_PART = re.compile(r"\\[]\\{}]|[]{}]|\n[ \t]*\n", re.DOTALL)
_LONGEST_OPTION = 2_000


class Argument(NamedTuple):
    text: str
    start: int  # inside the braces
    end: int


class Cursor:
    """A place in some code. Each method takes what it names, or else returns None and stays put."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.position = 0
        self.taken = 0  # characters of arguments, which nesting can make many times the text
        self._braces: tuple[list[int], list[int], dict[int, int]] | None = None

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.code, self._next())
        if match:
            self.position = match.end()
        return match

    def symbol(self, symbol: str = "*") -> bool:
        start = self._next()
        found = self.code.startswith(symbol, start)
        if found:
            self.position = start + len(symbol)
        return found

    def group(self) -> Argument | None:
        start = self._next()
        end = self._partner(start) if self.code.startswith("{", start) else None
        return None if end is None else self._enclosed(start, end)

    def argument(self) -> Argument | None:
        """A group, or else one token."""
        if self.code.startswith("{", self._next()):
            return self.group()
        token = self.take(_TOKEN)
        return Argument(token[0], *token.span()) if token else None

    def option(self) -> Argument | None:
        start = position = self._next()
        if not self.code.startswith("[", start):
            return None
        while part := _OPTION_PART.search(self.code, position, start + _LONGEST_OPTION):
            if part[0] == "]":
                return self._enclosed(start, part.start())
            if part[0][0] in "}\n":
                break
            position = (self._partner(part.start()) or part.start()) + 1 if part[0] == "{" else part.end()
        return None

    def until(self, delimiter: str) -> Argument | None:
        start, end = self.position, self.code.find(delimiter, self.position)
        if end < 0:
            return None
        self.position = end + len(delimiter)
        return Argument(self.code[start:end], start, end)

    def word(self) -> str:
        """The text of the next group; "" if there is none."""
        group = self.group()
        return " ".join(group.text.split()) if group else ""

    def optional_word(self) -> str:
        option = self.option()
        return " ".join(option.text.split()) if option else ""

    def enclosing(self, position: int) -> tuple[int, int] | None:
        """The braces of the innermost group around `position`."""
        places, innermost, partners = self._table()
        index = bisect_left(places, position) - 1
        start = innermost[index] if index >= 0 else -1
        return (start, partners[start]) if start in partners else None

    def _enclosed(self, start: int, end: int) -> Argument:
        self.position = end + 1
        self.taken += end - start
        return Argument(self.code[start + 1 : end], start + 1, end)

    def _next(self) -> int:
        space = _SPACE.match(self.code, self.position)
        return space.end() if space else self.position

    def _partner(self, start: int) -> int | None:
        flat = _FLAT_GROUP.match(self.code, start)
        return flat.end() - 1 if flat else self._table()[2].get(start)

    def _table(self) -> tuple[list[int], list[int], dict[int, int]]:
        """All braces are paired at once, so that unclosed ones cannot make reading quadratic."""
        if self._braces is None:
            places, innermost, partners = self._braces = [], [], {}
            stack = [-1]
            for brace in _BRACE.finditer(self.code):
                if brace[0] == "{":
                    stack.append(brace.start())
                elif brace[0] == "}" and len(stack) > 1:
                    partners[stack.pop()] = brace.start()
                places.append(brace.start())
                innermost.append(stack[-1])
        return self._braces


_SETTING = re.compile(r"([a-zA-Z][a-zA-Z ]{0,30})(?:=\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|([^,]*)))?")


def settings(text: str) -> dict[str, Argument]:
    """The keys and values of `name=Lemma, numbered=no`."""
    found = {}
    for match in _SETTING.finditer(text[:_LONGEST_OPTION]):
        value = 2 if match[2] is not None else 3
        found[match[1].strip()] = Argument((match[value] or "").strip(), *match.span(value))
    return found
