"""The terms that a paper defines, and where it uses them."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bot.latex.layout import Draft, excerpt
from bot.latex.macros import Macro
from bot.latex.tape import Range
from bot.latex.words import words as word_set

_EMPHASIS = ("emph", "textit", "textbf", "textsl", "underline", "dfn", "defn", "term", "intro")
_FONTS = "em|it|bf|sl|sf|itshape|bfseries|slshape|sffamily"
_BRACED = r"((?:[^{}]|\{[^{}]{0,40}\}){1,80})\}"
# "$k$-algebra" and "$R$-algebra" are one term. Commands and their environments' names are not words.
_WORD = re.compile(r"\\(?:begin|end|cite|index)[a-z]*\{[^{}]*\}|\\[a-z]+|(\$-|[^\W\d_]{2,})")
_ACCENT = re.compile(r"\{\\['`^\"~]\{?([a-z])\}?\}|\\['`^\"~](?:\{([a-z])\}|([a-z]))")
_PLAINLY_NAMED = re.compile(
    r"``([^`']{1,60})''|\b(?:called|said to be) (?:an? |the )?"
    r"([^\W\d_][\w -]{1,40}?)(?= if\b| when| of\b|[.,;])"
)
_TRIMMINGS = re.compile(r"\([^()$]*\)| (?:of|on|over|for|in) (?:\$[^$]*\$|\\\(.*\\\))\s*$")
_OPERATOR = r"\\(?:operatorname\*?|mathop|mathrm|mathsf)\s*\{"
_SYMBOL = re.compile(rf"{_OPERATOR}([a-zA-Z]{{2,}})\}}|(\\[a-zA-Z]+)")
_NEW_SYMBOL = re.compile(
    r"(?:\$|\\[\[(]|\\begin\{[a-z*]+\}|\\\\)([^$=]{1,60}?)(?::=|\\(?:coloneqq?|defeq|triangleq)\b)"
    r"|(?:denoted?(?: it)?(?: by)?|write|written) (?:\$|\\\()([^$]{1,60})"
)
_SENTENCE_END = re.compile(r"(?<![A-Z])[.!?]\s+(?=[A-Z])")
_DEFINING = re.compile(
    r"\b(?:call(?:ed|s)?|says?|said|defined?|termed|known\s+as|refer(?:red)?\s+to|we\s+mean|heißt|heißen|nennen|appel\w+|dite?s?)\b",
    re.IGNORECASE,
)
_DEFINED_AFTER = re.compile(
    r"[^.;]{0,60}?\b(?:defined|denoted?|we mean)\b|(?:[^.,;]{0,30} )?(?:if|iff|when)\b"
)
_STRESSED = re.compile(r"\b(?:every|all|any|some|each|only|even|like) $")
_ARTICLE = re.compile(r"\b(?:[Aa]n?|[Tt]he) $")
_IS_A = re.compile(r"[^.,;]{0,60}?\b(?:is\s+(?:an?|the)|consists\s+of)\b")
_JUNK = word_set(
    """not no all any every each some only if iff and or but the a an is are be it its this that these
    those we do does can cannot must may same one two both also very exactly always never there such
    then than of in on for to by with as at from et al ie eg cf resp note proof case step remark
    example definition theorem lemma claim priori posteriori fortiori versa vice unique exist exists
    without more most other first second new nicht alle ein eine der die das und oder"""
)
_IRREGULAR = {"bases": "basis", "tori": "torus", "spectra": "spectrum", "automata": "automaton"}
_LONGEST_TERM = 6


class Definition(NamedTuple):
    start: int
    draft: Draft
    sentence: Range | None  # where only a sentence of prose defines the term


def _singular(word: str) -> str:
    word = unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode() if word[0] < "ɐ" else word
    word = _IRREGULAR.get(word, word)
    if word.endswith("hedra"):
        return word[:-1] + "on"
    if word.endswith("ness") and len(word) > 7:
        return word[:-4]
    if word.endswith("ices"):
        return word[:-4] + "x"
    if word.endswith(("ex", "ix", "ice")):
        return word[: -3 if word[-1] == "e" else -2] + "x"
    if word.endswith("exes"):
        return word[:-4] + "x"
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes")):
        return word[:-2]
    if word.endswith("ves") and word[:-3] in ("shea", "preshea", "lea", "hal"):
        return word[:-3] + "f"
    return word[:-1] if word.endswith("s") and not word.endswith("ss") and len(word) > 3 else word


_JUNK_WORDS = frozenset(map(_singular, _JUNK))


class _Singulars(dict[str, str]):
    def __missing__(self, word: str) -> str:
        return self.setdefault(word, _singular(word))


class Terms:
    def __init__(self, drafts: Sequence[Draft], code: str, macros: Mapping[str, Macro]) -> None:
        self._code = code
        self._singulars = _Singulars()
        self._definitions: dict[tuple[str, ...], list[Definition]] = {}
        self._longest: dict[str, int] = {}  # by a term's first word
        self._symbols: dict[str, list[Definition]] = {}
        emphasis = _emphasis(macros)
        for draft in drafts:
            for phrase, definition in self._defined_in(draft, emphasis):
                for words in self._forms(phrase):
                    self._definitions.setdefault(words, []).append(definition)
                    self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))
            if draft.kind == "definition":
                for symbol in _new_symbols(" ".join(excerpt(code, draft.ranges).split()), macros):
                    self._symbols.setdefault(symbol, []).append(Definition(draft.start, draft, None))
        for definitions in self._definitions.values():
            definitions.sort(key=lambda definition: definition.start)

    def used_by(self, draft: Draft) -> list[Definition]:
        if not (self._longest or self._symbols) or draft.kind == "heading" or draft.word == "Bibliography":
            return []
        text = excerpt(self._code, draft.ranges)
        words, terms, covered = self._words(text), {}, 0
        for index in [index for index, word in enumerate(words) if word in self._longest]:
            for end in range(min(len(words), index + self._longest[words[index]]), max(index, covered), -1):
                if (term := tuple(words[index:end])) in self._definitions:
                    terms[term], covered = self._definitions[term], end
                    break
        for name, command in dict.fromkeys(_SYMBOL.findall(text)) if self._symbols else ():
            if found := self._symbols.get(name or command):
                terms["", name or command] = found
        end = draft.ranges[-1][1]
        return [
            definitions[max(0, bisect_right(definitions, end, key=lambda definition: definition.start) - 1)]
            for definitions in terms.values()
        ]

    def _words(self, text: str) -> list[str]:
        words = _WORD.findall(_ACCENT.sub(r"\1\2\3", text.lower()))
        return list(map(self._singulars.__getitem__, filter(None, words)))

    def _forms(self, phrase: str) -> list[tuple[str, ...]]:
        """A term as it is defined, and without trimmings: "(left) rank of $M$" is also "rank"."""
        forms = dict.fromkeys(tuple(self._words(form)) for form in (phrase, _TRIMMINGS.sub("", phrase)))
        return [
            words
            for words in forms
            if len(words) <= _LONGEST_TERM
            and any(word not in _JUNK_WORDS and len(word) > 2 for word in words)
            and not phrase.rstrip().endswith(":")
        ]

    def _defined_in(self, draft: Draft, emphasis: re.Pattern[str]) -> Iterator[tuple[str, Definition]]:
        if draft.kind == "definition":
            whole = Definition(draft.start, draft, None)
            text = " ".join(excerpt(self._code, draft.ranges).split())
            phrases = [phrase for phrase in emphasis.findall(text) if self._forms(phrase)] or [
                re.sub(r"\\cite.*", "", draft.title),
                *map("".join, _PLAINLY_NAMED.findall(text)),
            ]
            yield from ((phrase, whole) for phrase in phrases)
        elif draft.kind == "prose" and draft.word not in ("Abstract", "Bibliography"):
            for start, end in draft.ranges:
                yield from self._defining_sentences(draft, start, end, emphasis)

    def _defining_sentences(
        self, draft: Draft, start: int, end: int, emphasis: re.Pattern[str]
    ) -> Iterator[tuple[str, Definition]]:
        code = self._code
        if not emphasis.search(" ".join(code[start:end].split())):
            return
        for stop in [*(match.start() + 1 for match in _SENTENCE_END.finditer(code, start, end)), end]:
            # Distances are measured in squeezed text, so that rewrapping cannot change them.
            sentence = " ".join(code[start:stop].split())
            for match in emphasis.finditer(sentence):
                if _introduces(
                    sentence[max(0, match.start() - 150) : match.start()], sentence[match.end() :][:80]
                ):
                    yield match[1], Definition(start, draft, (start, stop))
            start = stop


def _new_symbols(text: str, macros: Mapping[str, Macro]) -> Iterator[str]:
    """The operators that a definition introduces, as in $\\rank(G) := 1$. Letters are reused too often."""
    for sides in _NEW_SYMBOL.findall(text):
        if symbol := _SYMBOL.match("".join(sides).lstrip(" &")):
            macro = macros.get((symbol[2] or "")[1:])
            if symbol[1] or (macro and re.search(rf"{_OPERATOR}[a-zA-Z]{{2}}", macro.body)):
                yield symbol[1] or symbol[2]


def _introduces(before: str, after: str) -> bool:
    """Whether the words around an emphasised phrase define it, and do not merely stress it."""
    if _STRESSED.search(before):
        return False
    cued = _DEFINING.search(before) or _DEFINED_AFTER.match(after)
    return bool(cued or (_ARTICLE.search(before) and _IS_A.match(after)))


def _emphasis(macros: Mapping[str, Macro]) -> re.Pattern[str]:
    """Matches an emphasised phrase, also through the paper's own macros such as \\define."""
    names = {name for name in _EMPHASIS if name not in macros or name == "emph"}
    for _ in range(2):
        known = "|".join(sorted(names))
        wraps = re.compile(
            rf"\\(?:{known}|textcolor)\s*\{{[^#$]{{0,40}}#\d|\\(?:{_FONTS})\s*#\d|^\s*\\(?:{known})\s*$"
        )
        names |= {name for name, macro in macros.items() if name.isalpha() and wraps.search(macro.body)}
    return re.compile(
        rf"(?:\\(?:{'|'.join(sorted(names))})\s*(?:\[[^]]{{0,80}}\])?\{{|\{{\\(?:{_FONTS})\b){_BRACED}"
    )
