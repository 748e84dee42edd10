"""An exact edit to a file's bytes, with the author's comments, line ends and encoding kept."""

import codecs
import re
from dataclasses import dataclass

from rapidfuzz.distance import Postfix, Prefix

from bot.finding import Finding
from bot.source.tree import Tree

MOST_SUGGESTED_LINES = 8
_MOST_SUGGESTED_CHARACTERS = 1_000
_ESCAPE_OR_COMMENT = re.compile(r"\\[^\r\n]|(%[^\r\n]*)")
_LINE_END = re.compile(r"\r\n|\r|\n")
_DELIMITER = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}|\\(?:left|right)(?![a-zA-Z])|\\.|[{}$]", re.DOTALL)
_PAIRS = {"{": "}", r"\(": r"\)", r"\[": r"\]", r"\left": r"\right"}
# Bytes that are not UTF-8 are held as surrogates, and were shown to the models as Latin-1.
_AS_SHOWN = {0xDC00 + byte: byte for byte in range(128, 256)}


class MisfitError(Exception):
    """The edit cannot be made safely. The message says why, to the model that proposed it."""


@dataclass(frozen=True)
class Suggestion:
    """`text` stands for these whole lines. It has the file's line ends inside it, and none at its end."""

    line: int
    end_line: int
    text: str


def suggestion(finding: Finding, tree: Tree) -> Suggestion | None:
    if finding.opinion != "confirmed" or not 0 < len(finding.replacement) <= _MOST_SUGGESTED_CHARACTERS:
        return None
    old = tree.read(finding.file) or b""
    try:
        new = spliced(old, finding.line, finding.end_line, finding.quote, finding.replacement)
    except MisfitError:
        return None
    before, after = (data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True) for data in (old, new))
    first, kept = finding.line - 1, len(before) - min(finding.end_line, len(before))
    # Lines that the edit leaves alone are left out, as they may lie outside the diff.
    while first + kept + 1 < min(len(before), len(after)) and before[first] == after[first]:
        first += 1
    while first + kept + 1 < min(len(before), len(after)) and before[-kept - 1] == after[-kept - 1]:
        kept += 1
    lines = after[first : len(after) - kept]
    text = b"".join(lines).removesuffix(b"\n").removesuffix(b"\r")
    # GitHub writes a suggestion as UTF-8, and counts lines by their newlines alone.
    if not (text.isascii() or _is_utf8(old)) or re.search(rb"\r(?!\n)", old):
        return None
    if max(len(lines), len(before) - kept - first) > MOST_SUGGESTED_LINES:
        return None
    return Suggestion(first + 1, len(before) - kept, text.decode())


def spliced(data: bytes, line: int, end_line: int, old: str, new: str) -> bytes:
    """`data` with `new` for the one `old` in these lines. Only wrapping and comments may differ."""
    _refuse_unsound(old, new)
    rows = data.splitlines(keepends=True)
    source = b"".join(rows[line - 1 : end_line]).decode(errors="surrogateescape")
    live = _ESCAPE_OR_COMMENT.sub(lambda m: " " * len(m[0]) if m[1] else m[0], source).translate(_AS_SHOWN)
    was, now = old.split(), list(re.finditer(r"\S+", new))
    # The "n" of "\in" is no "n", and "x < 1" is not in "x < 10".
    opening = r"(?<![^\W_])(?<!(?<!\\)\\)" if was[0][0].isalnum() else ""
    closing = r"(?![^\W_])" if was[-1][-1].isalnum() else ""
    pattern = opening + r"\s+".join(map(re.escape, was)) + closing
    found = [match.span(1) for match in re.finditer(f"(?=({pattern}))", live)]
    if len(found) != 1:
        raise MisfitError(f"the old text occurs {len(found)} times there, and must occur once")
    words = list(re.compile(r"\S+").finditer(live, *found[0]))
    # Words that stay are not rewritten, so that they keep their wrapping. One always is, as a foothold.
    spelt, spare = [word[0] for word in now], min(len(was), len(now)) - 1
    head = min(Prefix.similarity(was, spelt), spare)
    tail = min(Postfix.similarity(was, spelt), spare - head)
    start, end = words[head].start(), words[-1 - tail].end()
    ending = match[0] if (match := _LINE_END.search(source + data[:4096].decode("latin-1"))) else "\n"
    comments = [m[1] + ending for m in _ESCAPE_OR_COMMENT.finditer(source, start, end) if m[1]]
    written = _LINE_END.sub(ending, new[now[head].start() : now[-1 - tail].end()])
    # A command's name must not run into a letter beside it.
    written = " " * _run_together(live[:start], written) + written + " " * _run_together(written, live[end:])
    try:
        middle = written.encode("utf-8" if _is_utf8(data) else "latin-1")
    except UnicodeEncodeError as error:
        raise MisfitError("the file's encoding lacks a character of the new text; use a command") from error
    before, after = (
        part.encode(errors="surrogateescape") for part in (source[:start] + "".join(comments), source[end:])
    )
    return b"".join([*rows[: line - 1], before, middle, after, *rows[end_line:]])


def _run_together(left: str, right: str) -> bool:
    return bool(re.search(r"\\[a-zA-Z]+\Z", left[-100:]) and re.match("[a-zA-Z]", right))


def _refuse_unsound(old: str, new: str) -> None:
    if not old.strip() or not new.strip():
        raise MisfitError("the old and the new text must not be empty")
    if old.split() == new.split():
        raise MisfitError("the new text is the same as the old")
    if any(match[1] for match in _ESCAPE_OR_COMMENT.finditer(new)) or re.search(r"[\0-\b\v\f\x0e-\x1f]", new):
        raise MisfitError("the new text holds a comment or a control character")
    if _unmatched(old) != _unmatched(new):
        raise MisfitError("it would unbalance braces, dollar signs or environments")


def _unmatched(text: str) -> list[str]:
    """The delimiters that the text around it must pair with."""
    left: list[str] = []
    for token in ("".join(match[0].split()) for match in _DELIMITER.finditer(text)):
        opener = left[-1] if left else ""
        closer = "$" if opener == "$" else _PAIRS.get(opener)
        if token == (opener.replace("begin", "end", 1) if opener.startswith(r"\begin") else closer):
            left.pop()
        elif token in ("$", *_PAIRS, *_PAIRS.values()) or token.startswith((r"\begin", r"\end")):
            left.append(token)
    return left


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
