import subprocess
import sys
import time
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.verify.algebra import Computation, Variable, compute
from bot.verify.algebra_grammar import GrammarError, parse_claim, parse_expression
from bot.verify.algebra_terms import Scope, build


def natural(name, low=0, high=""):
    return Variable(name=name, domain="integer", low=str(low), high=str(high))


def real(name, low="", high=""):
    return Variable(name=name, low=str(low), high=str(high))


def run(operation, expression, *given, **limits):
    """`given` holds variables and conditions."""
    variables = [each for each in given if isinstance(each, Variable)]
    conditions = [each for each in given if isinstance(each, str)]
    asked = Computation(
        operation=operation, expression=expression, variables=variables, conditions=conditions
    )
    return compute(asked, **limits)


def cases(*rows):
    return pytest.mark.parametrize(("formula", "given", "said"), rows, ids=[row[0][:50] for row in rows])


N, X, Y = natural("n"), real("x"), real("y")


@cases(
    ("sum(binomial(n,k)^2, k, 0, n) = binomial(2*n, n)", [N], "0 <= n (integer)"),
    ("sum(k^2*binomial(n,k), k, 1, n) = n*(n+1)*2^(n-2)", [N], "Proved"),
    ("sum(binomial(n,k)*x^k*y^(n-k), k, 0, n) = (x+y)^n", [N, X, Y], "Proved"),
    ("sum(k*binomial(x,k)*binomial(y,n-k), k, 0, n) = x*binomial(x+y-1, n-1)", [N, X, Y], "Proved"),
    ("sum(binomial(n,k)/(k+1), k, 0, n) = (2^(n+1)-1)/(n+1)", [N], "Proved"),
    ("sum(binomial(k,r), k, r, n) = binomial(n+1, r+1)", [N, natural("r"), "r <= n"], "Proved"),
    ("sum(x^k, k, 0, n) = (1-x^(n+1))/(1-x)", [N, X, "x != 1"], "under the conditions"),
    ("log(x*y) = log(x) + log(y)", [X, Y, "x > 0", "0 < y"], "Proved"),
    ("x^2 + y^2 ≥ 2*x*y", [X, Y], "Proved"),
    ("x/x = 1", [X], "Undefined at x = 0"),
    ("0.1 + 0.2 = 0.3 < sum(1/k^2, k, 1, oo) = pi^2/6", [], "exact"),
    ("sign(sin(1)^2 + cos(1)^2 - 1) = floor(cos(1)^2 + sin(1)^2) + ceil(-pi) + max(2, sqrt(3))", [], "exact"),
    ("sinh(sin(1)^2 + cos(1)^2 - 1) = 0", [], "exact"),
    ("[[1,1],[1,0]]^n*[[0],[1]] = [[fibonacci(n)],[fibonacci(n-1)]]", [natural("n", 1, 20)], "all 20 cases"),
)
def test_a_true_claim_is_confirmed_with_its_scope(formula, given, said):
    computed = run("identity", formula, *given)
    assert (computed.status, said in computed.text) == ("true", True), computed


@cases(
    ("sum(k*binomial(n,k), k, 0, n) = n*2^n", [N], "n = 1, where the left of = is 1 and the right is 2"),
    ("exp(pi*sqrt(163)) = 262537412640768744", [], "False"),
    ("x < 1000000.5", [X], "x = 2000001/2"),
    ("log(exp(z)) = z", [Variable(name="z", domain="complex")], "z = 1 + 7*I"),
    # SymPy alone calls each of these true.
    ("sum((-1)^k*binomial(n,k), k, 0, n) = 0", [N], "n = 0"),
    ("sum((-1)^k*binomial(n,k)*binomial(k, 4*5+3), k, 0, n) = 0", [N], "n = 23"),
    ("rank([[1,x],[x,1]]) = 2", [X], "x = 1"),
    ("gcd(m, n) = 1", [natural("m", 1), natural("n", 1)], "m = 2, n = 2"),
)
def test_a_false_claim_gets_an_exact_counterexample(formula, given, said):
    computed = run("identity", formula, *given)
    assert (computed.status, said in computed.text) == ("false", True), computed


@cases(
    ("floor(x) + floor(x+1/2) = floor(2*x)", [X], "no proof"),
    # False at n = m^2 + 5, where no sample falls, and SymPy sums it to 0.
    ("sum((-1)^k*binomial(n,k)*binomial(k, m^2+5), k, 0, n) = 0", [N, natural("m", 11)], "special values"),
    ("(x^3)^(1/3) = x", [X], "root of a negative"),
    ("diff(abs(x), x)^2 = 1", [X], "differentiable"),
    ("sum((-1)^k, k, 0, oo) = 1/2", [], "converge"),
    ("integrate(1/x^2, x, -1, 1) = -2", [], "no finite value"),
    ("1/(sin(1)^2 + cos(1)^2 - 1) > 0", [], "division by zero"),
    ("x = x", [X, "x > 1", "x < 0"], "0 points"),
)
def test_what_is_not_established_is_undecided(formula, given, said):
    computed = run("identity", formula, *given)
    assert (computed.status, said in computed.text) == ("undecided", True), computed


