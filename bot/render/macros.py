"""Expands a paper's macros for display, since no renderer knows them."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import lru_cache

_TOKEN = re.compile(r"\\[A-Za-z@]+|\\.|#[1-9]|\s+|.", re.DOTALL)
_ABSENT = r"\NoValue"
_TESTS = (r"\@ifnextchar", r"\@ifstar", r"\IfBooleanTF", r"\IfValueTF", r"\IfNoValueTF")
_GROWTH = 40  # tokens that expansion may add for each one typed, beyond a fixed allowance
_ALLOWANCE = 4000


class Tokens:
    """TeX's tokens, read from the front."""

    def __init__(self, text: str) -> None:
        self.rest: list[str] = _TOKEN.findall(text)[::-1]

    def __bool__(self) -> bool:
        return bool(self.rest)

    def next(self) -> str:
        return self.rest.pop() if self.rest else ""

    def push(self, tokens: list[str]) -> None:
        self.rest += reversed(tokens)

    def take(self, token: str) -> bool:
        """Read `token` if it comes next, with any space before it."""
        depth = 2 if self.rest and self.rest[-1].isspace() else 1
        if found := len(self.rest) >= depth and self.rest[-depth] == token:
            del self.rest[-depth:]
        return found

    def until(self, closer: str) -> list[str]:
        """Read through the next `closer` outside braces, and return what came before it."""
        taken, depth = list[str](), 0
        while (token := self.next()) and (depth > 0 or token != closer):
            depth += (token == "{") - (token == "}")
            taken.append(token)
        return taken

    def argument(self) -> list[str]:
        while self.rest and self.rest[-1].isspace():
            self.rest.pop()
        if self.take("{"):
            return self.until("}")
        return [self.next()] if self.rest and self.rest[-1] != "}" else []

    def option(self) -> list[str] | None:
        return self.until("]") if self.take("[") else None


def joined(tokens: list[str]) -> str:
    """Tokens as text, with a space where a command would otherwise run into a letter."""
    return "".join(
        f"{token} " if token[:1] == "\\" and token[-1].isalpha() and after[:1].isalpha() else token
        for token, after in zip(tokens, [*tokens[1:], ""], strict=False)
    )


@dataclass(frozen=True, slots=True)
class _Macro:
    # For each parameter, its kind and a detail: ("m", ""), ("o", default), ("s", ""), ("u", delimiter).
    # ("skip", token) is punctuation that the definition demands.
    parameters: tuple[tuple[str, str], ...]
    body: tuple[str, ...]

    def applied(self, tokens: Tokens) -> list[str]:
        values: list[list[str]] = []
        for kind, detail in self.parameters:
            if kind == "skip":
                tokens.take(detail)
            elif kind == "o":
                given = tokens.option()
                values.append(_TOKEN.findall(detail) if given is None else given)
            elif kind == "s":
                values.append([r"\BooleanTrue" if tokens.take("*") else r"\BooleanFalse"])
            else:
                values.append(tokens.until(detail) if kind == "u" else tokens.argument())
        by_name = {f"#{number}": value for number, value in enumerate(values, 1)}
        return [part for token in self.body for part in by_name.get(token, (token,))]


