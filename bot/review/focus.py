"""The author's `[[focus]]` entries, resolved to blocks."""

from collections import defaultdict
from collections.abc import Sequence

from bot.config import Focus
from bot.errors import InputError
from bot.latex.targets import find_target
from bot.review.corpus import Corpus, Passage
from bot.review.lineage import Lineage


class Attention:
    def __init__(self, entries: Sequence[Focus], corpus: Corpus, since_base: Lineage | None = None) -> None:
        self.light: set[Passage] = set()
        self.deep: list[list[Passage]] = []
        self.concerns: defaultdict[Passage, list[str]] = defaultdict(list)
        self.unknown: list[str] = []
        for entry in entries:
            passages = _resolved(entry, corpus)
            if not passages and since_base:
                # The policy is the base's, so renaming a label must not shake it off.
                passages = [
                    since_base.after[p] for p in _resolved(entry, since_base.old) if p in since_base.after
                ]
            if not passages:
                self.unknown.append(f"lemmata.toml: the focus target {entry.target!r} is not in the paper")
            for passage in passages:
                self.concerns[passage] += entry.concerns
            if entry.depth == "light":
                self.light.update(passages)
            elif entry.depth == "deep":
                self.deep += results_among(passages, corpus)
        self.light -= {passage for target in self.deep for passage in target}


def results_among(passages: Sequence[Passage], corpus: Corpus) -> list[list[Passage]]:
    """Each statement with its proofs; or, where there is none, all the passages as one."""
    results: defaultdict[Passage, list[Passage]] = defaultdict(list)
    for passage in passages:
        if passage.block.kind in ("statement", "proof"):
            results[corpus.beside(passage, passage.block.proves) or passage].append(passage)
    return list(results.values()) or ([list(passages)] if passages else [])


def _resolved(entry: Focus, corpus: Corpus) -> list[Passage]:
    try:
        found = find_target(corpus.papers, entry.target)
    except InputError:
        return []
    return list(dict.fromkeys(corpus.by_id[paper.root, block.id] for paper, block in found))
