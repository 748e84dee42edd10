"""Text from a paper or a model as GitHub Markdown in which it can only be read."""

import re
from collections.abc import Mapping

from bot.render.formula import for_github
from bot.render.plain import one_line, visible

# Lengths are bounded so that a run of unclosed openers costs linear time.
PIECE = re.compile(
    r"^[ \t]*```(?P<language>\w*)[ \t]*\n(?P<fence>.{0,4000}?)\n[ \t]*```[ \t]*$"
    r"|``(?P<quoted>[^`$\n]{1,200}?)''"
    r"|\$`(?P<ticked>[^`]{1,2000})`\$"
    r"|`(?P<code>[^`\n]{1,2000})`"
    r"|\$\$(?P<display>.{1,2000}?)\$\$"
    r"|\\\[(?P<bracketed>.{1,2000}?)\\\]"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|gather)\*?)\}.{1,2000}?\\end\{(?P=name)\})"
    r"|\\\((?P<parenthesised>.{1,2000}?)\\\)"
    r"|(?<!\\)\$(?P<math>(?:\\.|[^$\\]){1,2000})\$",
    re.DOTALL | re.MULTILINE,
)
DISPLAYS = ("display", "bracketed", "environment")
# GitHub finds mentions, references, addresses, emoji and formulas after escapes are undone,
# so only a code span stops it.
_LIVE = re.compile(r"[@$\\`]|#\w|gh-\d|://|www\.|\b[0-9a-f]{7,40}\b|/lemmata|:[\w+-]{1,40}:", re.IGNORECASE)
_WORD = re.compile(r"([(\"“]*)(.*[^.,;:)\"”]|)(.*)")
# An underscore inside a word is inert, and escaping it would hide a key from redaction.
_PUNCTUATION = re.compile(r"[*\[\]#|~&>]|^[-+=:]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])")
_ITEM = re.compile(r"(?:[-*]|\d{1,2}[.)]) +(?=\S)")
_BARS = {"|": r"\vert ", r"\|": r"\Vert "}
_JOINER, _HAIR = "\u2060", "\u200a"


def _inert(text: str) -> str:
    """Our markers are looked for in a comment's source, where code hides nothing."""
    text = visible(text.replace("\r\n", "\n")).replace("<!--", f"<{_JOINER}!--")
    # GitHub's parser does not match very long runs of backticks.
    return re.sub("`{8}(?=`)", rf"\g<0>{_JOINER}", text)


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, max(map(len, re.findall("`+", text)), default=0) + 1)


def _span(text: str) -> str:
    text = _inert(one_line(text))
    ticks = _ticks(text, 1)
    return text and (f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`")


def code(text: str) -> str:
    """A code span. A bar would end a table's cell even there, so it becomes the like symbol."""
    return _span(text.replace("|", "∣"))


def fence(text: str, language: str = "latex") -> str:
    """A code block, to be put at the start of a line."""
    text = re.sub(r"(?im)^([^\S\n]*)(?=/lemmata)", rf"\1{_JOINER}", _inert(text).strip("\n"))
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def prose(text: str, macros: Mapping[str, str]) -> str:
    """Paragraphs, simple lists, code and mathematics; all else is literal."""
    return _render(text, macros, flat=False)


def inline(text: str, macros: Mapping[str, str]) -> str:
    """One line, fit for a heading or a table's cell."""
    return _render(one_line(text), macros, flat=True)


def _render(text: str, macros: Mapping[str, str], flat: bool) -> str:
    text = visible(text.replace("\r\n", "\n"))
    parts: list[str] = []
    span = code if flat else _span

    def add(part: str) -> None:
        # Touching spans would merge, and a formula that touches a letter is not rendered.
        if part and parts and re.fullmatch(r"[`$][`$]|\$\w|\w\$", parts[-1][-1] + part[0]):
            parts.append(_HAIR)
        parts.extend([part] if part else [])

    def add_block(block: str) -> None:
        while parts and parts[-1].isspace():
            parts.pop()
        parts.extend(("\n\n", block, "\n\n"))

    def add_words(words: str) -> None:
        for found in re.finditer(r"(\s+)|\S+", words):
            fresh = not parts or parts[-1][-1] == "\n"
            if found[1]:
                add("" if fresh else "\n" * min(found[1].count("\n"), 2) or " ")
            elif fresh and not flat and _ITEM.match(words, found.start()):
                add(found[0])
            elif _LIVE.search(found[0]) and (word := _WORD.fullmatch(found[0])):
                whole = not _LIVE.search(word[2])
                for part in (span(found[0]),) if whole else (word[1], span(word[2]), word[3]):
                    add(part)
            else:
                escaped = _PUNCTUATION.sub(r"\\\g<0>", found[0]).replace("<", "&lt;")
                add(re.sub(r"^(\d+)([.)])$", r"\1\\\2", escaped) if fresh else escaped)

    position = 0
    for piece in PIECE.finditer(text):
        add_words(text[position : piece.start()])
        position, kind = piece.end(), piece.lastgroup or ""
        content, display = piece[kind], kind in DISPLAYS or piece["language"] == "math"
        if kind == "quoted":
            add_words(f"“{content}”")
        elif kind == "code":
            add(span(content))
        elif kind == "fence" and not display:
            add_block(fence(content))
        elif not (tex := for_github(content, macros)) or (flat and "|" in tex and r"\begin" in tex):
            add_block(fence(content)) if display and not flat else add(span(piece[0]))
        elif display and not flat:
            add_block(fence(tex, "math"))
        else:
            tex = re.sub(r"\\.|\|", lambda found: _BARS.get(found[0], found[0]), tex) if flat else tex
            add(f"$`{tex.strip()}`$")
    add_words(text[position:])
    return "".join(parts).strip()


def clip(body: str, limit: int, more_link: str) -> str:
    """At most `limit` bytes of UTF-8, cut between lines or words, with a link to the rest."""
    if len(body.encode()) <= limit:
        return body
    notice = f"\n\n… [Read the rest]({more_link})" if more_link else "\n\n… The rest did not fit."
    room, kept, ticks, folds = limit - len(notice.encode()), list[str](), "", 0
    closing = ""
    for line in body.split("\n"):
        if ticks:
            ticks = "" if re.fullmatch(f"{ticks}`* *", line) else ticks
        elif opener := re.fullmatch(r"(`{3,})([^`]*)", line):
            ticks = opener[1]
            # Half a suggestion would delete text if applied, and half a graph or formula is an error.
            whole = len(kept) if opener[2] in ("suggestion", "mermaid", "math") else None
            before = closing
        else:
            folds += line.startswith("<details") - line.startswith("</details>")
        needed = (f"\n{ticks}" if ticks else "") + "\n\n</details>" * folds
        if len(f"{line}\n{needed}".encode()) > room:
            if not ticks and not closing.startswith("\n`"):
                kept.append(_head(line, room - len(closing)))
            elif whole is not None:
                kept, closing = kept[:whole], before
            break
        room -= len(line.encode()) + 1
        kept.append(line)
        closing = needed
    clipped = "\n".join(kept).rstrip() + closing + notice
    return clipped if len(clipped.encode()) <= limit else ""


def _head(line: str, room: int) -> str:
    """The whole words of a line that fit, never part of a code span, a tag or a link."""
    head = ""
    for word in re.finditer(r"(?:(`+)(?!`).*?(?<!`)\1(?!`)|<[^>]*>|\\.|\[[^]`]*\]|\S)+\s*", line):
        if (room := room - len(word[0].encode())) < 0:
            break
        head = line[: word.end()]
    return head
