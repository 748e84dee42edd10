"""Closed forms of sums, products and integrals, and whether they hold for all values or only for most."""

import sympy

from bot.verify.algebra_exact import NOT_FINITE, Term, UndecidedError, UndefinedError, vanishes

UNPROVED = "by a general formula of SymPy's, which can miss special values"
_GAMMAS = (sympy.binomial, sympy.factorial, sympy.gamma)


def closed_form(term: Term) -> tuple[Term, bool]:
    """The value of a Sum, Product or Integral, and whether it is sure."""
    if isinstance(term, sympy.Sum) and (value := _by_theorem(term.function, *term.limits[0])) is not None:
        return value, True
    if isinstance(term, sympy.Sum) and not term.free_symbols and not term.is_convergent():
        raise UndefinedError("a series was not shown to converge")
    value = term.doit()
    if not value.is_Piecewise and value.has(sympy.Sum, sympy.Product, sympy.Integral):
        raise UndecidedError("SymPy finds no closed form")
    if not value.is_Piecewise and value.has(*NOT_FINITE):
        raise UndefinedError("SymPy finds no finite value")
    if term.free_symbols:
        return value, _is_sure(term, value)
    # SymPy is sometimes wrong about these, so numerical analysis must agree with it.
    exact, numeric = value.evalf(20), term.evalf(20)
    if not (gap := abs(exact - numeric)).is_Number or not gap <= 1e-8 * (abs(exact) or 1):
        raise UndecidedError(f"SymPy gives {value}, which a numerical check did not confirm")
    return value, True


def _is_sure(term: Term, value: Term) -> bool:
    """SymPy cancels a zero against a pole at special integers, and so loses the cases that differ."""
    body, (k, low, high) = term.function, term.limits[-1]
    parameters = body.free_symbols - {k}
    has_integers = any(symbol.is_integer for symbol in parameters)
    if has_integers and (isinstance(term, sympy.Product) or body.has(sympy.I, sympy.sin, sympy.cos)):
        return False
    gammas = [gamma for gamma in body.atoms(*_GAMMAS) if gamma.has(k)]
    if not gammas or not isinstance(term, sympy.Sum):
        return True
    if high.is_infinite:
        return all(gamma.free_symbols == {k} for gamma in gammas)
    if not high.is_Symbol or body.has(high) or low.has(high):
        return False
    # By induction on the upper limit.
    step = value - value.subs(high, high - 1) - body.subs(k, high)
    return vanishes(step) and vanishes(value.subs(high, low) - body.subs(k, low))


def _by_theorem(summand: Term, k: Term, low: Term, n: Term) -> Term | None:
    """The sums that papers meet most, on which SymPy's general method stalls or loses cases."""
    if low not in (0, 1) or not (n.is_integer and n.is_nonnegative):
        return None
    first = summand.subs(k, 0) if low else sympy.S.Zero
    value = _binomial_theorem(summand, k, n)
    value = _vandermonde(summand, k, n) if value is None else value
    return None if value is None or (value - first).has(*NOT_FINITE) else value - first


def _binomial_theorem(summand: Term, k: Term, n: Term) -> Term | None:
    """P(k) binomial(n, k) r^k, or that over k + 1."""
    ratio, weight = sympy.S.One, sympy.S.One
    for factor in sympy.Mul.make_args(summand / sympy.binomial(n, k)):
        base, exponent = factor.as_base_exp()
        if exponent.has(k) and not base.has(k) and (slope := exponent.diff(k)).is_Integer:
            ratio, factor = ratio * base**slope, base ** exponent.subs(k, 0)
        weight *= factor
    if not (numerator := weight * (k + 1)).is_polynomial(k):
        return None
    polynomial, remainder = sympy.Poly(numerator, k).div(sympy.Poly(k + 1, k))
    # The operator x d/dx brings down each power of k, and integration divides by k + 1.
    x = sympy.Dummy("x")
    moment, total = (1 + x) ** n, remainder.as_expr() * ((1 + x) ** (n + 1) - 1) / ((n + 1) * x)
    for coefficient in reversed(polynomial.all_coeffs()):
        total, moment = total + coefficient * moment, sympy.powsimp(x * moment.diff(x))
    if ratio == -1 and not (polynomial.is_zero or (n - polynomial.degree()).is_positive):
        return None
    return total.subs(x, ratio)


def _vandermonde(summand: Term, k: Term, n: Term) -> Term | None:
    """P(k) binomial(a, k) binomial(b, n - k)."""
    for left in summand.atoms(sympy.binomial):
        rest = (summand / left).subs(sympy.binomial(n, k), sympy.binomial(n, n - k))
        for right in rest.atoms(sympy.binomial):
            (a, up), (b, down), weight = left.args, right.args, rest / right
            if (up, down) != (k, n - k) or a.has(k) or b.has(k) or not weight.is_polynomial(k):
                continue
            # Newton's series writes P in binomial(k, j), and each of those is absorbed into binomial(a, k).
            total, j = sympy.S.Zero, 0
            while weight != 0:
                absorbed = sympy.expand_func(sympy.binomial(a, j)) * sympy.binomial(a + b - j, n - j)
                total += weight.subs(k, 0) * absorbed
                weight, j = sympy.expand(weight.subs(k, k + 1) - weight), j + 1
            return total
    return None
