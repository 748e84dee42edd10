"""One paper's text, and what is said about it, as HTML."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape

from markupsafe import Markup

from bot.latex.cursor import Cursor
from bot.latex.macros import names_in
from bot.latex.paper import Block, Paper
from bot.render.highlight import MARKS, with_marks
from bot.render.macros import defined, expand
from bot.render.markdown import DISPLAYS, PIECE
from bot.render.plain import visible
from bot.render.typeset import GAP, Setting, Typesetter, formula, unbroken
from bot.render.vocabulary import OWN

# Expanding one of these would show TeX's machinery, which is worse than showing its name.
_PROGRAM = re.compile(r"\\(?:if(?!f\b|mmode)|csname|expandafter|futurelet|foreach|setbox|[ex]def|advance)")
_WRAPS = re.compile(r"\\begin\{(?:equation|align|gather|multline|eqnarray|item|enum|array|\w?matrix)|\\\[")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{([^{}]{1,60})\}")
_OPENING = re.compile(rf"[\s{MARKS}]*\\begin\s*\{{[^{{}}]*\}}")
_STANDARD = defined(
    {"texorpdfstring": "#1#2{#1}", "enquote": "#1{“#1”}", "SI": r"#1#2{#1\,#2}", "unit": "#1{#1}"}
)


def is_named(block: Block) -> bool:
    """Whether print would open it with its name, as it does a lemma or a remark."""
    return block.kind != "prose" or bool(block.number or block.title) or block.name == "Abstract"


class Edition:
    def __init__(self, paper: Paper, number: int) -> None:
        self.paper = paper
        self.anchors = {block.id: f"p{number}-{index}" for index, block in enumerate(paper.blocks)}
        programs = _programs(paper.macros)
        macros = {name: visible(typed) for name, typed in paper.macros.items() if name not in programs}
        self._macros = _STANDARD | macros
        self._wrappers = {
            name.strip("{}"): code
            for name, typed in macros.items()
            if name.startswith("{") and (code := _wrapper(typed))
        }

    def block(self, block: Block, quotes: Sequence[tuple[str, str]]) -> Markup:
        """`quotes` holds the id and the quote of each finding to highlight."""
        text = with_marks(visible(block.text), [quote for _, quote in quotes])
        if is_named(block) and (opening := _OPENING.match(text)):
            # The page prints a result's name and title itself.
            cursor = Cursor(text)
            cursor.position = opening.end()
            cursor.option()
            text = "".join(re.findall(f"[{MARKS}]", text[: cursor.position])) + text[cursor.position :]
        return self.tex(text, [escape(id) for id, _ in quotes])

    def tex(self, text: str, ids: Sequence[str] = ()) -> Markup:
        text = visible(text)
        return Markup(Typesetter(self._expanded(text), self._setting(text), ids).html())

    def prose(self, text: str) -> Markup:
        """A model's words, in which only formulas and code are markup."""
        text, parts, position = visible(text).strip(), [], 0
        setting = self._setting(text)
        for piece in PIECE.finditer(text):
            parts.append(_lines(text[position : piece.start()]))
            position, kind = piece.end(), piece.lastgroup or ""
            if kind == "quoted":
                parts.append(f"“{escape(piece[kind])}”")
            elif kind in ("code", "fence"):
                parts.append(f'<code class="{"display" * (kind == "fence")}">{escape(piece[kind])}</code>')
            else:
                parts.append(formula(self._expanded(piece[kind]), setting, kind in DISPLAYS))
        return Markup(unbroken("".join(parts) + _lines(text[position:])))

    def _setting(self, text: str) -> Setting:
        @cache  # few texts have a formula that cannot be typeset
        def originals() -> dict[str, str]:
            pieces = PIECE.finditer(re.sub(f"[{MARKS}`]", "", text))
            return {self._expanded(tex).strip(): tex for tex in (p[p.lastgroup or 0] for p in pieces)}

        return Setting(self.paper.labels, self.anchors, lambda tex: originals().get(tex.strip(), tex))

    def _expanded(self, text: str) -> str:
        def unwrapped(found: re.Match[str]) -> str:
            return self._wrappers[found[2]][found[1] == "end"] if found[2] in self._wrappers else found[0]

        text = _ENVIRONMENT.sub(unwrapped, text)
        return text if (expanded := expand(text, self._macros, OWN)) is None else expanded


def _programs(macros: Mapping[str, str]) -> set[str]:
    """Macros that compute, and those built on their internals."""
    found = {name for name, typed in macros.items() if _PROGRAM.search(typed)}
    internals = {name for name in found if "@" in name}
    return found | {name for name, typed in macros.items() if names_in(typed) & internals}


def _lines(text: str) -> str:
    return re.sub(r"\n\s*\n", GAP, escape(text)).replace("\n", "<br>")


def _wrapper(definition: str) -> tuple[str, str] | None:
    """The two halves of an environment that only renames a formula or a list."""
    cursor = Cursor(definition)
    cursor.argument()
    cursor.group()
    opening, closing = cursor.group(), cursor.group()
    short = len(definition) < 400
    return (
        (opening.text, closing.text)
        if short and opening and closing and _WRAPS.search(opening.text)
        else None
    )
