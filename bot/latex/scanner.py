"""Goes through a paper as TeX would, acting only on the commands that give it structure."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from bot.errors import InputError
from bot.latex import limits
from bot.latex.cursor import Argument
from bot.latex.declared import Declarations
from bot.latex.files import Files
from bot.latex.frames import Expansion, FileFrame, Frame
from bot.latex.lexer import lex
from bot.latex.macros import Macro, MacroTable, reachable
from bot.latex.tape import Mark, MarkKind, Range, Tape

Handler = Callable[["Scanner", Frame], None]
_COMMAND = re.compile(r"\\([a-zA-Z@]+|[][\\])")
_WANTS_MORE = re.compile(r"(?:\\[a-zA-Z]+\*?|\\begin\s*\{[^{}]*\})\s*$")
_SUBSTANCE = re.compile(
    r"(?:\b[a-z]{1,20}[,.]?\s+){12}|"
    r"\$|\\[\[(]|\\(?:input|include|sub|section|chapter|import)|\\begin\{(?!center|mini|pict)"
)
_TEST = re.compile(r"(?!iff$)(?:@?if|If.)")
_ASSIGNED = re.compile(r"=\s*(-?[0-9]+)")
PREAMBLE_MARKS = ("counter", "unread")


@dataclass(frozen=True)
class Vocabulary:
    handlers: Mapping[str, Handler]
    structure: frozenset[str]  # a macro that uses one of these is expanded
    tests: frozenset[str]  # so is one that uses these, if it has an argument that they may hide
    definers: frozenset[str]  # so is one that uses these, unless it is a program
    fixed: frozenset[str]  # redefining one of these changes how it looks, not what it does
    conditional: Handler  # for any other command that begins with "if"
    switch: Handler  # for \drafttrue and \draftfalse
    reference: Handler  # for any other command that ends in "ref"


class _RecursionWithExitError(Exception):
    """A macro calls itself under a condition that we cannot decide."""


class Scanner:
    def __init__(self, vocabulary: Vocabulary, files: Files, fragment: bool) -> None:
        self.vocabulary, self.files = vocabulary, files
        self.tape, self.macros, self.declared = Tape(), MacroTable(), Declarations()
        self.in_body, self.ended = fragment, False
        self.early_text: list[Range] = []  # what the preamble has printed; the end is -1 while it is open
        self.switches: dict[str, bool | None] = {"iftrue": True, "iffalse": False}
        self.registers: dict[str, str] = {}  # counts that serve as switches; "?" once we lose track
        self.gates: list[int] = []  # the doubts at each mark that `Macro.gate` has reached
        self.conditions: list[bool] = []  # for each open \if, whether we could decide it
        self.doubts = 0
        self.open_files: list[FileFrame] = []
        self.scopes: list[tuple[str, list[Callable[[int], None]]]] = []
        self.given: dict[Macro, list[Argument]] = {}  # an environment's arguments, for its closing code
        self._handlers: dict[str, Handler | None] = {}
        self._consulted: set[str] = set()
        self._calls: list[tuple[Macro, Frame]] = []
        self._abandoned: set[Macro] = set()
        self._depth = 0
        self.allowance = limits.ALLOWANCE

    def run(self, frame: Frame, end: int | None = None) -> None:
        """Scan from the frame's position, to `end` or as far as it goes."""
        self._depth += 1
        if self._depth > limits.BRANCH_DEPTH:
            self.refuse(f"inputs, macros and branches nest more than {limits.BRANCH_DEPTH} deep")
        outer = len(self.conditions)
        file = frame if isinstance(frame, FileFrame) else None
        try:
            while not self.ended:
                stop = min(len(frame.code) if end is None else end, file.stop if file else len(frame.code))
                handler = self._next_command(frame, stop)
                while (
                    file and file.group_ends and file.group_ends[-1][0] < (frame.start if handler else stop)
                ):
                    position, restore = file.group_ends.pop()
                    restore(file.opening(position))
                if handler is None:
                    break
                handler(self, frame)
                self.spend(frame.taken + (limits.STEP if frame.depth else 0))
                frame.taken = 0
        finally:
            self.doubts -= self.conditions[outer:].count(False)
            del self.conditions[outer:]
            self._depth -= 1

    def _next_command(self, frame: Frame, stop: int) -> Handler | None:
        known = self._handlers
        for match in _COMMAND.finditer(frame.code, frame.position, stop):
            name = match[1]
            if name not in known:
                frame.start = match.start()
                known[name] = self.handler(name)
            if handler := known[name]:
                frame.name, frame.start, frame.position = name, match.start(), match.end()
                return handler
        return None

    def handler(self, name: str) -> Handler | None:
        macro, builtin = self.macros.current.get(name), self.vocabulary.handlers.get(name)
        if name in self.switches:
            return self.vocabulary.conditional
        if builtin and (not macro or (name in self.vocabulary.fixed and not macro.overrides)):
            return builtin
        if f"\\{name}" in self.registers and not macro:
            return _assign_register
        if name in self.declared.restatable:
            return lambda scan, frame: scan.mark(frame, "restate", name)
        if macro and macro.alias:
            return partial(_as_alias, macro.alias) if macro.alias in self.vocabulary.handlers else None
        if macro:
            return (
                partial(Scanner.call, macro=macro) if macro.discards or self.hides_structure(macro) else None
            )
        if self._sets_switch(name):
            return self.vocabulary.switch
        if name.endswith("ref") and name != "href":
            return self.vocabulary.reference
        return self.vocabulary.conditional if _TEST.match(name) else None

    def _sets_switch(self, name: str) -> bool:
        return name.endswith(("true", "false")) and "if" + re.sub("(true|false)$", "", name) in self.switches

    def hides_structure(self, macro: Macro) -> bool:
        names = reachable(macro.name, self.macros.current.get)
        self._consulted |= names
        self.spend(4 * len(names))
        used = [inner for name in {macro.name, *names} if (inner := self.macros.current.get(name))]
        if not self.vocabulary.structure.isdisjoint(names | {inner.alias for inner in used}):
            return True
        if macro.in_package and macro.is_program:
            return False
        if macro.parameters and (any(inner.dropped for inner in used) or self.vocabulary.tests & names):
            return True
        if any(name in self.switches or self._sets_switch(name) for name in names):
            return True
        plain = not any(inner.is_program for inner in used)
        return plain and (macro.name in names or not self.vocabulary.definers.isdisjoint(names))

    def expands(self, macro: Macro) -> bool:
        """Whether we follow a macro at all: a package's internals are beyond us, unless they read text."""
        internal = macro.in_package and "@" in "".join(name for name in macro.names if name[0] != "{")
        internal &= macro.names.isdisjoint(("input", "include")) or not macro.parameters
        return macro.parameters is not None and not internal and macro not in self._abandoned

    def call(self, frame: Frame, macro: Macro) -> None:
        after_name = frame.position
        arguments = macro.arguments(frame) if macro.discards or self.expands(macro) else None
        if arguments is None:
            if any(form == "delimited" for form, _ in macro.parameters or ()):
                self._abandoned.add(macro)
            frame.position = after_name
            self.distrust(frame, macro.counters if not macro.in_package else ())
            self.declared.unexpanded |= macro.names - ({"begin", "end"} if macro.is_balanced else set())
            if "ref" in macro.names or "cref" in macro.names:
                self.vocabulary.reference(self, frame)
        elif macro.discards and not macro.name.startswith("{"):
            self.note_hidden("".join(argument.text for argument in arguments))
            frame.cut(frame.start, frame.position)
        else:
            if macro.ending:
                self.given[macro] = [Argument(argument.text, -1, -1) for argument in arguments]
            for text, start, end in (arguments[index] for index in macro.dropped):
                if start > 0 and frame.code[start - 1] in "{[":
                    self.note_hidden(text)
                    frame.cut(start, end)
            self.expand(frame, macro, macro.body, arguments, _WANTS_MORE.search(macro.body[-80:]) is not None)

    def expand(
        self, frame: Frame, macro: Macro, body: str, arguments: list[Argument], wants_more: bool = False
    ) -> None:
        after_name = frame.position
        if wants_more:  # as in \newcommand{\lemref}{Lemma~\ref}
            frame.symbol()
            frame.option()
            frame.group()
        tail = Argument(frame.code[after_name : frame.position], after_name, frame.position)
        self.spend(
            limits.STEP + len(body) + body.count("#") * max((len(a.text) for a in arguments), default=0)
        )
        self._calls.append((macro, frame))
        marks = len(self.tape.marks)
        try:
            if frame.depth >= limits.EXPANSION_DEPTH:
                if any(call.is_program or (at.depth and at.enclosing(at.start)) for call, at in self._calls):
                    raise _RecursionWithExitError
                self.refuse(
                    f"\\{macro.name} expands more than {limits.EXPANSION_DEPTH} deep; does it call itself?"
                )
            expansion = Expansion(frame, body, arguments, tail if tail.text else None)
            self.run(expansion)
            expansion.finish()
        except _RecursionWithExitError:
            self._abandoned.add(macro)
            if frame.depth:
                raise
            del self.tape.marks[marks:]
            self.declared.unexpanded |= reachable(macro.name, self.macros.current.get)
            frame.position = min([after_name] + [given.start for given in arguments if given.start >= 0])
        finally:
            self._calls.pop()

    def define(self, frame: Frame, name: str, macro: Macro | None, everywhere: bool = False) -> None:
        """Give a name its meaning, which in the body lasts to the end of the group or environment."""
        if self.in_body and not everywhere:
            self.at_scope_end(frame, partial(self._assign, name, self.macros.current.get(name)))
        self._assign(name, macro, frame.closing(frame.position))

    def may_never_run(self, frame: Frame) -> bool:
        """In the preamble, braces that we did not enter hold a group, an option or a hook."""
        file = frame.file
        group = None if self.in_body else file.enclosing(file.start)
        return group is not None and group[0] + 1 not in file.entered

    def at_scope_end(self, frame: Frame, restore: Callable[[int], None]) -> None:
        file = frame.file
        group = file.enclosing(file.start)
        # After a command or another argument, braces are more likely an argument than a group.
        before = file.code[max(0, group[0] - 40) : group[0]] if group else ""
        if group and group[0] + 1 not in file.entered and not re.search(r"(?:\\[a-zA-Z]+|[]}])\Z", before):
            file.group_ends.append((group[1], restore))
        elif self.scopes:
            self.scopes[-1][1].append(restore)

    def _assign(self, name: str, macro: Macro | None, offset: int) -> None:
        self.macros.assign(name, macro, offset)
        self.forget(name)

    def forget(self, name: str) -> None:
        """Drop what was worked out from the old meaning of a name."""
        self._handlers.pop(name, None)
        if name in self._consulted:
            self._handlers.clear()
            self._consulted.clear()

    def declare_literal(self, name: str, literal: bool = True) -> None:
        """`name` is an environment, or a character that fences literal text."""
        self.declared.literal = self.declared.literal | {name} if literal else self.declared.literal - {name}
        for file in self.open_files:
            self.spend(len(file.raw) // 20)
            if (f"{{{name}}}" if name[1:] else name) in file.raw:
                self.spend(len(file.raw))
                file.relexed(lex(file.source.path, file.raw, self.declared.literal))

    def mark(self, frame: Frame, kind: MarkKind, name: str, *values: str) -> None:
        if kind == "counter" and values:
            self._count(frame, name, values)
        early = self.early_text and self.early_text[-1][1] < 0
        if self.in_body or early or kind in PREAMBLE_MARKS:
            start, end = frame.opening(frame.start), frame.closing(frame.position)
            self.tape.marks.append(Mark(kind, start, end, name, values, self.doubts > 0, frame.depth > 0))

    def _count(self, frame: Frame, operation: str, values: tuple[str, ...]) -> None:
        """A counter is a switch if the preamble makes it, and nothing is done to it but to set it there."""
        keys = [f"\\value{{{value}}}" for value in values]
        fixed = not (self.in_body or self.doubts or frame.file.package)
        if fixed and (operation == "new" or (operation == "set" and self.registers.get(keys[0], "?") != "?")):
            self.registers[keys[0]] = (*values, "0")[1]
        else:
            self.registers.update({key: "?" for key in keys if key in self.registers})

    def distrust(self, frame: Frame, counters: Iterable[str]) -> None:
        """Give up on counters that change where we cannot follow."""
        for counter in counters:
            self.mark(frame, "counter", "format", counter, "\\unknown")

    def note_hidden(self, text: str) -> None:
        self.declared.varies |= self.in_body and bool(_SUBSTANCE.search(text))

    def run_within(self, frame: Frame, argument: Argument) -> None:
        """Scan an argument that has already been taken."""
        saved = frame.name, frame.start, frame.position
        frame.position = argument.start
        frame.entered.add(argument.start)
        self.run(frame, argument.end)
        frame.name, frame.start, frame.position = saved

    @contextmanager
    def doubting(self) -> Iterator[None]:
        self.doubts += 1
        try:
            yield
        finally:
            self.doubts -= 1

    def spend(self, work: int) -> None:
        self.allowance -= work
        if self.allowance < 0:
            name = f"\\{self._calls[0][0].name}" if self._calls else "the text"
            self.refuse(
                f"{name} takes too much expansion to read; does a macro call itself or double its text?"
            )

    def refuse(self, cause: str) -> NoReturn:
        path, line = self.open_files[-1].place
        raise InputError(f"{path}:{line}: {cause}")


def _assign_register(scan: Scanner, frame: Frame) -> None:
    value = frame.take(_ASSIGNED)
    sure = not (scan.in_body or scan.doubts or frame.name in scan.declared.set_by_macros)
    scan.registers[f"\\{frame.name}"] = value[1] if value and sure else "?"


def _as_alias(name: str, scan: Scanner, frame: Frame) -> None:
    frame.name = name
    scan.vocabulary.handlers[name](scan, frame)