@lru_cache(maxsize=4096)
def _parse(definition: str) -> _Macro | None:
    # Either way it is the same formula.
    definition = re.sub(r"\\ifmmode\b(.{0,200}?)\\else\b.{0,200}?\\fi\b", r"\\ensuremath{\1}", definition)
    tokens = Tokens(re.sub(r"^\s*(?:\\(?:global|long|protected|outer)\b\s*)*", "", definition))
    command, starred = tokens.next(), tokens.take("*")
    tokens.argument()
    parameters: list[tuple[str, str]] = []
    if command == r"\let":
        tokens.take("=")
        return _Macro((), tuple(tokens.argument()))
    if command == r"\DeclareMathOperator":
        return _Macro((), (r"\operatorname", *"*" * starred, "{", *tokens.argument(), "}"))
    if re.fullmatch(r"\\(?:re)?new(?:class|lang|func)", command):  # of the complexity package
        return _Macro((), (r"\ensuremath", "{", r"\mathsf", "{", *tokens.argument(), "}", "}"))
    if command == r"\DeclarePairedDelimiter":
        body = (r"\left", *tokens.argument(), "{", "#3", "}", r"\right", *tokens.argument())
        return _Macro((("s", ""), ("o", ""), ("m", "")), body)
    if re.fullmatch(r"\\[gex]?def", command):
        while (token := tokens.next()) not in ("", "{"):
            if token[0] == "#":
                parameters.append(("m", ""))
            elif not token.isspace() and parameters[-1:] == [("m", "")]:
                parameters[-1] = ("u", token)
            elif not token.isspace():
                parameters.append(("skip", token))
        return _Macro(tuple(parameters), tuple(tokens.until("}")))
    if command.endswith("DocumentCommand"):
        signature = Tokens("".join(tokens.argument()))
        while kind := "".join(signature.argument()):
            if kind not in ("m", "o", "O", "s"):
                return None
            parameters.append((kind.lower(), "".join(signature.argument()) if kind == "O" else _ABSENT))
    elif command.lower().endswith(("command", "robustcmd")):
        arity = "".join(tokens.option() or "0").strip()
        parameters = [("m", "")] * int(arity) if re.fullmatch("[0-9]", arity) else []
        if parameters and (default := tokens.option()) is not None:
            parameters[0] = ("o", "".join(default))
    else:
        return None
    return _Macro(tuple(parameters), tuple(tokens.argument()))


def _branch(test: str, tokens: Tokens) -> list[str]:
    """The tests by which a macro looks for a star or an optional argument."""
    subject = ["*"] if test == r"\@ifstar" else tokens.argument()
    yes, no = tokens.argument(), tokens.argument()
    if not test.startswith(r"\@"):
        absent = subject in ([_ABSENT], [r"\BooleanFalse"])
        return yes if absent == (test == r"\IfNoValueTF") else no
    wanted = "".join(subject).replace(r"\bgroup", "{")
    if (found := tokens.take(wanted)) and test == r"\@ifnextchar":
        tokens.push([wanted])
    return yes if found else no


def expand(text: str, macros: Mapping[str, str], keep: Container[str] = ()) -> str | None:
    """`text` with the paper's macros replaced, but for those in `keep`. None if it grows without bound."""
    tokens, done = Tokens(text), list[str]()
    budget = _ALLOWANCE + _GROWTH * len(tokens.rest)
    # Macros whose bodies are being read, each with the number of tokens that lie beyond it.
    active: list[tuple[str, int]] = []
    while token := tokens.next():
        while active and active[-1][1] > len(tokens.rest):
            active.pop()
        if token in _TESTS:
            before = len(tokens.rest)
            branch = _branch(token, tokens)
            if (budget := budget - (before - len(tokens.rest))) < 0:
                return None
            tokens.push(branch)
            continue
        definition = token[0] == "\\" and token not in keep and (macros.get(token) or macros.get(token[1:]))
        macro = _parse(definition) if definition else None
        # After `\let\old\phi`, a new `\phi` built on `\old` means the standard one, not itself.
        if not macro or (not macro.parameters and any(name == token for name, _ in active)):
            done.append(token)
            continue
        if (budget := budget - len(active) - len(macro.body) - 1) < 0:
            return None
        before = len(tokens.rest)
        body = macro.applied(tokens)
        if (budget := budget - len(body) - (before - len(tokens.rest))) < 0:
            return None
        active.append((token, len(tokens.rest)))
        tokens.push(body)
    return joined(done)


def defined(bodies: Mapping[str, str]) -> dict[str, str]:
    """Macros of our own, each given by what follows its name in a `\\def`."""
    return {name: rf"\def\{name}{rest}" for name, rest in bodies.items()}
