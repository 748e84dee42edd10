"""Which block of a new version continues which block of an old one, judged by content."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import cached_property

from rapidfuzz import fuzz

from bot.review.anchor import locate
from bot.review.corpus import Corpus, Passage

# Rewritten blocks are compared only with this many unmatched neighbours on each side.
_REACH = 20


class Lineage:
    def __init__(self, old: Corpus, new: Corpus) -> None:
        self.old, self.new = old, new
        self.after: dict[Passage, Passage] = {}
        self.before: dict[Passage, Passage] = {}
        self._pair(lambda p: (p.paper.root, p.block.basis))
        self._pair(lambda p: p.block.basis)
        self._pair(lambda p: p.block.digest if p.block.kind != "proof" else None)
        self._pair(lambda p: p.block.label and (p.paper.root, p.block.label))
        self._pair_proofs()
        self._pair(lambda p: p.block.digest)
        self._pair_similar()
        self._pair_proofs()

    @cached_property
    def removed(self) -> list[Passage]:
        return [passage for passage in self.old.passages if passage not in self.after]

    @cached_property
    def rewritten(self) -> list[Passage]:
        """New blocks whose own text the old version lacks."""
        return [passage for passage in self.new.passages if passage.block.digest not in self.old.by_digest]

    def heir(self, passage: Passage, quote: str = "") -> Passage | None:
        """Where a finding about an old block belongs now. None only when nothing took its place."""
        successor = self.after.get(passage)
        if successor and (
            successor.block.digest == passage.block.digest or locate(quote, successor.block.text, fuzzy=False)
        ):
            return successor
        if len(quote) >= 12:
            for other in self.rewritten:
                if locate(quote, other.block.text, fuzzy=False) and not self.had(other, quote):
                    return other
        if successor:
            return successor
        old_statement = self.old.beside(passage, passage.block.proves)
        statement = self.after.get(old_statement) if old_statement else None
        start = self._landmark(passage) + 1
        for other in self.new.passages[start : start + 1]:
            new = other not in self.before
            if statement:
                replaces = new and other.block.kind in ("proof", "prose")
            else:
                replaces = new or other.block.digest not in self.old.by_digest
            if replaces:
                return other
        if statement in self.new.proofs:
            return next(
                (p for p in self.new.proofs[statement] if p.block.digest not in self.old.by_digest), None
            )
        # Deleting a flawed proof does not repair its theorem.
        return statement

    def had(self, passage: Passage, quote: str) -> bool:
        """Whether a new block's old self held the quote."""
        return passage in self.before and bool(locate(quote, self.before[passage].block.text, fuzzy=False))

    def reason(self, passage: Passage) -> str | None:
        """Why the block differs from its old self, or None if it does not."""
        block = passage.block
        if block.basis in self.old.by_basis:
            return None
        old = self.before.get(passage)
        if old is None:
            return "new"
        if old.block.digest != block.digest:
            return self.macro_change(passage) or "edited"
        had = {premise.digest for premise in old.block.premises}
        has = {premise.digest for premise in block.premises}
        if names := [premise.name for premise in block.premises if premise.digest not in had]:
            return f"{', '.join(list(dict.fromkeys(names))[:3])} changed"
        if names := [premise.name for premise in old.block.premises if premise.digest not in has]:
            return f"no longer has {names[0]} to rest on"
        return "its references changed"

    def macro_change(self, passage: Passage) -> str | None:
        if old := self.before.get(passage):
            for name in passage.block.macros:
                was, now = old.paper.macros.get(name, ""), passage.paper.macros.get(name, "")
                same_words = old.block.text.split() == passage.block.text.split()
                if was.split() != now.split() and (same_words or name in old.block.macros):
                    return f"macro {name} changed"
        return None

    def _join(self, old: Passage, new: Passage) -> None:
        self.after[old], self.before[new] = new, old

    def _pair(self, key: Callable[[Passage], Hashable]) -> None:
        waiting: defaultdict[Hashable, deque[Passage]] = defaultdict(deque)
        for passage in self.old.passages:
            if passage not in self.after and (name := key(passage)):
                waiting[name].append(passage)
        for passage in self.new.passages:
            if passage not in self.before and (queue := waiting.get(key(passage))):
                self._join(queue.popleft(), passage)

    def _pair_proofs(self) -> None:
        def proved(passage: Passage) -> Passage | None:
            is_old = self.old.passages[passage.index : passage.index + 1] == (passage,)
            statement = (self.old if is_old else self.new).beside(passage, passage.block.proves)
            return self.after.get(statement) if statement and is_old else statement

        self._pair(proved)

    def _pair_similar(self) -> None:
        free = [passage for passage in self.new.passages if passage not in self.before]
        if not free:
            return
        landmark = -1
        for old in self.old.passages:
            if old not in self.after:
                middle = bisect_left(free, landmark, key=lambda passage: passage.index)
                words = _words(old)
                scores = {
                    new: fuzz.ratio(words, _words(new), score_cutoff=55)
                    for new in free[max(0, middle - _REACH) : middle + _REACH]
                    if new not in self.before and new.block.kind == old.block.kind
                }
                if any(scores.values()):
                    self._join(old, max(scores, key=scores.__getitem__))
            if old in self.after:
                landmark = self.after[old].index

    def _landmark(self, passage: Passage) -> int:
        """The new index of the nearest earlier block that survived."""
        earlier = (self.old.passages[index] for index in range(passage.index - 1, -1, -1))
        return next((self.after[other].index for other in earlier if other in self.after), -1)


def _words(passage: Passage) -> list[str]:
    return passage.block.text[:3000].split()
