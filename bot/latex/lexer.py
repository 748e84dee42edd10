"""One file, less its comments, with its literal text told apart from its commands."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from bot.latex.words import words

LITERAL_ENVIRONMENTS = words(
    """verbatim verbatim* Verbatim Verbatim* BVerbatim LVerbatim SaveVerbatim spverbatim alltt lstlisting
    minted filecontents filecontents* tcblisting luacode luacode* pycode sageblock sagesilent asy
    dot2tex"""
)
_SPECIAL = re.compile(
    r"""%[^\n]*
    |\\(?:[\\%]
      |begin\s*\{(?P<environment>[^{}\s\\%]{1,60})\}(?!\})
      |(?:url|nolinkurl|href|path|doi)\ *\{(?P<address>[^{}\n]{0,2000})\}
      |(?:lstinline|mintinline(?:\[[^]\n]{0,200}\])?\{\w+\})(?:\[[^]\n]{0,200}\])?
         \{(?P<braced>(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,500})\}
      |(?:[vV]erb\*?|lstinline(?:\[[^]\n]{0,200}\])?|mintinline\{\w+\}|url)
         (?P<fence>[^a-zA-Z\s*{}\\\[@%])(?P<fenced>[^\n]{0,500}?)(?P=fence))""",
    re.VERBOSE,
)
_PARAMETER = re.compile(r"[^%#]*#[1-9][^%]*")  # in a macro's body, where nothing is literal yet
_COMMENT = re.compile(r"(?<!\\)%[^\n]*")
_OPTIONS = re.compile(r"[ \t]*(?:\[(?:[^]\[{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,500}\}){0,500}\])?")
# A listing can escape to LaTeX to label a line, as in (*@\label{x}@*).
_ESCAPED_LABEL = re.compile(r"(?<=[@|!$*`])[ \t]{0,4}\\label\{[^{}\n]{1,200}\}")


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    text: str
    code: str  # `text` with literal characters blanked, so that they are never taken for commands
    gaps: tuple[int, ...]  # the offset of each comment line, dropped whole lest it end a paragraph

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) + bisect_right(self.gaps, offset)


@lru_cache(maxsize=256)
def lex(path: str, raw: str, literal: frozenset[str] = LITERAL_ENVIRONMENTS) -> Source:
    text: list[str] = []
    code: list[str] = []
    gaps: list[int] = []
    unclosed: set[str] = set()
    copied = position = length = 0

    def copy(end: int, blank: bool = False) -> None:
        nonlocal copied, length
        piece = raw[copied:end]
        text.append(piece)
        code.append("." * len(piece) if blank else piece)
        copied, length = end, length + len(piece)

    special = _SPECIAL
    if fences := re.escape("".join(sorted(name for name in literal if len(name) == 1))):
        short = rf"|(?<!\\)(?<!Inline)(?P<bar>[{fences}])(?P<short>[^\n]{{0,500}}?)(?P=bar)"
        special = re.compile(_SPECIAL.pattern + short, re.VERBOSE)
    while match := special.search(raw, position):
        start, position = match.span()
        if raw[start] == "%":
            line_start = raw.rfind("\n", 0, start) + 1
            whole = line_start >= copied and not raw[line_start:start].strip(" \t")
            copy(line_start if whole else start)
            if whole:
                gaps.append(length)
            copied = position = position + whole
        elif (name := match["environment"]) in literal and name not in unclosed:
            end = raw.find(f"\\end{{{name}}}", position)
            if end < 0:
                unclosed.add(name)
                continue
            listing = not name.startswith("verbatim")
            options = _OPTIONS.match(raw, position, end) if listing else None
            for comment in _COMMENT.finditer(raw, position, options.end()) if options else ():
                copy(comment.start())
                copied = comment.end()
            copy(max(copied, options.end() if options else position))
            for label in _ESCAPED_LABEL.finditer(raw, copied, end) if listing else ():
                copy(label.start(), blank=True)
                copy(label.end())
            copy(end, blank=True)
            position = end
        elif match.lastgroup in ("address", "braced", "fenced", "short") and not _PARAMETER.fullmatch(
            match[0]
        ):
            copy(match.start(match.lastgroup))
            copy(match.end(match.lastgroup), blank=True)
    copy(len(raw))
    joined = "".join(text)
    return Source(path, joined, joined if text == code else "".join(code), tuple(gaps))
