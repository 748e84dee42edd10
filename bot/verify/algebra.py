"""The algebra tool: a model's question is parsed here, and answered by SymPy in a child process."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from bot.verify.algebra_grammar import GrammarError, Node, is_name, names_in, parse_claim, parse_expression

DESCRIPTION = """\
Exact computation with SymPy. Operations:
- evaluate, expand, factor: the value of an expression (sums, derivatives, integrals, ranks, determinants).
- identity: prove or refute a claim for all values of its variables.
- search: test a claim at every integer point from each variable's low to its high (at sample \
rationals for a real variable), and give a counterexample.
A claim, or a condition, joins expressions with = != < <= > >=. Declare each of its variables, with every \
hypothesis as a bound or a condition.
Expressions are plain text, not LaTeX or code: integers, exact decimals, names, pi, E, I, + - * / ^ ! ( ), \
matrices [[1, a], [0, 1]]. Always write *.
Functions: sqrt exp log sin cos tan asin acos atan sinh cosh tanh abs sign floor ceil re im conjugate \
factorial gamma fibonacci harmonic totient isprime (1 or 0) binomial(n, k) mod(a, m) gcd lcm min max \
det rank trace transpose matrix(entry, i, j, rows, columns) (indices from 1) sum(f, k, a, b) \
product(f, k, a, b) diff(f, x) diff(f, x, order) integrate(f, x) integrate(f, x, a, b). \
Only a sum or an integral may have oo or -oo as a limit.
Conventions: 0^0 = 1; a sum from a to a-1 is 0; binomial(n, k) = 0 for an integer k < 0; roots and \
logarithms of negative numbers are undefined in a claim, unless it has I or a complex variable.
The status is true, false, value, undecided or refused. Undecided is no evidence either way."""

Status = Literal["true", "false", "value", "undecided", "refused"]
CPU_SECONDS = 10
MEMORY_BYTES = 1 << 30
_MOST_ITEMS = 20
_CHILD = "import sys; sys.path += sys.argv[1:]; from bot.verify.algebra_child import main; main()"
# What an interpreter may need in order to start.
_KEPT_VARIABLES = ("LD_LIBRARY_PATH", "SYSTEMROOT")
_CHILDREN = threading.Semaphore(min(4, os.cpu_count() or 1))


class Variable(BaseModel):
    name: str
    domain: Literal["integer", "real", "complex"] = "real"
    low: str = Field(default="", description="Least value, a rational number; empty for none")
    high: str = Field(default="", description="Greatest value; empty for none")


class Computation(BaseModel):
    operation: Literal["evaluate", "expand", "factor", "identity", "search"]
    expression: str = Field(description="An expression; for identity and search, a claim")
    variables: list[Variable] = []
    conditions: list[str] = Field(default=[], description="For identity and search, such as k <= n or x > 0")


@dataclass(frozen=True, slots=True)
class Computed:
    status: Status
    text: str


def compute(computation: Computation, *, seconds: int = CPU_SECONDS) -> Computed:
    try:
        question = _parsed(computation) | {"seconds": seconds, "memory": MEMORY_BYTES}
    except GrammarError as error:
        return Computed("refused", f"Refused: {error}.")
    out_of_time = Computed("undecided", f"Could not decide within {seconds} seconds.")
    try:
        with _CHILDREN, tempfile.TemporaryDirectory() as empty:
            child = subprocess.run(
                [sys.executable, "-I", "-c", _CHILD, *_homes("bot", "sympy", "mpmath")],
                input=json.dumps(question).encode(),
                capture_output=True,
                cwd=empty,
                env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
                # The child limits its own processor time; this is for systems where it cannot.
                timeout=20 + 4 * seconds,
            )
    except subprocess.TimeoutExpired:
        return out_of_time
    if child.returncode == 0:
        return Computed(*json.loads(child.stdout))
    if child.returncode < 0:
        return out_of_time
    reason = "it ran out of memory" if b"MemoryError" in child.stderr else "SymPy failed on it"
    return Computed("undecided", f"Could not decide: {reason}.")


def _homes(*packages: str) -> list[str]:
    """Isolated mode forgets PYTHONPATH and the user's site folder, where we may be installed."""
    return [str(Path(spec.origin).parents[1]) for spec in map(find_spec, packages) if spec and spec.origin]


def _parsed(computation: Computation) -> dict[str, object]:
    is_claim = computation.operation in ("identity", "search")
    tree = (parse_claim if is_claim else parse_expression)(computation.expression)
    if len(computation.conditions) > _MOST_ITEMS or len(computation.variables) > _MOST_ITEMS:
        raise GrammarError(f"give at most {_MOST_ITEMS} variables and {_MOST_ITEMS} conditions")
    conditions = [parse_claim(text) for text in computation.conditions if text.strip()]
    if conditions and not is_claim:
        raise GrammarError("only identity and search take conditions; give bounds instead")
    declared = {variable.name.strip(): variable for variable in computation.variables}
    if len(declared) < len(computation.variables) or not all(map(is_name, declared)):
        raise GrammarError("each variable needs its own name, of letters and digits")
    used = {name for each in (tree, *conditions) for name in names_in(each)}
    # Guessing a domain could turn a true claim about integers into a false one about reals.
    if (undeclared := sorted(used - declared.keys() - {"pi", "E", "I"})) and is_claim:
        raise GrammarError(f"declare {', '.join(undeclared)} in variables")
    variables = [
        (name, variable.domain, _bound(variable.low), _bound(variable.high))
        for name, variable in (declared | {name: Variable(name=name) for name in undeclared}).items()
        if name in used
    ]
    return {
        "operation": computation.operation,
        "tree": tree,
        "conditions": conditions,
        "variables": variables,
    }


def _bound(text: str) -> Node | None:
    if text.strip() in ("", "oo", "-oo"):
        return None
    bound = parse_expression(text)
    if names_in(bound):
        raise GrammarError("low and high must be rational numbers; put any other bound in conditions")
    return bound