@pytest.mark.parametrize(
    ("formula", "given", "status", "said"),
    [
        ("isprime(n^2+n+41) = 1", [natural("n", 0, 100)], "false", "n = 40"),
        (
            "a^2 + b^2 != c^2",
            [*(natural(v, 1, 20) for v in "abc"), "3 < a < b"],
            "false",
            "a = 6, b = 8, c = 10",
        ),
        ("a*b >= a + b", [natural("a", 2, 9), natural("b", -3, 4), "b > 1"], "true", "all 24 cases"),
        ("1/n <= 1", [natural("n", 0, 9)], "undecided", "Undefined at n = 0"),
        ("x^2 <= x", [real("x", 0, 1)], "undecided", "no proof"),
        ("n < 0", [natural("n", 0, 9), "n > 9"], "undecided", "0 cases"),
        ("n >= 0", [N], "refused", "a low and a high"),
    ],
)
def test_a_search_says_true_only_of_cases_that_it_tried(formula, given, status, said):
    computed = run("search", formula, *given)
    assert (computed.status, said in computed.text) == (status, True), computed


@pytest.mark.parametrize(
    ("operation", "formula", "start"),
    [
        ("expand", "(x+y)^3", "x^3 + 3*x^2*y + 3*x*y^2 + y^3"),
        ("factor", "sum(k^3, k, 1, n)", "n^2*(n + 1)^2/4"),
        ("factor", "2^32 + 1", "4294967297 = 641 * 6700417"),
        ("evaluate", "diff(x^x, x)", "x^x*(log(x) + 1)"),
        ("evaluate", "integrate(x*exp(x), x)", "(x - 1)*exp(x)"),
        ("evaluate", "integrate(exp(-x^2), x, -oo, oo)", "sqrt(pi)"),
        ("evaluate", "det(matrix(1/(i+j-1), i, j, 4, 4))", "1/6048000"),
        ("evaluate", "rank([[sqrt(5+2*sqrt(6)), 1], [sqrt(2)+sqrt(3), 1]])", "1"),
        (
            "evaluate",
            "rank([[1,a],[a,1]])",
            "2 for a (real); for generic values: the rank is 2 wherever -(a - 1)*",
        ),
    ],
)
def test_values_are_exact(operation, formula, start):
    computed = run(operation, formula)
    assert (computed.status, computed.text[: len(start)]) == ("value", start)


def test_a_closed_form_that_misses_a_case_is_not_given_as_the_value():
    computed = run("evaluate", "sum((-1)^k*binomial(n,k), k, 0, n)", N)
    assert (computed.status, "at n = 0 the value is 1" in computed.text) == ("undecided", True)


@cases(
    ("__import__('os').getcwd() = 0", [], "unexpected '_'"),
    ("import os", [], "unexpected 'os'"),
    ("sympify(1) = 1", [], "no function sympify"),
    ("x.real = x", [X], "unexpected '.'"),
    (r"\frac{1}{2} = 1", [], "plain text"),
    ("2x = x + x", [X], "with * for each product"),
    ("n!=n*(n-1)!", [N], "ambiguous"),
    ("n!! = n", [N], "unexpected '!'"),
    ("log(e) = 1", [], "declare e"),
    ("x + 1", [X], "needs one of"),
    ("(" * 1000 + "1" + ")" * 1000 + " = 1", [], "nest"),
    ("1+" * 5000 + "1 = 1", [], "characters"),
    ("k <= n", [N, natural("k", 0, "n")], "conditions"),
    ("9**9**9 = 1", [], "too many digits"),
    ("[[1,2]]*[[1,2]] = 1", [], "sizes"),
)
def test_anything_outside_the_grammar_or_the_limits_is_refused_with_advice(formula, given, said):
    computed = run("identity", formula, *given)
    assert (computed.status, said in computed.text) == ("refused", True), computed


@pytest.mark.parametrize(
    "question", [("expand", "(a+b+c+d+e)^400"), ("search", "n^2 >= n", natural("n", 0, 10**30))]
)
def test_a_long_computation_is_stopped_within_its_limit(question):
    started = time.monotonic()
    assert run(*question, seconds=1).status == "undecided"
    assert time.monotonic() - started < 20


def test_the_child_loads_nothing_from_the_papers_folder_or_the_environment(tmp_path, monkeypatch):
    for name in ("sympy.py", "json.py", "sitecustomize.py"):
        (tmp_path / name).write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    # SymPy refuses to start under this value, so an answer shows that the variable stayed behind.
    monkeypatch.setenv("SYMPY_DEBUG", "inherited")
    assert run("evaluate", "2^10").text == "1024"


def test_sympy_is_loaded_only_in_the_child():
    code = "import sys, bot.verify.algebra; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("formula", "value"),
    [("-2^2", -4), ("2^3^2", 512), ("2^-1", Fraction(1, 2)), ("12/2/3", 2), ("1-2-3", -4), ("2^3!", 64)],
)
def test_precedence_is_the_mathematicians(formula, value):
    assert build(parse_expression(formula), Scope({})) == value


@pytest.mark.parametrize("low", [0, 1])
@pytest.mark.parametrize("weight", ["1", "k^2-3", "(n-k)^3"])
@pytest.mark.parametrize("rest", ["3^(n-2*k)", "(-2)^k/(k+1)", "binomial(n,k)", "binomial(9,k)"])
def test_a_sum_closed_by_theorem_agrees_with_adding_up_its_terms(rest, weight, low):
    tree = parse_expression(f"sum(({weight})*binomial(n,k)*{rest}, k, {low}, n)")
    n = sympy.Symbol("n", integer=True, positive=True)
    closed = build(tree, Scope({"n": n}))
    for value in map(sympy.Integer, range(1, 7)):
        assert closed.subs(n, value) == build(tree, Scope({"n": value}))


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"x1()[],+-*/^!=<._'\\ ", "sum(", "diff(", "oo", "é", "²"])).map("".join))
def test_any_text_is_parsed_or_refused_with_a_reason(text):
    try:
        assert parse_claim(text)[0] == "claim"
    except GrammarError as error:
        assert str(error)
