"""Signs and ranks that are certain. Where SymPy would guess, these raise `UndecidedError`."""

from functools import reduce
from typing import Any

import sympy
from sympy.core.evalf import PrecisionExhausted

Term = Any  # a SymPy expression or matrix
NOT_FINITE = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds)


class RefusedError(Exception):
    """The question makes no sense as asked."""


class UndecidedError(Exception):
    """The answer is beyond what can be established."""


class UndefinedError(UndecidedError):
    """The expression has no value, or has one only by a convention that authors disagree on."""


class TooLargeError(UndecidedError):
    """The value would not fit in the time and memory allowed."""


class TooCloseError(UndecidedError):
    """A number is zero to many digits, but was not shown to be zero."""


def approximation(number: Term) -> Term | None:
    """Twenty sure digits of a number that is not zero. Rounding noise differs between two precisions."""
    try:
        rough, fine = (number.evalf(digits, strict=True, maxn=300) for digits in (30, 60))
    except PrecisionExhausted:
        return None
    if not all(part.is_Number and part.is_finite for value in (rough, fine) for part in value.as_real_imag()):
        raise UndecidedError(f"{number} could not be evaluated")
    return fine if abs(fine - rough) * 10**20 < abs(fine) else None


def is_zero(number: Term, *, thorough: bool = True) -> bool:
    if number.is_Rational:
        return bool(number == 0)
    if approximation(number) is not None:
        return False
    if thorough and vanishes(number):
        return True
    raise TooCloseError("two numbers agree to many digits, but were not shown to be equal")


def sign(number: Term, *, thorough: bool = True) -> int:
    if is_zero(number, thorough=thorough):
        return 0
    value = number if number.is_Rational else approximation(number)
    if value is None or not value.is_Number:
        raise UndefinedError("numbers that are not real have no order")
    return 1 if value > 0 else -1


def stepwise(kind: str, numbers: list[Term]) -> Term:
    """floor, ceil, sign, min or max. At a jump, rounding noise would pass for a value."""
    first, signs = numbers[0], [sign(number) for number in numbers]
    if kind == "sign":
        return sympy.Integer(signs[0])
    if kind in ("min", "max"):
        wanted = -1 if kind == "min" else 1
        return reduce(lambda best, other: other if sign(other - best) == wanted else best, numbers)
    if abs(near := sympy.re(first.evalf(100))) > 10**80:
        raise TooLargeError(f"{kind} of so large a number is out of reach")
    nearest = sympy.floor(near + sympy.S.Half)
    return nearest + (min if kind == "floor" else max)(sign(first - nearest), 0)


def vanishes(term: Term) -> bool:
    """True only if `term` was reduced to zero; False proves nothing."""
    reductions = (
        sympy.expand,
        sympy.simplify,
        lambda term: sympy.simplify(sympy.powsimp(term.replace(sympy.Pow, _over_one_denominator))),
        lambda term: sympy.simplify(sympy.expand_func(term.rewrite(sympy.gamma))),
        lambda term: sympy.simplify(sympy.expand(term.rewrite(sympy.exp))),
    )
    if any(reduction(term) == 0 for reduction in reductions):
        return True
    return bool(term.is_number and term.is_algebraic and sympy.minimal_polynomial(term).is_Symbol)


def _over_one_denominator(base: Term, exponent: Term) -> Term:
    return sympy.together(base) ** exponent


def pivots(matrix: Term) -> list[Term]:
    """Of Gaussian elimination: as many as the rank, which holds wherever their product is not zero."""
    rows, found = matrix.tolist(), []
    for column in range(matrix.cols):
        index = next((index for index, row in enumerate(rows) if _can_pivot(row[column])), None)
        if index is not None:
            top = rows.pop(index)
            found.append(top[column])
            rows = [
                [
                    _tidy(entry - above * row[column] / top[column])
                    for entry, above in zip(row, top, strict=True)
                ]
                for row in rows
            ]
    return found


def _tidy(entry: Term) -> Term:
    return entry if entry.is_Rational else sympy.cancel(entry)


def _can_pivot(entry: Term) -> bool:
    if entry.is_number:
        return not is_zero(entry)
    if vanishes(entry):
        return False
    symbols = sorted(entry.free_symbols, key=str)
    witness = {x: sympy.prime(3 + at) * (-1 if x.is_nonpositive else 1) for at, x in enumerate(symbols)}
    if all(atom.is_Rational or atom.is_Symbol for atom in entry.atoms()) and entry.is_rational_function():
        return True
    if approximation(entry.subs(witness)) is None:
        raise UndecidedError(f"it is unclear whether {entry} is always zero")
    return True
