"""Answers a question. "false" needs an exact counterexample; "true" a proof, or every case tried."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import sympy

from bot.verify.algebra_exact import (
    RefusedError,
    Term,
    TooCloseError,
    UndecidedError,
    UndefinedError,
    approximation,
    is_zero,
    sign,
    vanishes,
)
from bot.verify.algebra_grammar import Node, nodes_in
from bot.verify.algebra_points import Point, Range, grid, is_real, landmarks_in, samples, shown
from bot.verify.algebra_sums import UNPROVED
from bot.verify.algebra_terms import Scope, build

Answer = tuple[str, str]
_SIGNS = {"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
_MOST_POINTS = 10**7


@dataclass(slots=True)
class _Trial:
    agreed: int = 0
    counterexample: str = ""
    gap: str = ""  # the first point that was not settled, and why
    doubtful: bool = False  # at some point SymPy's answer could not be confirmed
    finished: bool = True


@dataclass(frozen=True)
class Question:
    tree: Node
    conditions: list[Node]
    ranges: list[Range]
    seconds: float  # of processor time
    started: float = field(default_factory=time.process_time)

    @cached_property
    def _trees(self) -> list[Node]:
        return [self.tree, *self.conditions]

    @cached_property
    def _setting(self) -> str:
        conditions = " under the conditions given" if self.conditions else ""
        return f" for {', '.join(map(str, self.ranges))}{conditions}" if self.ranges else conditions

    def _symbolic(self) -> Scope:
        symbols = {each.name: each.symbol(self.conditions) for each in self.ranges}
        return Scope(symbols, real=is_real(self.ranges, self._trees))

    def value(self, operation: str) -> Answer:
        scope = replace(self._symbolic(), in_claim=False, real=False)
        term = build(self.tree, scope)
        form = {"evaluate": sympy.simplify, "expand": sympy.expand, "factor": sympy.factor}[operation]
        value = term.applyfunc(form) if term.is_Matrix else form(term)
        if self.ranges and any(node[0] in ("sum", "product", "integrate") for node in nodes_in(self.tree)):
            self._cross_check(value, scope)
        text = _printed(value)
        if operation == "factor" and value.is_Integer and 1 < abs(value) < 10**30:
            powers = sympy.factorint(value).items()
            text += " = " + " * ".join(
                f"{prime}^{power}" if power > 1 else str(prime) for prime, power in powers
            )
        return "value", "; ".join([text + self._setting, *dict.fromkeys(scope.provisos)])

    def _cross_check(self, value: Term, scope: Scope) -> None:
        """A closed form often misses a first case, as 0 does for the alternating sum of binomials."""
        if any("generic" in proviso or "constant" in proviso for proviso in scope.provisos):
            return
        for point in _until(self.seconds / 3, samples(self.ranges, self._trees), _Trial()):
            try:
                direct = build(self.tree, Scope(point, real=False))
                closed = value.subs({scope.values[name]: number for name, number in point.items()})
                agrees = _holds("=", direct, closed, thorough=False)
            except UndecidedError:
                continue
            if not agrees:
                raise UndecidedError(
                    f"SymPy gives {_printed(value)}, but at {shown(point)} the value is {_printed(direct)}"
                )

    def identity(self) -> Answer:
        if not self.ranges:
            return self._closed_claim()
        trial = self._try(samples(self.ranges, self._trees), self.seconds / 3, thorough=False)
        if trial.counterexample:
            return "false", trial.counterexample
        obstacle = "SymPy found no proof"
        try:
            # Without a point that agrees, the claim may be about nothing at all.
            if trial.agreed and not trial.doubtful:
                scope = self._symbolic()
                known = _known(self.conditions, scope)
                if all(_proved(link, scope, known) for link in self.tree[1:]):
                    if UNPROVED in scope.provisos:
                        raise UndecidedError(f"the claim follows only {UNPROVED}")
                    claim = f"True{self._setting}, wherever both sides are defined"
                    proof = f"Proved by SymPy, and checked at {trial.agreed} points."
                    return "true", f"{'; '.join([claim, *dict.fromkeys(scope.provisos)])}. {proof}{trial.gap}"
        except UndecidedError as error:
            obstacle = str(error)
        if all(each.integers for each in self.ranges):
            return self.search()
        return (
            "undecided",
            f"Could not decide: {obstacle}. No counterexample at {trial.agreed} points.{trial.gap}",
        )

    def search(self) -> Answer:
        if not self.ranges:
            return self._closed_claim()
        if any(each.domain == "integer" and not each.integers for each in self.ranges):
            raise RefusedError("a search needs a low and a high for each integer variable")
        landmarks = landmarks_in(self._trees)
        axes = [each.integers or each.samples(landmarks) for each in self.ranges]
        remaining = 0.8 * self.seconds - (time.process_time() - self.started)
        trial = self._try(grid(self.ranges, [axis[:_MOST_POINTS] for axis in axes]), remaining, thorough=True)
        if trial.counterexample:
            return "false", trial.counterexample
        cases = f"{trial.agreed} cases{self._setting}"
        if not trial.finished or any(axis[_MOST_POINTS:] for axis in axes):
            return (
                "undecided",
                f"Could not decide: time ran out, with no counterexample in the first {cases}.",
            )
        if trial.agreed and not trial.gap and all(each.integers for each in self.ranges):
            return "true", f"True in all {cases}. This says nothing of other values."
        return "undecided", f"Could not decide: no counterexample in {cases}, which is no proof.{trial.gap}"

    def _closed_claim(self) -> Answer:
        scope = self._symbolic()
        if any(_breach(condition, scope, thorough=True) for condition in self.conditions):
            raise UndecidedError("the conditions do not hold")
        breach = _breach(self.tree, scope, thorough=True)
        return ("false", f"False: {breach}.") if breach else ("true", "True, by exact computation.")

    def _try(self, points: Iterable[Point], seconds: float, *, thorough: bool) -> _Trial:
        trial, real = _Trial(), is_real(self.ranges, self._trees)
        for point in _until(seconds, points, trial):
            scope, admitted = Scope(point, real=real), False
            try:
                admitted = not any(_breach(condition, scope, thorough=True) for condition in self.conditions)
                if admitted and (breach := _breach(self.tree, scope, thorough=thorough)):
                    trial.counterexample = (
                        f"False{self._setting}. Counterexample: {shown(point)}, where {breach}."
                    )
                    break
            except UndecidedError as error:
                if thorough or not admitted or not isinstance(error, TooCloseError):
                    trial.doubtful |= type(error) is UndecidedError
                    state = "Undefined" if isinstance(error, UndefinedError) else "Not settled"
                    trial.gap = trial.gap or f" {state} at {shown(point)}: {error}."
                    continue
            trial.agreed += admitted
        return trial


def _until(seconds: float, points: Iterable[Point], trial: _Trial) -> Iterator[Point]:
    deadline = time.process_time() + seconds
    for point in points:
        if time.process_time() > deadline:
            trial.finished = False
            return
        yield point


def _differences(relation: str, left: Term, right: Term) -> list[Term]:
    if not left.is_Matrix and not right.is_Matrix:
        return [left - right]
    if relation in _SIGNS or getattr(left, "shape", None) != getattr(right, "shape", None):
        raise RefusedError("a matrix can only be equal or unequal to a matrix of its size")
    return list(left - right)


def _holds(relation: str, left: Term, right: Term, *, thorough: bool) -> bool:
    differences = _differences(relation, left, right)
    if relation in _SIGNS:
        if not (left.is_real and right.is_real):
            sign(left), sign(right)  # each raises unless its side is real
        return sign(differences[0], thorough=thorough) in _SIGNS[relation]
    return all(is_zero(difference, thorough=thorough) for difference in differences) == (relation == "=")


def _breach(claim: Node, scope: Scope, *, thorough: bool) -> str:
    """How `claim` fails at a point; empty if it holds."""
    for relation, *sides in claim[1:]:
        left, right = (build(side, scope) for side in sides)
        if not _holds(relation, left, right, thorough=thorough):
            return f"the left of {relation} is {_printed(left, 400)} and the right is {_printed(right, 400)}"
    return ""


def _known(conditions: list[Node], scope: Scope) -> dict[Term, bool]:
    """What the conditions settle among the cases of a closed form, such as x = 1 in a geometric sum."""
    known: dict[Term, bool] = {}
    for relation, left, right in (link for condition in conditions for link in condition[1:]):
        with suppress(UndecidedError, TypeError):
            fact = sympy.Rel(build(left, scope), build(right, scope), "==" if relation == "=" else relation)
            if fact.is_Relational:
                known |= dict.fromkeys((fact, fact.reversed), True)
                known |= {form.negated: False for form in (fact, fact.reversed)}
    return known


def _proved(link: Node, scope: Scope, known: dict[Term, bool]) -> bool:
    relation, left, right = link[0], build(link[1], scope), build(link[2], scope)
    differences = [difference.xreplace(known) for difference in _differences(relation, left, right)]
    if relation == "=":
        return all(map(vanishes, differences))
    if left.is_Matrix:
        return False
    fact = {"<": "negative", "<=": "nonpositive", ">": "positive", ">=": "nonnegative", "!=": "nonzero"}[
        relation
    ]
    forms = (sympy.expand, sympy.factor, sympy.simplify)
    return any(getattr(form(differences[0]), f"is_{fact}") for form in forms)


def _printed(term: Term, most: int = 4_000) -> str:
    # Python will not print an integer of thousands of digits.
    with suppress(ValueError):
        text = str(term.tolist() if term.is_Matrix else term).replace("**", "^")
        if not term.is_Matrix and term.is_number and not term.is_Rational:
            with suppress(UndecidedError):
                text += f" (about {near.evalf(12)})" if (near := approximation(term)) else ""
        return text if len(text) <= most else f"{text[:most]}... (cut from {len(text)} characters)"
    return "too long to print"
