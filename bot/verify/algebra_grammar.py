"""The only reader of a model's formulas. It gives trees of known operations, and runs nothing."""

import re
from collections.abc import Sequence
from typing import Any

# An operation's name and then its operands; plain lists, so that they cross to the child as JSON.
Node = Sequence[Any]

LONGEST = 4_000
DEEPEST = 40
_RELATIONS = ("=", "!=", "<", "<=", ">", ">=")
_SPELLINGS = {"==": "=", "**": "^", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "·": "*", "×": "*", "π": "pi"}
_SPELLINGS |= {"∞": "oo", "ln": "log", "Abs": "abs", "ceiling": "ceil"}
_NAME = r"[A-Za-zα-ωΑ-Ω][A-Za-z0-9_]*"
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_TOKEN = re.compile(rf"{_NUMBER}|{_NAME}|\*\*|[<>=]=|!=(?!=)|\S")
_UNARY = (
    "sqrt exp log sin cos tan asin acos atan sinh cosh tanh abs sign floor ceil re im conjugate "
    "factorial gamma fibonacci harmonic totient isprime det rank trace transpose"
)
_ARITIES: dict[str, Sequence[int]] = {
    **dict.fromkeys(_UNARY.split(), (1,)),
    **dict.fromkeys(("binomial", "mod"), (2,)),
    **dict.fromkeys(("gcd", "lcm", "min", "max"), range(2, 21)),
    **{"sum": (4,), "product": (4,), "diff": (2, 3), "integrate": (2, 4), "matrix": (5,)},
}
# How many names follow the first operand.
_INDICES = {"sum": 1, "product": 1, "diff": 1, "integrate": 1, "matrix": 2}


class GrammarError(Exception):
    """The text is outside the grammar. The message tells the model what to write instead."""


def is_name(text: str) -> bool:
    return bool(re.fullmatch(_NAME, text)) and text != "oo" and text not in _SPELLINGS


def parse_expression(text: str) -> Node:
    parser = _Parser(text)
    tree = parser.expression()
    if parser.take(*_RELATIONS):
        raise GrammarError("an equation or inequality needs the operation identity or search")
    parser.expect("")
    return tree


def parse_claim(text: str) -> Node:
    """`["claim", [relation, left, right], ...]`, all of which are to hold."""
    parser = _Parser(text)
    left, links = parser.expression(), []
    while relation := parser.take(*_RELATIONS):
        links.append([relation, left, left := parser.expression()])
    parser.expect("")
    if not links:
        raise GrammarError(f"a claim or condition needs one of {' '.join(_RELATIONS)}")
    return ["claim", *links]


def nodes_in(tree: Node) -> list[Node]:
    return [tree, *(node for child in tree[1:] if isinstance(child, list) for node in nodes_in(child))]


def names_in(tree: Node) -> set[str]:
    """The free ones."""
    kind, *operands = tree
    if kind in ("name", "number"):
        return set(operands) if kind == "name" else set()
    names = [names_in(operand) for operand in operands]
    if kind in _INDICES and kind != "diff" and len(operands) > 2:
        count = _INDICES[kind]
        return names[0].difference(*names[1 : count + 1]).union(*names[count + 1 :])
    return set().union(*names)


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise GrammarError(f"a formula may have at most {LONGEST} characters")
        if re.search(r"\S!=(?!=)", text):
            raise GrammarError("'a!=b' is ambiguous; write 'a! = b' or 'a != b'")
        self._tokens = ["", *(_SPELLINGS.get(token, token) for token in reversed(_TOKEN.findall(text)))]
        self._depth = 0

    def take(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in wanted else ""

    def expect(self, token: str) -> None:
        if self._tokens[-1] != token:
            raise self._unexpected()
        self._tokens.pop()

    def expression(self) -> Node:
        terms = [self._term()]
        while sign := self.take("+", "-"):
            terms.append(self._term() if sign == "+" else ["negative", self._term()])
        return ["+", *terms] if len(terms) > 1 else terms[0]

    def _term(self) -> Node:
        factors = [self._factor()]
        while operator := self.take("*", "/"):
            factors.append(self._factor() if operator == "*" else ["reciprocal", self._factor()])
        return ["*", *factors] if len(factors) > 1 else factors[0]

    def _factor(self) -> Node:
        self._depth += 1
        if self._depth > DEEPEST:
            raise GrammarError(f"a formula may nest at most {DEEPEST} deep")
        if sign := self.take("+", "-"):
            tree = self._factor() if sign == "+" else ["negative", self._factor()]
        else:
            tree = self._atom()
            # A second "!" is refused: it could mean the double factorial.
            tree = ["factorial", tree] if self.take("!") else tree
            tree = ["^", tree, self._factor()] if self.take("^") else tree
        self._depth -= 1
        return tree

    def _atom(self) -> Node:
        token = self._tokens[-1]
        if self.take("("):
            tree = self.expression()
            self.expect(")")
            return tree
        if self.take("["):
            return ["list", *self._operands("]")]
        if self.take("oo"):
            return ["oo"]
        if re.fullmatch(_NUMBER, token):
            return ["number", self._tokens.pop()]
        if not is_name(token):
            raise self._unexpected()
        self._tokens.pop()
        return self._call(token) if self.take("(") else ["name", token]

    def _call(self, function: str) -> Node:
        if function not in _ARITIES:
            raise GrammarError(f"there is no function {function[:40]}; for a product, write *")
        operands = self._operands(")")
        indices = operands[1 : 1 + _INDICES.get(function, 0)]
        if len(operands) not in _ARITIES[function] or any(index[0] != "name" for index in indices):
            raise GrammarError(f"{function} has the wrong arguments; see the tool's description")
        return [function, *operands]

    def _operands(self, closer: str) -> list[Node]:
        operands = [self.expression()]
        while self.take(","):
            operands.append(self.expression())
        self.expect(closer)
        return operands

    def _unexpected(self) -> GrammarError:
        token = self._tokens[-1]
        what = f"unexpected {token[:40]!r}" if token else "the formula ends too soon"
        return GrammarError(f"{what}; write plain text, with * for each product and every bracket closed")
