"""A parsed formula as a SymPy term. Given numbers for its variables, this is exact evaluation."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

import sympy

from bot.verify.algebra_exact import (
    NOT_FINITE,
    RefusedError,
    Term,
    TooLargeError,
    UndecidedError,
    UndefinedError,
    is_zero,
    pivots,
    sign,
    stepwise,
)
from bot.verify.algebra_grammar import Node
from bot.verify.algebra_sums import UNPROVED, closed_form

_MOST_BITS = 1_000_000
_MOST_TERMS = 20_000
_MOST_ROWS = 60
_CONSTANTS = {"pi": sympy.pi, "E": sympy.E, "I": sympy.I}
_RENAMED = {"abs": "Abs", "ceil": "ceiling", "min": "Min", "max": "Max"}
# SymPy would read symbols here as polynomials, so that gcd(m, n) would be 1.
_ON_INTEGERS = {
    "gcd": sympy.igcd,
    "lcm": sympy.ilcm,
    "mod": operator.mod,
    "totient": sympy.totient,
    "isprime": lambda number: int(sympy.isprime(number)),
}
_GROWING = ("factorial", "gamma", "fibonacci", "harmonic")
_ON_REALS = ("floor", "ceil", "min", "max", "sign")
_NOT_SMOOTH = tuple(
    getattr(sympy, _RENAMED.get(name, name)) for name in (*_ON_REALS, "abs", "re", "im", "conjugate")
)


@dataclass(frozen=True, slots=True)
class Scope:
    values: Mapping[str, Term]
    in_claim: bool = True
    real: bool = True  # a root or logarithm of a negative number is undefined
    provisos: list[str] = field(default_factory=list)

    def given(self, values: Mapping[str, Term]) -> "Scope":
        return replace(self, values={**self.values, **values})


def build(tree: Node, scope: Scope) -> Term:
    kind, *operands = tree
    match kind:
        case "number":
            whole, _, decimals = operands[0].partition(".")
            return sympy.Rational(int(whole + decimals), 10 ** len(decimals))
        case "name":
            return scope.values[operands[0]] if operands[0] in scope.values else _CONSTANTS[operands[0]]
        case "oo":
            raise RefusedError("oo can only be a limit of a sum or an integral")
        case "list":
            return _listed_matrix(operands, scope)
        case "matrix":
            return _matrix(operands, scope)
        case "sum" | "product":
            return _series(kind, operands, scope)
        case "integrate":
            return _integral(operands, scope) if len(operands) == 4 else _antiderivative(operands, scope)
        case "diff":
            return _derivative(operands, scope)
    terms = [build(operand, scope) for operand in operands]
    if any(term.is_Matrix for term in terms):
        return _on_matrices(kind, terms, scope)
    value = _on_scalars(kind, terms, scope)
    if not value.is_Rational and value.has(*NOT_FINITE):
        raise UndefinedError(f"{kind}({', '.join(map(str, terms))}) is undefined")
    return value


def _scalar(tree: Node, scope: Scope) -> Term:
    if (term := build(tree, scope)).is_Matrix:
        raise RefusedError("a matrix stands where a number is needed")
    return term


def _on_scalars(kind: str, terms: list[Term], scope: Scope) -> Term:
    first = terms[0]
    match kind:
        case "+" | "*":
            return reduce(operator.add if kind == "+" else operator.mul, terms)
        case "negative":
            return -first
        case "^" | "reciprocal" | "sqrt":
            return _power(
                first, {"^": terms[-1], "reciprocal": -sympy.S.One, "sqrt": sympy.S.Half}[kind], scope
            )
        case "det" | "rank" | "trace" | "transpose":
            raise RefusedError(f"{kind} needs a matrix")
        case "binomial":
            return _binomial(first, terms[1], scope)
    numbers = all(term.is_number for term in terms)
    if kind in _ON_INTEGERS:
        if not numbers:
            raise UndecidedError(f"{kind} is computed for numbers only")
        if not all(term.is_Integer for term in terms) or (kind in ("mod", "totient") and terms[-1] <= 0):
            raise UndefinedError(f"{kind} is undefined for {', '.join(map(str, terms))}")
        return sympy.Integer(_ON_INTEGERS[kind](*map(int, terms)))
    if kind in _GROWING and first.is_Rational and abs(first) > _MOST_TERMS:
        raise TooLargeError(f"{kind} of so large a number is out of reach")
    if numbers and kind in _GROWING and kind != "gamma" and not first.is_Integer:
        raise UndefinedError(f"{kind} needs an integer")
    if numbers and kind in _ON_REALS and not all(term.is_Rational for term in terms):
        return stepwise(kind, terms)
    if numbers and kind == "log" and (is_zero(first) or (scope.real and sign(first) < 0)):
        raise UndefinedError(f"log({first}) is undefined")
    if numbers and kind in ("asin", "acos") and scope.real and sign(1 - first**2) < 0:
        raise UndefinedError(f"{kind}({first}) is undefined")
    # The grammar admits only the functions that it lists.
    return getattr(sympy, _RENAMED.get(kind, kind))(*terms)


def _power(base: Term, exponent: Term, scope: Scope) -> Term:
    if base.is_number and exponent.is_Rational and base not in (0, 1, -1):
        bits = sum(max(abs(part.p), part.q).bit_length() for part in base.atoms(sympy.Rational))
        if bits * abs(exponent) > _MOST_BITS:
            raise TooLargeError("a power has too many digits")
    if base.is_number and not (exponent.is_Integer and exponent >= 0):
        if is_zero(base) and exponent.is_number and not exponent.is_positive:
            raise UndefinedError("there is a division by zero")
        if scope.real and exponent.is_number and not exponent.is_Integer and sign(base) < 0:
            raise UndefinedError("there is a root of a negative number")
    return base**exponent


def _binomial(top: Term, bottom: Term, scope: Scope) -> Term:
    if top.is_Rational and bottom.is_Rational and min(abs(bottom), abs(top - bottom)) > _MOST_TERMS:
        raise TooLargeError("a binomial coefficient has too many digits")
    if bottom.is_Integer and not top.is_number:
        return sympy.expand_func(sympy.binomial(top, bottom))
    if not bottom.is_number and not top.is_nonnegative:
        # SymPy simplifies through the gamma function, which has poles there.
        scope.provisos.append("provided that no binomial has a negative integer on top")
    return sympy.binomial(top, bottom)


def _listed_matrix(rows: list[Node], scope: Scope) -> Term:
    if any(row[0] != "list" or len(row) != len(rows[0]) for row in rows):
        raise RefusedError("a matrix is a list of rows of one length, as in [[1, 2], [3, 4]]")
    return sympy.Matrix([[_scalar(entry, scope) for entry in row[1:]] for row in rows])


def _matrix(operands: list[Node], scope: Scope) -> Term:
    entry, (_, row), (_, column), *sizes = operands
    height, width = shape = [_scalar(size, scope) for size in sizes]
    if not all(size.is_Integer and size > 0 for size in shape):
        raise UndefinedError("the size of a matrix must be a given positive integer")
    if max(shape) > _MOST_ROWS:
        raise TooLargeError(f"a matrix may have at most {_MOST_ROWS} rows and columns")
    return sympy.Matrix(height, width, lambda i, j: _scalar(entry, scope.given({row: i + 1, column: j + 1})))


def _on_matrices(kind: str, terms: list[Term], scope: Scope) -> Term:
    first, last = terms[0], terms[-1]
    try:
        match kind:
            case "+" if all(term.is_Matrix for term in terms):
                return reduce(operator.add, terms)
            case "*":
                return reduce(operator.mul, terms)
            case "negative":
                return -first
            case "^" if first.is_Matrix and not last.is_Matrix:
                return _matrix_power(first, last, scope)
            case "det":
                # Berkowitz's method never divides, so a zero in disguise cannot mislead it.
                return first.det("bareiss" if all(entry.is_Rational for entry in first) else "berkowitz")
            case "trace" | "transpose":
                return getattr(first, kind)()
            case "rank":
                return _rank(first, scope)
    except sympy.ShapeError:
        raise RefusedError("the sizes of the matrices do not fit") from None
    raise RefusedError(f"{kind} does not apply to these matrices")


def _matrix_power(matrix: Term, exponent: Term, scope: Scope) -> Term:
    if not exponent.is_Integer:
        raise UndecidedError("a matrix is raised to given integer powers only")
    if abs(exponent) > _MOST_TERMS:
        raise TooLargeError("a power of a matrix has too many digits")
    if exponent < 0:
        matrix = matrix.adjugate() * _power(sympy.simplify(matrix.det()), -sympy.S.One, scope)
    return matrix ** abs(exponent)


def _rank(matrix: Term, scope: Scope) -> Term:
    if matrix.free_symbols and scope.in_claim:
        raise UndecidedError("a rank can drop at special values; evaluate it to see where")
    found = pivots(matrix)
    if not (minor := sympy.factor(sympy.Mul(*found))).is_number:
        scope.provisos.append(f"for generic values: the rank is {len(found)} wherever {minor} is not 0")
    return sympy.Integer(len(found))


def _limit(tree: Node, scope: Scope) -> Term:
    return sympy.oo if tree == ["oo"] else -sympy.oo if tree == ["negative", ["oo"]] else _scalar(tree, scope)


def _series(kind: str, operands: list[Node], scope: Scope) -> Term:
    body, (_, index), *limits = operands
    low, high = (_limit(limit, scope) for limit in limits)
    if any(end.is_number and end.is_finite and not end.is_Integer for end in (low, high)):
        raise UndefinedError(f"a {kind} needs integer limits")
    if (high - low + 1).is_negative:
        raise UndefinedError(f"a {kind} runs backwards")
    if (count := high - low + 1).is_Integer:
        if count > _MOST_TERMS:
            raise TooLargeError(f"a {kind} may have at most {_MOST_TERMS} terms")
        terms = [_scalar(body, scope.given({index: low + step})) for step in range(count)]
        return sympy.Add(*terms) if kind == "sum" else sympy.Mul(*terms)
    if kind == "product" and count.is_infinite:
        raise UndecidedError("infinite products are not computed")
    if not count.is_nonnegative and not count.is_infinite:
        scope.provisos.append(f"provided that no {kind} ends more than one step before it starts")
    k = sympy.Dummy(index, integer=True, nonnegative=low.is_nonnegative or None)
    series = (sympy.Sum if kind == "sum" else sympy.Product)(
        _scalar(body, scope.given({index: k})), (k, low, high)
    )
    return _closed(series, scope)


def _integral(operands: list[Node], scope: Scope) -> Term:
    body, (_, name), *limits = operands
    low, high = (_limit(limit, scope) for limit in limits)
    if any(end.is_extended_real is not True for end in (low, high)):
        raise UndecidedError("the limits of an integral must be known to be real")
    x = sympy.Dummy(name, real=True)
    return _closed(sympy.Integral(_scalar(body, scope.given({name: x})), (x, low, high)), scope)


def _closed(term: Term, scope: Scope) -> Term:
    value, sure = closed_form(term)
    if not sure:
        scope.provisos.append(UNPROVED)
    return value


def _antiderivative(operands: list[Node], scope: Scope) -> Term:
    body, (_, name) = operands
    if scope.in_claim:
        raise RefusedError("an antiderivative is fixed only up to a constant; use diff, or give limits")
    x, integrand = scope.values.get(name), _scalar(body, scope)
    if x is None or not x.is_Symbol or x.is_integer:
        raise RefusedError(f"{name} is not a real or complex variable here")
    value = sympy.integrate(integrand, x)
    if value.has(sympy.Integral):
        raise UndecidedError("SymPy finds no closed form")
    scope.provisos.append("up to a constant")
    return value


def _derivative(operands: list[Node], scope: Scope) -> Term:
    body, (_, name), *rest = operands
    order = _scalar(rest[0], scope) if rest else sympy.S.One
    if name not in scope.values:
        raise RefusedError(f"{name} is not a variable here")
    if not order.is_Integer or order < 0:
        raise UndefinedError("the order of a derivative must be a given natural number")
    build(body, scope)  # there is no derivative where the function itself is undefined
    at = scope.values[name]
    x = sympy.Dummy(name, real=at.is_real or None, positive=at.is_positive or None)
    function = build(body, scope.given({name: x}))
    if function.has(*_NOT_SMOOTH):
        raise UndecidedError("the function may not be differentiable everywhere")
    if (value := function.diff(x, order).subs(x, at)).has(*NOT_FINITE):
        raise UndefinedError("a derivative is undefined")
    return value
