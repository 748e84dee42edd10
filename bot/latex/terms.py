"""The terms that a paper defines, and where it uses them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bot.latex.layout import Draft, excerpt
from bot.latex.macros import Macro
from bot.latex.tape import Range
from bot.latex.words import words as word_set

_EMPHASIS = ("emph", "textit", "textbf", "textsl", "underline", "dfn", "defn", "term")
_BRACED = r"((?:[^{}]|\{[^{}]{0,40}\}){1,80})\}"
# "$k$-algebra" and "$R$-algebra" are one term. Commands and their environments' names are not words.
_WORD = re.compile(r"\\(?:begin|end|cite|index)[a-z]*\{[^{}]*\}|\\[a-z]+|(\$-|[^\W\d_]{2,})")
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
_LONGEST_TERM = 6


class Definition(NamedTuple):
    start: int
    draft: Draft
    sentence: Range | None  # where only a sentence of prose defines the term


def _singular(word: str) -> str:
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
        emphasis = _emphasis(macros)
        for draft in drafts:
            for phrase, definition in self._defined_in(draft, emphasis):
                words = tuple(self._words(phrase))
                meaningful = [word for word in words if word not in _JUNK_WORDS and len(word) > 2]
                if meaningful and len(words) <= _LONGEST_TERM and not phrase.rstrip().endswith(":"):
                    self._definitions.setdefault(words, []).append(definition)
                    self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))
        for definitions in self._definitions.values():
            definitions.sort(key=lambda definition: definition.start)

    def used_by(self, draft: Draft) -> list[Definition]:
        if not self._longest or draft.kind == "heading" or draft.word == "Bibliography":
            return []
        words, terms, covered = self._words(excerpt(self._code, draft.ranges)), {}, 0
        for index in [index for index, word in enumerate(words) if word in self._longest]:
            for end in range(min(len(words), index + self._longest[words[index]]), max(index, covered), -1):
                if (term := tuple(words[index:end])) in self._definitions:
                    terms[term], covered = self._definitions[term], end
                    break
        end = draft.ranges[-1][1]
        return [
            definitions[max(0, bisect_right(definitions, end, key=lambda definition: definition.start) - 1)]
            for definitions in terms.values()
        ]

    def _words(self, text: str) -> list[str]:
        return list(map(self._singulars.__getitem__, filter(None, _WORD.findall(text.lower()))))

    def _defined_in(self, draft: Draft, emphasis: re.Pattern[str]) -> Iterator[tuple[str, Definition]]:
        if draft.kind == "definition":
            whole = Definition(draft.start, draft, None)
            phrases = [
                match[1] for match in emphasis.finditer(" ".join(excerpt(self._code, draft.ranges).split()))
            ]
            yield from ((phrase, whole) for phrase in phrases or [re.sub(r"\\cite.*", "", draft.title)])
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
        wraps = re.compile(
            rf"\\(?:{'|'.join(sorted(names))})\s*\{{[^#$]{{0,40}}#\d|\\(?:em|it|bf|itshape|bfseries)\s*#\d"
        )
        names |= {
            name
            for name, macro in macros.items()
            if name.isalpha() and macro.parameters and wraps.search(macro.body)
        }
    return re.compile(
        rf"(?:\\(?:{'|'.join(sorted(names))})\s*(?:\[[^]]{{0,80}}\])?\{{|\{{\\(?:em|it|bf|itshape|bfseries)\b){_BRACED}"
    )
