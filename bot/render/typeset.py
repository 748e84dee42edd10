"""A paper's LaTeX as HTML. Every tag is ours and every character of the source is escaped."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from inspect import cleandoc
from textwrap import dedent

from pylatexenc.latex2text import LatexNodes2Text

from bot.latex.cursor import Cursor
from bot.latex.paper import Label
from bot.render import vocabulary as known
from bot.render.highlight import MARKS, Highlights
from bot.render.mathml import by_name, mathml

_TOKEN = re.compile(
    r"(?P<accent>\\(?:['`^\"~=.]|[cuvHkr](?![a-zA-Z]))\s?(?:\{\\?[a-zA-Z]\}|\\[ij]\b|[a-zA-Z]))"
    r"|\\(?P<command>[a-zA-Z@]+)\*?"
    r"|(?P<gap>\n[ \t]*\n\s*)"
    rf"|(?P<words>[^\\{{}}$&~`'\n{MARKS}-]+)|---?|``|''|\$\$|\\.|.",
    re.DOTALL,
)
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_IN_FORMULA = re.compile(r"\\.|\$\$?|[{}]", re.DOTALL)
_VERB = re.compile(r"([^\w\s{])(.{0,500}?)\1")
_DEFINED = re.compile(r"\{?\\[a-zA-Z@]+\}?(?:#\d|\[[^]]{0,80}\]|[\s=])*")
_LENGTH = re.compile(r"=?-?[\d.]+(?:pt|em|ex|[cm]m|in)?")
_DEEPEST = 60
_LONG = 45  # elements in a formula
GAP = '<span class="gap"></span>'


@dataclass(frozen=True, slots=True)
class Setting:
    labels: Mapping[str, Label]
    anchors: Mapping[str, str]  # by block
    typed: Callable[[str], str]  # from a formula with its macros expanded to what the author wrote


@dataclass(slots=True)
class _Open:
    kind: str  # "{", "switch", "entry", or an environment's name
    closer: str = ""
    pattern: str = ""  # of a list's markers
    items: int = 0


@lru_cache(maxsize=4096)
def _symbol(source: str) -> str:
    return str(_TO_TEXT(source + "{}" * 3)).strip()


_TO_TEXT = LatexNodes2Text().latex_to_text


def formula(tex: str, setting: Setting, display: bool) -> str:
    """Typeset if that can be done, and otherwise shown as source."""
    if shown := mathml(tex, setting.labels, display):
        # A browser never breaks a formula, so a long one has to scroll.
        style = "display" if display else "long" if shown.count("</m") > _LONG else ""
        return f'<span class="{style}">{shown}</span>' if style else shown
    source = cleandoc(re.sub(r"\n\s*\n", "\n", setting.typed(tex).rstrip()))
    return f'<code class="untypeset{" display" * display}">{escape(source)}</code>'


def unbroken(html: str) -> str:
    """A browser would break the line between a formula and its comma."""
    return re.sub(r"<math>(?:[^<]|<(?!/math>))*+</math>[.,;:)]", r'<span class="whole">\g<0></span>', html)


class Typesetter:
    """One pass over one block. It keeps its own stack, so what it writes is well nested whatever it reads."""

    def __init__(self, text: str, setting: Setting, ids: Sequence[str] = ()) -> None:
        self.cursor, self.setting = Cursor(text), setting
        self.highlights = Highlights(ids)
        self.out: list[str] = []
        self.stack: list[_Open] = []

    def html(self) -> str:
        cursor = self.cursor
        while token := _TOKEN.match(cursor.code, cursor.position):
            cursor.position = token.end()
            if token["command"]:
                self._command(token["command"])
            elif token["gap"]:
                self.out.append(GAP)
            elif token["words"] or token["accent"]:
                self._write(token["words"] or _symbol(token[0]))
            else:
                self._punctuation(token[0])
        self._close_to(0)
        html = re.sub(rf"(?:\s*{GAP})+\s*", GAP, "".join(self.out)).strip()
        return unbroken(self.highlights.merged(html.removeprefix(GAP).removesuffix(GAP)))

    def _write(self, text: str) -> None:
        # Some serif fonts draw the no-break space too wide.
        self._emit(escape(self.highlights.passing(text)).replace("\xa0", '<span class="whole"> </span>'))

    def _emit(self, html: str) -> None:
        self.out.append(self.highlights.around(html))

    def _open(self, kind: str, opener: str = "", closer: str = "") -> None:
        shallow = len(self.stack) < _DEEPEST
        self.out.append(opener * shallow)
        self.stack.append(_Open(kind, closer * shallow))

    def _close_to(self, depth: int) -> None:
        self.out += [frame.closer for frame in reversed(self.stack[depth:])]
        del self.stack[depth:]

    def _innermost(self, matches: Callable[[str], object]) -> int | None:
        depths = range(len(self.stack))[: -_DEEPEST - 1 : -1]
        return next((depth for depth in depths if matches(self.stack[depth].kind)), None)

    def _punctuation(self, token: str) -> None:
        if token == "{":
            self._open("{")
        elif token == "}":
            if (depth := self._innermost("{".__eq__)) is not None:
                self._close_to(depth)
        elif token in _CLOSERS:
            self._formula(self._up_to(_CLOSERS[token]), display=token in ("$$", r"\["))
        elif token in ("&", "\\\\"):
            if token != "&":
                self.cursor.symbol()
                self.cursor.option()
            if (depth := self._innermost(known.TABLE.fullmatch)) is None:
                self.out.append(" " if token == "&" else "<br>")
            else:
                self._close_to(depth + 1)
                self.out.append("</td><td>" if token == "&" else "</td></tr><tr><td>")
        elif token not in (r"\-", r"\/", r"\@"):
            self._write(known.SYMBOLS.get(token, token))

    def _up_to(self, closer: str) -> str:
        """A formula's source. Dollars inside braces belong to text within it."""
        code, start, depth = self.cursor.code, self.cursor.position, 0
        for found in _IN_FORMULA.finditer(code, start):
            depth += (found[0] == "{") - (found[0] == "}")
            if depth <= 0 and found[0].startswith(closer):
                self.cursor.position = found.start() + len(closer)
                return code[start : found.start()]
        self.cursor.position = len(code)
        return code[start:]

    def _formula(self, tex: str, display: bool) -> None:
        if (tex := self.highlights.passing(tex)).strip():
            self._emit(formula(tex, self.setting, display))

    def _command(self, name: str) -> None:
        cursor = self.cursor
        if name == "begin":
            self._begin(cursor.word())
        elif name == "end":
            if (depth := self._innermost(cursor.word().__eq__)) is not None:
                self._close_to(depth)
        elif name in ("item", "bibitem"):
            self._item(name)
        elif name in known.STYLES:
            cursor.option()
            if cursor.symbol("{"):
                self._open("{", f'<span class="{known.STYLES[name]}">', "</span>")
        elif name in known.SWITCHES:
            self._open("switch", f'<span class="{known.SWITCHES[name]}">', "</span>")
        elif name in known.SILENT or "index" in name:
            for _ in range(known.SILENT.get(name, 1)):
                cursor.option()
                self.highlights.passing(cursor.word())
        elif name in ("hyperref", "subfloat", "subfigure"):
            cursor.option()
        elif name in ("kern", "hskip", "vskip", "looseness"):
            cursor.take(_LENGTH)
        elif name in known.REFERENCES:
            keys = self.highlights.passing(cursor.word()).split(",")
            self._emit(", ".join(self._reference(name, key.strip()) for key in keys))
        elif known.CITATION.fullmatch(name):
            notes = [cursor.optional_word(), cursor.optional_word()]
            cited = ", ".join(filter(None, (*cursor.word().split(","), *notes)))
            self._write(f"[{_symbol(cited) if len(cited) < 200 and re.search(r'[~{]', cited) else cited}]")
        elif known.DEFINITION.fullmatch(name):
            cursor.take(_DEFINED)
            cursor.argument()
        else:
            self._other(name)

    def _other(self, name: str) -> None:
        cursor = self.cursor
        if name == "ensuremath":
            self._formula(argument.text if (argument := cursor.argument()) else "", display=False)
        elif re.fullmatch("math(?:sf|cal|bf|bb|rm|it|frak)", name):
            self._formula(f"\\{name}{{{cursor.word()}}}", display=False)
        elif name in ("par", "newline"):
            self.out.append(GAP if name == "par" else "<br>")
        elif name in ("verb", "lstinline", "url", "path", "includegraphics"):
            cursor.option()
            text = found[2] if (found := cursor.take(_VERB)) else cursor.word()
            text = self.highlights.passing(f"figure: {text}" if name == "includegraphics" else text)
            self._emit(f"<code>{escape(text)}</code>")
        elif symbol := known.SYMBOLS.get(f"\\{name}") or _symbol(f"\\{name}"):
            if len(symbol) == 1 and symbol.isalpha():  # the space in `Erd\o s` only ends the command
                cursor.position += cursor.code.startswith(" ", cursor.position)
            self._write(symbol)
        else:
            self._emit(by_name(name, "span"))

    def _reference(self, command: str, key: str) -> str:
        if not (label := self.setting.labels.get(key)):
            return f'<span class="unresolved">{escape(key)}</span>'
        shown = label.number or key
        if command == "eqref" or (command != "ref" and label.word == "equation"):
            shown = f"({shown})"
        elif command not in ("ref", "labelcref"):
            shown = f"{label.word} {shown}"
        return f'<a href="#{self.setting.anchors.get(label.block, "")}">{escape(shown)}</a>'

    def _begin(self, name: str) -> None:
        cursor = self.cursor
        if any(kind.fullmatch(name) for kind in (known.DISPLAY, known.LISTING, known.DRAWING)):
            if not (inside := cursor.until(end := f"\\end{{{name}}}")):
                return
            if known.DISPLAY.fullmatch(name):
                self._formula(f"\\begin{{{name}}}{inside.text}{end}", display=True)
                return
            source = escape(dedent(self.highlights.passing(inside.text)).strip("\n"))
            listing = f"<pre>{source}</pre>"
            drawing = f'<details class="drawing"><summary>{name} (source)</summary>{listing}</details>'
            self._emit(drawing if known.DRAWING.fullmatch(name) else listing)
            return
        style, arguments = known.BOXES.get(name, ("", 0))
        if known.TABLE.fullmatch(name):
            arguments = 1 + (name[-1] in "x*")
            self._open(name, '<div class="table"><table><tr><td>', "</td></tr></table></div>")
        elif known.LIST.fullmatch(name):
            arguments = int(name == "thebibliography")
            self._open(name, '<div class="list" role="list">', "</div>")
            self.stack[-1].pattern = (cursor.optional_word() or "1.") if "enum" in name else ""
        else:
            self._open(name, *((f'<div class="{style}">', "</div>") if style else ()))
        if name in known.BOXES or self.stack[-1].closer:
            cursor.option()
        for _ in range(arguments):
            cursor.group()

    def _item(self, command: str) -> None:
        depth = self._innermost(known.LIST.fullmatch)
        if depth is None:  # the list began in an earlier block
            depth = len(self.stack)
            self._open("itemize", '<div class="list" role="list">', "</div>")
        self._close_to(depth + 1)
        self._open("entry", '<div role="listitem">', "</div>")
        given = self.cursor.option()
        if command == "bibitem":
            self._write(f"[{self.cursor.word()}] ")
        elif given and len(self.stack) < _DEEPEST:
            text = self.highlights.passing(given.text).replace("\\item", "")
            self._emit(f'<span class="term">{Typesetter(text, self.setting).html()}</span> ')
        else:
            within = self.stack[depth]
            within.items += 1
            self.out.append(
                f'<span class="marker">{escape(known.marker(within.pattern, within.items))}</span>'
            )
