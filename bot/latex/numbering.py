"""The numbers that the PDF prints, and what each label points at."""

import copy
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bot.latex.counters import Counters
from bot.latex.declared import Declarations
from bot.latex.environments import Environment, Nesting
from bot.latex.macros import Macro
from bot.latex.structure import LEVELS
from bot.latex.tape import Mark

_ONE_ROW = {"equation", "multline", "dmath", "displaymath"}
_ROWS = {"align", "gather", "eqnarray", "flalign", "alignat", "xalignat"}
_OTHER_DISPLAYS = {"empheq", "IEEEeqnarray", "numcases", "subnumcases", "dgroup"}
_FLOAT = re.compile(r"(?:wrap|sideways|margin|SC|long)?(figure|table)|(algorithm)|(?:lst)?(listing)")
_ROW_PART = re.compile(r"\\[a-zA-Z]+|\\.|[{}]")
_ENDS_ROW = re.compile(r"(?:[^{}#\\]|\\[a-zA-Z]+\b)*+\\\\[^{}#]*")
_BRACKETED = re.compile(r"(?<!\\)\\[][]")
_UNNUMBERED = {"center", "quote", "itemize", "description"}
_HIDES_NUMBERS = {"mathtools:showonlyrefs", "autonum"}
_REACH = 3_000  # how far a label may stand from the \[ of its display


@dataclass(eq=False, slots=True)
class Anchor:
    """What a label points at."""

    kind: Literal["heading", "result", "display", "item", "other"]
    word: str
    number: str | None
    start: int
    end: int
    part: int = 0  # which row or item
    environment: Environment | None = None


@dataclass
class Numbers:
    labels: dict[Mark, Anchor] = field(default_factory=dict)
    headings: dict[Mark, Anchor] = field(default_factory=dict)


@dataclass(slots=True)
class _Scope:
    """LaTeX forgets at each \\end what \\label would have pointed at inside."""

    environment: Environment | None
    anchor: Anchor
    display: list[Mark] | None = None  # the labels and tags of the display that is open
    floating: Anchor | None = None
    item: Anchor | None = None
    outer_counters: Counters | None = None  # to go back to, after text that is printed elsewhere


def number(
    marks: Sequence[Mark], nesting: Nesting, code: str, declared: Declarations, macros: Mapping[str, Macro]
) -> Numbers:
    row_ends = {f"\\{name}" for name, macro in macros.items() if _ENDS_ROW.fullmatch(macro.body)}
    walk = _Walk(code, declared.packages, {"\\\\", *row_ends})
    if declared.document_class in ("", "subfiles"):
        walk.counters.lose_track()
    for mark in marks:
        walk.visit(mark, nesting.environments.get(mark))
    while len(walk.scopes) > 1:
        walk.close()
    return walk.numbers


