"""Pairing each \\begin with its \\end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bot.latex.macros import Macro
from bot.latex.tape import Mark
from bot.latex.theorems import Theorem, guess_environment

_NAMED_PROSE = {"abstract": Theorem("Abstract", "prose"), "thebibliography": Theorem("Bibliography", "prose")}


@dataclass(eq=False, slots=True)
class Environment:
    name: str
    begin: Mark
    start: int
    end: int
    parent: "Environment | None"
    theorem: Theorem | None
    title: str
    title_end: int
    closer: Mark | None = None
    number: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class Nesting:
    environments: Mapping[Mark, Environment]  # by their \begin, in order
    unbalanced: Sequence[Mark]


def pair(
    marks: Sequence[Mark], length: int, theorems: Mapping[str, Theorem], macros: Mapping[str, Macro]
) -> Nesting:
    environments: dict[Mark, Environment] = {}
    stack: list[Environment] = []
    strays: dict[Mark, Environment | None] = {}
    for mark in marks:
        if mark.kind == "begin":
            title, shown, _ = mark.values
            own = macros.get(f"{{{shown}}}")
            theorem = (
                theorems.get(shown)
                or _NAMED_PROSE.get(shown)
                or guess_environment(shown, own.body if own else "")
            )
            parent = stack[-1] if stack else None
            stack.append(Environment(mark.name, mark, mark.start, length, parent, theorem, title, mark.end))
            environments[mark] = stack[-1]
        elif mark.kind == "end":
            if not any(opened.name == mark.name for opened in reversed(stack)):
                strays[mark] = stack[-1] if stack else None
                continue
            while stack[-1].name != mark.name:
                stack.pop().end = mark.start
            closed = stack.pop()
            closed.end, closed.closer = max(mark.end, closed.start), mark
    # \begin{lemma} ... \end{theorem} is one mistake, not two.
    unclosed = [opened for opened in environments.values() if not opened.closer]
    unbalanced = [opened.begin for opened in unclosed]
    for stray, opened in strays.items():
        if opened and not opened.closer:
            opened.end, opened.closer = stray.end, stray
        else:
            unbalanced.append(stray)
    _contain([opened for opened in unclosed if not opened.closer], marks, environments)
    for environment in environments.values():
        _unwrap(environment)
    return Nesting(environments, unbalanced)


def _contain(unclosed: list[Environment], marks: Sequence[Mark], found: Mapping[Mark, Environment]) -> None:
    """One missing \\end must not swallow the rest of the paper: it stops at the next result or heading."""
    waiting = set(unclosed)
    running: list[Environment] = []
    for mark in marks if unclosed else ():
        environment = found.get(mark)
        if mark.kind == "heading" or (environment and environment.theorem):
            for opened in running:
                opened.end = max(opened.start, min(opened.end, mark.start))
            running.clear()
        if environment and environment in waiting:
            running.append(environment)
    for environment in found.values():
        while environment.parent and environment.parent.end <= environment.start:
            environment.parent = environment.parent.parent


def _unwrap(inner: Environment) -> None:
    """Where the paper's own environment opens a theorem or proof, the two are one block."""
    outer = inner
    while inner.theorem and outer.begin.expanded and outer.parent and outer.parent.end == inner.end:
        outer = outer.parent
        if outer.theorem and outer.theorem.kind != inner.theorem.kind and inner.theorem.kind == "prose":
            inner.theorem = replace(inner.theorem, kind=outer.theorem.kind)
        outer.theorem = None
        inner.start, inner.title = outer.start, inner.title or outer.title
        inner.title_end = max(inner.title_end, outer.title_end)
