"""LaTeX's counters. A value or format that we cannot follow gives no number, never a wrong one."""

import re
from collections.abc import Sequence

_PART = re.compile(
    r"""\\@?(?P<style>arabic|[rR]oman|[aA]lph)\s*(?:\{\s*|\\c@)(?P<counter>[\w@*-]+)\s*\}?
    |\\the(?P<other>[a-zA-Z@]+)\s*|\\the<(?P<named>[^>]*)>|(?P<unknown>\\|\$)|[{}]""",
    re.VERBOSE,
)
_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))
_UNKNOWN = "\\unknown"
_BARE_BEFORE_CHAPTERS = ("equation", "figure", "table")  # "1" in a class's own format, else "0.1"
_DEEPEST_FORMAT = 8


def _styled(value: int, style: str) -> str | None:
    if style == "arabic":
        return str(value)
    if not 0 < value < (27 if style.lower() == "alph" else 400):
        return None
    text = chr(ord("a") + value - 1) if style.lower() == "alph" else ""
    for numeral, worth in _ROMAN if not text else ():
        count, value = divmod(value, worth)
        text += numeral * count
    return text.upper() if style[0].isupper() else text


class Counters:
    def __init__(self) -> None:
        self.values: dict[str, int | None] = {"secnumdepth": 3}
        self.formats = {"part": "\\Roman{part}"}
        self.has_chapters = self.in_appendix = False
        self.numbers_chapters = True
        self._lost = False
        self._unknown_in_appendix: Sequence[str] = ()
        self._shared: dict[str, str] = {}
        self._resets: dict[str, set[str]] = {}
        self._earlier_formats: dict[str, list[str]] = {}
        self._declared: dict[str, Sequence[str]] = {}
        for inner, outer in (
            ("subsection", "section"),
            ("subsubsection", "subsection"),
            ("paragraph", "subsubsection"),
            ("subparagraph", "paragraph"),
        ):
            self.apply("within", (inner, outer))

    def value(self, name: str) -> int | None:
        return self.values.get(self._own(name), None if self._lost else 0)

    def step(self, name: str, doubtful: bool = False) -> str | None:
        value = self.value(name)
        self.values[self._own(name)] = None if doubtful or value is None else value + 1
        todo, seen = [self._own(name)], {self._own(name)}
        while todo:
            for inner in {self._own(inner) for inner in self._resets.get(todo.pop(), ())} - seen:
                self.values[inner] = None if doubtful else 0
                seen.add(inner)
                todo.append(inner)
        return self.printed(name)

    def lose_track(self) -> None:
        """Text that we cannot see may have stepped any counter."""
        self.values, self._lost = {"secnumdepth": self.value("secnumdepth")}, True

    def printed(self, name: str, depth: int = 0) -> str | None:
        template = self.formats.get(name)
        if template is None:
            return None if (value := self.value(name)) is None else str(value)
        if depth > _DEEPEST_FORMAT or len(template) > 100 or template.count("\\the") > 2:
            return None
        text, copied = "", 0
        for match in _PART.finditer(template):
            part: str | None = ""
            if match["style"]:
                value = self.value(match["counter"])
                part = None if value is None else _styled(value, match["style"])
            elif match["named"] == "chapter" and name in _BARE_BEFORE_CHAPTERS and self.value("chapter") == 0:
                part = None
            elif other := match["other"] or match["named"]:
                known = other in self.formats or other in self.values or other in ("section", "chapter")
                part = self.printed(other, depth + 1) if known or match["named"] else None
            if part is None or match["unknown"]:
                return None
            text, copied = text + template[copied : match.start()] + part, match.end()
        return (text + template[copied:]).strip() or None

    def apply(self, operation: str, values: Sequence[str], doubtful: bool = False) -> None:
        name, other = (*values, "", "")[:2]
        match operation:
            case "new":
                self.values.setdefault(name, 0)
            case "theorem":
                self._declared[name] = values
                if other != name:
                    self._shared.pop(name, None)
                self.apply("alias" if other else "new", values)
                if values[2]:
                    self.apply("within", (name, values[2]))
            case "also" if self._declared.get(name) != values:
                self.formats[name] = _UNKNOWN
            case "alias" | "share" if self._own(other) != name and other != name:
                self._shared[name] = self._own(other)
                if operation == "alias":
                    self.formats[name] = f"\\the<{other}>"
            case "copy":
                self.formats[name] = self.formats.get(other, f"\\arabic{{{other}}}")
            case "within" | "reset":
                self._resets.setdefault(self._own(other), set()).add(name)
                if operation == "within" or doubtful:
                    self.formats[name] = _UNKNOWN if doubtful else f"\\the<{other}>.\\arabic{{{name}}}"
            case "without" | "free":
                self._resets.get(self._own(other), set()).discard(name)
                if operation == "without" or doubtful:
                    self.formats[name] = _UNKNOWN if doubtful else f"\\arabic{{{name}}}"
            case "format":
                self._earlier_formats.setdefault(name, []).append(
                    self.formats.get(name, f"\\arabic{{{name}}}")
                )
                self.formats[name] = _UNKNOWN if doubtful else other
            case "restore" if self._earlier_formats.get(name):
                self.formats[name] = self._earlier_formats[name].pop()
            case "set" | "add":
                amount, start = self._amount(other), self.value(name) if operation == "add" else 0
                self.values[self._own(name)] = (
                    None if doubtful or amount is None or start is None else start + amount
                )
            case "step":
                self.step(name, doubtful)
            case "chapters":
                self.has_chapters = True
            case "numbered" | "unnumbered":
                self.numbers_chapters = operation == "numbered"
            case "appendix":
                top, below = ("chapter", "section") if self.has_chapters else ("section", "subsection")
                self.values[top] = self.values[below] = None if doubtful else 0
                self.formats[top], self.in_appendix = f"\\Alph{{{top}}}", True
                self.formats.update(dict.fromkeys(self._unknown_in_appendix, _UNKNOWN))
            case "until appendix":
                self._unknown_in_appendix = values

    def _own(self, name: str) -> str:
        return self._shared.get(name, name)

    def _amount(self, text: str) -> int | None:
        if match := re.fullmatch(r"\\(?:value|arabic) ?\{([^{}]+)\}", text):
            return self.value(match[1])
        return int(text) if re.fullmatch(r"[-+]?[0-9]{1,9}", text) else None
