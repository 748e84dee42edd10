"""What each block rests on."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bot.hashing import fingerprint
from bot.latex.digests import Digests
from bot.latex.layout import Draft, Layout, excerpt
from bot.latex.numbering import Anchor
from bot.latex.paper import Premise, Via
from bot.latex.tape import Mark, Range
from bot.latex.terms import Terms

_RESULTS = ("statement", "definition")
_KIND = "(lemma|theorem|proposition|corollary|claim|definition)"
_EARLIER = re.compile(rf"the\s+(?:(?:previous|preceding|last|above)\s+{_KIND}|{_KIND}\s+above)\b")


class _Target(NamedTuple):
    """A whole block, or the part of one that is enough to know."""

    draft: Draft
    part: Range | None = None
    name: str = ""


class Premises:
    def __init__(
        self,
        layout: Layout,
        text: str,
        anchors: Mapping[str, Anchor],
        marks: Mapping[Draft, Sequence[Mark]],
        digests: Digests,
        terms: Terms,
    ) -> None:
        self._layout, self._text, self._anchors, self._marks = layout, text, anchors, marks
        self._digests, self._terms = digests, terms
        self._parts: dict[Range, tuple[str, tuple[str, ...]]] = {}
        self._premises: dict[tuple[_Target, Via], Premise] = {}
        self._direct: dict[Draft, dict[_Target, Via]] = {}
        self._nested: dict[Draft, list[Draft]] = {}
        self._by_word: dict[str, list[Draft]] = {}
        for draft in layout.drafts:
            self._by_word.setdefault(draft.word.lower(), []).append(draft)
            if draft.within and draft.kind != "proof":
                self._nested.setdefault(draft.within, []).append(draft)

    def of(self, draft: Draft) -> tuple[tuple[Premise, ...], str]:
        """A block's premises and its basis."""
        targets: dict[_Target, Via] = {_Target(draft.proves): "statement"} if draft.proves else {}
        for source in filter(None, (draft, draft.proves)):
            for target, via in self._rests_on(source).items():
                if target.draft is not draft and _Target(target.draft) not in targets:
                    targets.setdefault(target, via)
        premises = tuple(self._premise(target, via) for target, via in targets.items())
        digests = "".join([premise.digest for premise in premises])
        return premises, fingerprint(draft.digest, draft.kind, digests, *self._pointers(draft))

    def _references(self, draft: Draft) -> list[str]:
        return [mark.name for mark in self._marks.get(draft, ()) if mark.kind == "ref"]

    def _rests_on(self, draft: Draft) -> dict[_Target, Via]:
        if draft not in self._direct:
            cited = [
                self._target(self._anchors[key]) for key in self._references(draft) if key in self._anchors
            ]
            cited += map(_Target, (*self._nested.get(draft, ()), *self._earlier(draft)))
            found: dict[_Target, Via] = dict.fromkeys(filter(None, cited), "reference")
            for _, holder, sentence in self._terms.used_by(draft):
                found.setdefault(_Target(holder, sentence, holder.name if sentence else ""), "term")
            self._direct[draft] = found
        return self._direct[draft]

    def _earlier(self, draft: Draft) -> Iterator[Draft]:
        """The results that a block cites as "the previous lemma"."""
        for words in _EARLIER.findall(excerpt(self._text, draft.ranges).lower()):
            alike = self._by_word.get("".join(words), [])
            index = bisect_left(alike, draft.start, key=lambda other: other.start)
            yield from [other for other in alike[max(0, index - 2) : index] if other is not draft.proves][-1:]

    def _target(self, anchor: Anchor) -> _Target | None:
        draft = self._layout.owner(anchor.start)
        if anchor.kind == "display" and draft.kind not in _RESULTS:
            number = f"({anchor.number})" if anchor.word == "equation" else anchor.number
            name = f"{anchor.word} {number}" if anchor.number else f"{anchor.word} in {draft.name}"
            return _Target(draft, (anchor.start, anchor.end), name)
        if draft.kind == "proof":  # a step of a proof, whose text no other block may rest on
            return _Target(draft.proves) if draft.proves else None
        if anchor.kind == "item" and draft.kind not in _RESULTS:
            return _Target(draft, (anchor.start, anchor.end), f"item in {draft.name}")
        return _Target(draft) if anchor.word else None

    def _pointers(self, draft: Draft) -> list[str]:
        """For each reference in turn, exactly what it points at, without the label's name."""
        pointers = []
        for key in self._references(draft):
            anchor = self._anchors.get(key)
            target = self._target(anchor) if anchor else None
            pointer = self._own(target)[0] if target else ""
            if anchor and anchor.kind in ("display", "item"):
                shown = anchor.kind == "display" or self._layout.owner(anchor.start).kind != "proof"
                pointer += f"{self._part((anchor.start, anchor.end))[0] * shown}:{anchor.part}"
            pointers.append(pointer if anchor else f"?{key}")
        return pointers

    def _own(self, target: _Target) -> tuple[str, tuple[str, ...]]:
        return self._part(target.part) if target.part else (target.draft.digest, target.draft.macros)

    def _part(self, part: Range) -> tuple[str, tuple[str, ...]]:
        if part not in self._parts:
            self._parts[part] = self._digests.of([part])
        return self._parts[part]

    def _premise(self, target: _Target, via: Via) -> Premise:
        if (target, via) not in self._premises:
            draft, part, name = target
            digest, macros = self._own(target)
            if not part and draft.kind in _RESULTS and (pointers := self._pointers(draft)):
                digest = fingerprint(digest, *pointers)
            text = excerpt(self._text, [part] if part else draft.ranges).strip()
            self._premises[target, via] = Premise(draft.id, name or draft.name, via, text, digest, macros)
        return self._premises[target, via]