class _Walk:
    def __init__(self, code: str, packages: Collection[str], breaks: Collection[str]) -> None:
        self.code, self.packages, self.breaks = code, packages, breaks
        self.inner: list[Environment] = []  # those in the display that is open
        self.postponed: dict[str, str] = {}  # the counter that each restatable* steps where it is restated
        self.defers_proof = False
        self.counters, self.numbers = Counters(), Numbers()
        self.scopes = [_Scope(None, Anchor("other", "", None, 0, 0))]
        self.aside: Mark | None = None
        self.subequations: list[tuple[str | None, int]] = []

    def visit(self, mark: Mark, environment: Environment | None) -> None:
        while (inner := self.scopes[-1].environment) and inner.end <= mark.start and not mark.expanded:
            self.close()
        scope = self.scopes[-1]
        in_aside = self.aside is not None and mark.start < self.aside.end
        if environment:
            self.open(environment)
        elif mark.kind == "end" and any(
            s.environment and s.environment.closer is mark for s in self.scopes[::-1]
        ):
            while (closed := self.close()) and closed.closer is not mark:
                pass
        elif mark.kind in ("label", "tag") and scope.display is not None:
            scope.display.append(mark)
        elif mark.kind == "label":
            self.label(mark, in_aside)
        elif mark.kind == "heading":
            self.heading(mark)
        elif mark.kind == "item" and scope.environment:
            self.item(mark, scope, scope.environment)
        elif mark.kind == "caption":
            self.caption(mark, scope)
        elif mark.kind == "footnote":
            self.aside = mark
        elif mark.kind == "counter":
            self.counter(mark, scope)
        elif mark.kind == "restate" and mark.name in self.postponed:
            self.counters.apply("set", (self.postponed[mark.name], "?"))
        elif mark.kind == "unread" and not scope.floating:
            self.unread(mark.name)

    def unread(self, holds: str) -> None:
        in_result = any(outer.environment and outer.environment.theorem for outer in self.scopes)
        if holds == "text" and not in_result:
            self.counters.lose_track()
            return
        for name in ("figure", "table", "equation")[: 2 if holds == "floats" else 3]:
            self.counters.apply("format" if holds == "definitions" else "set", (name, "\\unknown"))

    def open(self, environment: Environment) -> None:
        outer, name = self.scopes[-1], environment.name.rstrip("*")
        scope = _Scope(environment, outer.anchor, outer.display, outer.floating)
        self.scopes.append(scope)
        extent, doubtful = (environment.start, environment.end), environment.begin.doubtful
        if outer.display is not None:
            self.inner.append(environment)
        if name in ("toappendix", "appendixproof") or (name == "proof" and self.defers_proof):
            scope.outer_counters, self.counters = self.counters, copy.copy(self.counters)
            self.counters.lose_track()
        if (theorem := environment.theorem) and theorem.kind != "proof":
            self.defers_proof = "apxproof" in self.packages and name.endswith("rep")
            if theorem.counter and environment.name != "restatable*":
                environment.number = self.counters.step(theorem.counter, doubtful)
            elif theorem.counter:
                self.counters.apply("set", (theorem.counter, "?"))
                self.postponed[environment.begin.values[2]] = theorem.counter
            scope.anchor = Anchor(
                "result", theorem.word, environment.number, *extent, environment=environment
            )
        elif outer.display is None and (name in _ONE_ROW or name in _ROWS or name in _OTHER_DISPLAYS):
            scope.display, self.inner = [], []
        elif name == "subequations":
            printed = self.counters.step("equation", doubtful)
            self.subequations.append((printed, 0))
            scope.anchor = Anchor("display", "equation", printed, *extent)
        elif floating := _FLOAT.fullmatch(name):
            word = (floating[1] or floating[2] or floating[3]).title()
            printed = self.counters.step("table", doubtful) if environment.name == "longtable" else None
            scope.anchor = scope.floating = Anchor("display", word, printed, *extent)
        elif name in ("appendix", "appendices", "subappendices"):
            self.counters.apply("appendix", (), doubtful or name == "subappendices")

    def close(self) -> Environment | None:
        scope = self.scopes.pop()
        environment = scope.environment
        if environment and scope.display is not None and self.scopes[-1].display is None:
            self.display(environment, scope.display)
        elif environment and environment.name == "subequations" and self.subequations:
            self.subequations.pop()
        elif environment and environment.name == "appendices":
            self.counters.apply("appendix", (), doubtful=True)
        self.counters = scope.outer_counters or self.counters
        return environment

    def display(self, environment: Environment, marks: Sequence[Mark]) -> None:
        name = environment.name.rstrip("*")
        breaks = self.row_ends(environment) if name not in _ONE_ROW else []
        # \tag outranks \nonumber, whose name is empty.
        tagged = sorted((mark for mark in marks if mark.kind == "tag"), key=lambda mark: mark.name)
        tags = {bisect_right(breaks, mark.start): mark.name for mark in tagged}
        counts = name == environment.name and name != "displaymath"
        doubtful = (
            environment.begin.doubtful
            or name in _OTHER_DISPLAYS
            or not _HIDES_NUMBERS.isdisjoint(self.packages)
        )
        doubtful |= any(mark.doubtful for mark in tagged)
        rows: list[str | None] = []
        for row in range(len(breaks) + 1):
            if row in tags:
                rows.append(tags[row] if re.fullmatch(r"[^\\$]+", tags[row]) else None)
            else:
                rows.append(self.next_equation(doubtful) if counts else None)
        for mark in marks:
            if mark.kind == "label":
                row = bisect_right(breaks, mark.start)
                self.numbers.labels[mark] = Anchor(
                    "display", "equation", rows[row], environment.start, environment.end, row
                )

    def row_ends(self, environment: Environment) -> list[int]:
        ends, depth, inner, covered = [], 0, self.inner[::-1], 0
        # A display that a macro wrote may stand inside that macro's braces.
        top = environment.begin.expanded and self.code[environment.end - 1] == "}"
        for part in _ROW_PART.finditer(self.code, environment.start + 2, environment.end):
            depth += (part[0] == "{") - (part[0] == "}")
            while inner and inner[-1].start <= part.start():
                covered = max(covered, inner.pop().end)
            if part[0] in self.breaks and depth <= top and part.start() >= covered:
                ends.append(part.end())
        return ends

    def next_equation(self, doubtful: bool) -> str | None:
        if not self.subequations:
            return self.counters.step("equation", doubtful)
        printed, count = self.subequations.pop()
        self.subequations.append((None if doubtful else printed, count + 1))
        return printed + chr(ord("a") + count) if printed and count < 26 and not doubtful else None

    def label(self, mark: Mark, in_aside: bool) -> None:
        anchor = self.scopes[-1].anchor
        before = list(_BRACKETED.finditer(self.code, max(0, mark.start - _REACH), mark.start))
        after = _BRACKETED.search(self.code, mark.start, mark.start + _REACH) if before else None
        if after and (before[-1][0], after[0]) == ("\\[", "\\]"):
            tag = re.search(r"\\tag\*?\{([^{}\\$]+)\}", self.code[before[-1].start() : after.end()])
            anchor = Anchor("display", "equation", tag[1] if tag else None, before[-1].start(), after.end())
        elif in_aside and self.aside:
            word = "footnote" if self.aside.name == "footnote" else "Figure"
            anchor = Anchor("display", word, None, self.aside.start, self.aside.end)
        elif mark.values:
            anchor = Anchor("other", "Listing", None, mark.start, mark.end)
        elif anchor.kind == "heading" and (own := self.scopes[-1].environment) and anchor.start < own.start:
            # An environment that we do not know may well have a number of its own.
            if not own.theorem and own.name not in _UNNUMBERED:
                anchor = Anchor("display", own.name, None, own.start, own.end)
        elif anchor.environment and not anchor.environment.label:
            anchor.environment.label = mark.name
        self.numbers.labels[mark] = anchor

    def heading(self, mark: Mark) -> None:
        counters, level = self.counters, mark.name
        if level == "chapter" and not counters.has_chapters:  # in a class that we do not know
            counters.apply("chapters", ())
            counters.apply("within", ("section", "chapter"))
        deepest = counters.value("secnumdepth")
        numbered = not mark.values[1] and (deepest is None or LEVELS[level] <= deepest)
        numbered &= level != "chapter" or counters.numbers_chapters
        printed = counters.step(level, mark.doubtful or deepest is None) if numbered else None
        word = level.title() if LEVELS[level] < 1 else "Section"
        if counters.in_appendix and LEVELS[level] == (0 if counters.has_chapters else 1):
            word = "Appendix"
        anchor = self.numbers.headings[mark] = Anchor("heading", word, printed, mark.start, mark.end)
        if numbered or (LEVELS[level] <= LEVELS["subsubsection"] and self.scopes[-1].anchor.kind != "result"):
            self.scopes[-1].anchor = anchor

    def item(self, mark: Mark, scope: _Scope, environment: Environment) -> None:
        if scope.item:
            scope.item.end = mark.start
        scope.item = Anchor(
            "item", "item", None, mark.start, environment.end, scope.item.part + 1 if scope.item else 1
        )
        if not environment.theorem and not (environment.name == "itemize" and scope.anchor.kind == "result"):
            scope.anchor = scope.item

    def caption(self, mark: Mark, scope: _Scope) -> None:
        environment, floating = scope.environment, scope.floating
        word = mark.name.title() or (floating.word if floating else "")
        around = floating or environment or mark
        inner = mark.values[0] == "subcaption" or any(
            s.environment and s.environment.name.startswith("sub") for s in self.scopes
        )
        if word and not (environment and environment.name == "longtable"):
            printed = (
                self.counters.step(word.lower(), mark.doubtful)
                if word in ("Figure", "Table") and not inner
                else None
            )
            scope.anchor = Anchor("display", word, printed, around.start, around.end)

    def counter(self, mark: Mark, scope: _Scope) -> None:
        if self.subequations and mark.name == "format" and mark.values[0] == "equation":
            self.subequations[-1] = None, 0
        if mark.name != "anchor":
            self.counters.apply(mark.name, mark.values, mark.doubtful)
            return
        printed, environment = self.counters.step(mark.values[0], mark.doubtful), scope.environment
        if (
            environment
            and scope.anchor.environment is environment
            and mark.expanded
            and not environment.number
        ):
            environment.number = scope.anchor.number = printed  # a theorem built by hand
        else:
            scope.anchor = Anchor("other", mark.values[0], printed, mark.start, mark.end)
