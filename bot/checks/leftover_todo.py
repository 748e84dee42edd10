"""A note to self that the PDF would print."""

import re
from collections.abc import Iterator

from bot.checks.fault import Fault
from bot.latex.lexer import lex
from bot.latex.paper import Paper

_MARKER = re.compile(
    r"\\(?:todo|TODO|ToDo|Todo|fixme|FIXME|missingfigure)(?![a-zA-Z]|\{\})"
    r"|\\begin\{todo\}|(?<![\w\\:/])(?:TODO|FIXME)\b"
)
_DEFINED_HERE = re.compile(r"(?:command\*?\{?|\\def|\\let)\s*$")


def leftover_todo(paper: Paper) -> Iterator[Fault]:
    for block in paper.blocks:
        if not any(word in block.text.lower() for word in ("todo", "fixme", "missingfigure")):
            continue
        code, reported = lex("", block.text).code, -1
        for marker in _MARKER.finditer(code):
            start = marker.start()
            if start > reported and not _DEFINED_HERE.search(code, max(0, start - 12), start):
                reported = start + 30  # "\todo{TODO: ...}" is one note
                yield Fault(
                    block=block.id,
                    offset=start,
                    about=" ".join(re.findall(r"\w+", code[start : start + 200])[:5]),
                    title="A TODO is left in the text",
                    analysis="It is not in a comment, so readers may see it.",
                    fix="Deal with it, or move it into a comment.",
                )
