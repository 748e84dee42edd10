"""Digests that change with what a text says, and not with how it is laid out."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence

from bot.hashing import fingerprint
from bot.latex.layout import excerpt
from bot.latex.macros import Macro, Meaning, names_in, reachable
from bot.latex.tape import LiveText, Range

_IDLE_SPACE = re.compile(r" (?:(?![^\W_])|(?<![^\W_] ))")
_LABEL_NAME = re.compile(r"(\\(?:label|[a-zA-Z]*ref)\*?\{)[^{}#]*\}")
_MANY_MACROS = 30


def squeezed(text: str) -> str:
    """Without white space, but for one space between two letters or digits."""
    return _IDLE_SPACE.sub("", " ".join(text.split()))


def _blanked(text: str, ranges: Sequence[Range]) -> str:
    parts: list[str] = []
    copied = 0
    for start, end in ranges:
        if end > copied:
            parts += text[copied:start], " " * (end - max(start, copied))
            copied = end
    return "".join(parts) + text[copied:]


class Digests:
    def __init__(
        self, live: LiveText, keys: Sequence[Range], history: Mapping[str, Sequence[Meaning]]
    ) -> None:
        self.code = _blanked(live.code, keys)
        self._text = self.code if live.text == live.code else _blanked(live.text, keys)
        self._history = history
        self._changes = sorted({meaning.offset for meanings in history.values() for meaning in meanings})
        self._changing = {name for name, meanings in history.items() if meanings[-1].offset > 0}
        self._closures: dict[str, frozenset[str]] = {}
        self._passing: dict[tuple[str, int], frozenset[str]] = {}
        self._keys: dict[Macro, str] = {}
        self._internal: set[str] = set()  # the machinery of a large package: digested, but not worth showing
        self._versions: dict[str, int] = {}
        self._digests: dict[str, str] = {}
        self._typed: dict[str, str] = {}
        self.shown: dict[str, str] = {}  # the definitions of the macros that some text uses

    def of(self, ranges: Sequence[Range]) -> tuple[str, tuple[str, ...]]:
        """The digest of some text, and the macros that it uses."""
        used: set[str] = set()
        for name in sorted(names_in(excerpt(self.code, ranges)) & self._history.keys()):
            used |= self._closures.get(name) or self._closure(name, ranges[0][0])
        macros = "".join(sorted([self._digests[key] for key in used]))
        keys = tuple(sorted(used - self._internal))
        self.shown.update({key: self._typed[key] for key in keys if key not in self.shown})
        return fingerprint(squeezed(excerpt(self._text, ranges)), macros), keys

    def _closure(self, name: str, offset: int) -> frozenset[str]:
        def meaning(name: str) -> Macro | None:
            meanings = self._history.get(name, ())
            index = bisect_right(meanings, offset, key=lambda meaning: meaning.offset)
            return meanings[index - 1].macro if index else None

        epoch = name, bisect_right(self._changes, offset)
        if epoch not in self._passing:
            names = reachable(name, meaning) | {name}
            keys = frozenset(self._key(macro) for macro in map(meaning, sorted(names)) if macro)
            if len(keys) > _MANY_MACROS:
                self._internal |= {
                    self._key(macro)
                    for macro in map(meaning, names)
                    if macro and macro.in_package and macro.is_program
                }
            if self._changing.isdisjoint(names):
                self._closures[name] = keys
            self._passing[epoch] = keys
        return self._passing[epoch]

    def _key(self, macro: Macro) -> str:
        if macro not in self._keys:
            version = self._versions[macro.name] = self._versions.get(macro.name, 0) + 1
            key = ("" if macro.name.startswith("{") else "\\") + macro.name + f" ({version})" * (version > 1)
            self._keys[macro], self._typed[key] = key, macro.typed
            self._digests[key] = fingerprint(_LABEL_NAME.sub(r"\1}", squeezed(macro.typed)))
        return self._keys[macro]
