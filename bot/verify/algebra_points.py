"""The variables of a question, and the exact values at which it is tried."""

import itertools
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import sympy

from bot.verify.algebra_exact import RefusedError, Term, UndecidedError
from bot.verify.algebra_grammar import Node, names_in, nodes_in
from bot.verify.algebra_terms import Scope, build

Point = dict[str, Term]
_SAMPLES = 120
_ARITHMETIC = ("number", "+", "*", "^", "negative", "reciprocal")


@dataclass(frozen=True, slots=True)
class Range:
    name: str
    domain: str
    low: Term | None
    high: Term | None

    @classmethod
    def parsed(cls, name: str, domain: str, *bounds: Node | None) -> "Range":
        low, high = ends = [build(bound, Scope({})) if bound else None for bound in bounds]
        if any(
            end is not None and (domain == "complex" or not getattr(end, "is_Rational", 0)) for end in ends
        ):
            raise RefusedError(f"the bounds of {name} must be rational, and {name} must not be complex")
        if domain == "integer":
            low, high = low and sympy.ceiling(low), high and sympy.floor(high)
        if low is not None and high is not None and low > high:
            raise RefusedError(f"no value of {name} lies between its bounds")
        return cls(name, domain, low, high)

    def __str__(self) -> str:
        low = "" if self.low is None else f"{self.low} <= "
        high = "" if self.high is None else f" <= {self.high}"
        return f"{low}{self.name}{high} ({self.domain})"

    @property
    def integers(self) -> range | None:
        """All its values, if they are finitely many."""
        if self.domain != "integer" or self.low is None or self.high is None:
            return None
        return range(int(self.low), int(self.high) + 1)

    def symbol(self, conditions: Sequence[Node]) -> Term:
        """With what its bounds say of its sign. To assume less than was given is always safe."""
        if self.domain == "complex":
            return sympy.Symbol(self.name, complex=True)
        bounds = [(">=", self.low), ("<=", self.high)]
        for relation, left, right in (link for condition in conditions for link in condition[1:]):
            mirrored = relation.translate(str.maketrans("<>", "><"))
            for way, one, other in ((relation, left, right), (mirrored, right, left)):
                if one == ["name", self.name] and other[0] == "number":
                    bounds.append((way, build(other, Scope({}))))
        facts = {self.domain: True}
        for relation, end in bounds:
            if end is not None and relation[0] == ">" and end >= 0:
                facts["positive" if end > 0 or relation == ">" else "nonnegative"] = True
            if end is not None and relation[0] == "<" and end <= 0:
                facts["negative" if end < 0 or relation == "<" else "nonpositive"] = True
        return sympy.Symbol(self.name, **facts)

    def samples(self, landmarks: Sequence[Term]) -> list[Term]:
        """Simple values first: they make the clearest counterexamples."""
        ends = [end for end in (self.low, self.high) if end is not None]
        small = [sympy.Integer(sign * size) for size in range(13) for sign in (1, -1)]
        near = [mark + step for step in (0, 1, -1, 2, -2) for mark in (*ends, *landmarks)]
        values = [*small[:6], *near, *small]
        if self.domain != "integer":
            values[3:3] = [sympy.Rational(p, q) for p, q in ((1, 2), (-1, 2), (7, 3))]
            values += [
                sympy.Rational(p, q) for p, q in ((-7, 3), (1, 10), (-1, 10), (1, 1000), (9, 10), (37, 7))
            ]
            values += [ends[0] + (ends[-1] - ends[0]) * step / 24 for step in range(24) if ends]
        if self.domain == "complex":
            values[2:2] = [real + imaginary * sympy.I for real, imaginary in ((0, 1), (-1, -1), (1, 7))]
        return [value for value in dict.fromkeys(values) if self._holds(value)]

    def _holds(self, value: Term) -> bool:
        inside = (self.low is None or value >= self.low) and (self.high is None or value <= self.high)
        return bool(inside and (self.domain != "integer" or value.is_Integer))


def landmarks_in(trees: Sequence[Node]) -> list[Term]:
    """A formula tends to break near the numbers written in it."""
    numbers = set()
    for node in (node for tree in trees for node in nodes_in(tree)):
        if all(inner[0] in _ARITHMETIC for inner in nodes_in(node)):
            with suppress(UndecidedError):
                numbers.add(build(node, Scope({})))
    numbers = {abs(number) for number in numbers if number.is_Rational}
    return [sign * number for number in sorted(numbers) for sign in (1, -1)]


def is_real(ranges: Sequence[Range], trees: Sequence[Node]) -> bool:
    names = set().union(*map(names_in, trees)) - {each.name for each in ranges}
    return "I" not in names and all(each.domain != "complex" for each in ranges)


def grid(ranges: Sequence[Range], axes: Sequence[Sequence[Term]]) -> Iterator[Point]:
    """Every point, in growing boxes, so that a search cut short has covered every direction."""
    if not axes:
        yield {}
    for size in range(max(map(len, axes), default=0)):
        for leader, axis in enumerate(axes):
            sides = [other[: size + (index > leader)] for index, other in enumerate(axes) if index != leader]
            sides.insert(leader, axis[size : size + 1])
            if all(map(len, sides)):
                for values in itertools.product(*sides):
                    yield {
                        each.name: sympy.Integer(value) if isinstance(value, int) else value
                        for each, value in zip(ranges, values, strict=True)
                    }


def samples(ranges: Sequence[Range], trees: Sequence[Node]) -> Iterator[Point]:
    """The simplest points, alternating with scattered ones, which the simplest can all miss."""
    axes = [each.samples(landmarks_in(trees)) for each in ranges]
    chance = random.Random(0)
    for index, point in enumerate(itertools.islice(grid(ranges, axes), _SAMPLES)):
        yield point
        if len(axes) > 1 and index >= 8:
            yield {each.name: chance.choice(axis) for each, axis in zip(ranges, axes, strict=True)}


def shown(point: Point) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())
