"""The macros that a paper defines, and which of their meanings is in force where."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from bot.latex.cursor import Argument, Cursor

_NAME = re.compile(r"\\(?:begin\s*(\{[^{}\\]+\})|([a-zA-Z@]+|.))", re.DOTALL)
_PROGRAMMING = re.compile(
    r"\\(?:[iI]f(?!f\b)|[a-z]*@|expandafter|futurelet|csname|noexpand|string|protect|loop|foreach|[a-z]+_[a-z_]*:)"
)
_NOTHING = re.compile(r"(?:\s|[{}]|\\(?:relax|ignorespaces|unskip|leavevmode|xspace|@bsphack|@esphack)\b)*")
_RENAMES = re.compile(r"(?:ref|label)\{[^{}#]+#1\}")
NO_VALUE = "-NoValue-"
SHOWS, HIDES = "\\@shows@body ", "\\@hides@body "


def names_in(code: str) -> set[str]:
    """The commands in some code. An environment is named in braces, as `{proof}`."""
    found = set(_NAME.findall(code))
    return {environment or name for environment, name in found} | {"begin" for pair in found if pair[0]}


class Parameter(NamedTuple):
    form: Literal["required", "optional", "symbol", "delimited"]
    text: str = ""  # the default, the symbol or the delimiter


@dataclass(frozen=True, eq=False)
class Macro:
    name: str
    typed: str
    body: str
    parameters: tuple[Parameter, ...] | None = ()  # None if we cannot tell how it is called
    ending: str = ""  # an environment's closing code
    alias: str = ""  # the command, not one of the paper's, that it was \let to
    doubtful: bool = False
    in_package: bool = False
    gate: str = ""  # an environment's code that may hide its body, marked with SHOWS or HIDES

    @cached_property
    def names(self) -> frozenset[str]:
        defaults = " ".join(text for form, text in self.parameters or () if form == "optional")
        return frozenset(() if self.alias else names_in(f"{self.body} {self.ending} {defaults}"))

    @cached_property
    def is_program(self) -> bool:
        """Whether it does more than put its arguments into a text."""
        return bool(_PROGRAMMING.search(self.body + self.ending))

    @cached_property
    def counters(self) -> list[str]:
        return re.findall(r"\\(?:set|addto|step|refstep)counter\s*\{([^{}#]+)\}", self.body + self.ending)

    @property
    def is_balanced(self) -> bool:
        code = self.body + self.ending
        return code.count("\\begin{") == code.count("\\end{")

    @cached_property
    def is_empty(self) -> bool:
        return bool(_NOTHING.fullmatch(self.body + self.ending))

    @property
    def discards(self) -> bool:
        """Whether it is a way to comment text out, like \\newcommand{\\ignore}[1]{}."""
        return bool(self.parameters) and not self.doubtful and self.is_empty

    @cached_property
    def dropped(self) -> list[int]:
        """The arguments that it never prints, as the old wording in \\newcommand{\\change}[2]{#2}."""
        count = 0 if self.doubtful or self.name.startswith("{") else len(self.parameters or ())
        return [index for index in range(count) if f"#{index + 1}" not in self.body]

    @property
    def overrides(self) -> bool:
        """Whether it changes what a command such as \\label does: to nothing, or to act on another name."""
        return not self.in_package and (self.discards or bool(_RENAMES.search(self.body)))

    def arguments(self, cursor: Cursor) -> list[Argument] | None:
        found = []
        for form, text in self.parameters or ():
            if form == "optional":
                argument: Argument | None = cursor.option() or Argument(text, -1, -1)
            elif form == "symbol":
                argument = Argument("\\BooleanTrue" if cursor.symbol(text) else "\\BooleanFalse", -1, -1)
            else:
                argument = cursor.until(text) if form == "delimited" else cursor.argument()
            if argument is None:
                return None
            found.append(argument)
        return None if self.parameters is None else found


def reachable(name: str, meaning: Callable[[str], Macro | None]) -> set[str]:
    """The commands that a macro uses, directly or not. It is among them only if it calls itself."""
    found: set[str] = set()
    todo = [name]
    while todo:
        if macro := meaning(todo.pop()):
            todo += macro.names - found
            found |= macro.names
    return found


class Meaning(NamedTuple):
    offset: int
    macro: Macro | None


class MacroTable:
    def __init__(self) -> None:
        self.current: dict[str, Macro] = {}
        self.history: dict[str, list[Meaning]] = {}

    def assign(self, name: str, macro: Macro | None, offset: int) -> None:
        self.history.setdefault(name, []).append(Meaning(offset, macro))
        if macro:
            self.current[name] = macro
        else:
            self.current.pop(name, None)

    def plain(self, text: str) -> str:
        """A file name, key or heading word, with the macros that take no argument put in."""

        def body(match: re.Match[str]) -> str:
            macro = self.current.get(match[1])
            return macro.body if macro and macro.parameters == () and len(macro.body) < 200 else match[0]

        for _ in range(4):
            if "\\" in text and len(text) < 1_000:
                text = re.sub(r"\\([a-zA-Z@]+)\s*(?:\{\})?", body, text)
        return " ".join(text.split())
