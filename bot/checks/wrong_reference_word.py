"""A reference that says "Lemma" and points at a theorem."""

from collections import Counter
from collections.abc import Iterator

from bot.checks.fault import Fault
from bot.latex.paper import Paper
from bot.latex.theorems import recognise

_ASIDES = {
    "section": "Section",
    "chapter": "Section",
    "appendix": "Section",
    "figure": "Figure",
    "table": "Table",
}
_RESULTS = {"Theorem", "Lemma", "Proposition", "Corollary"}
# Not "claim" or "condition", which describe a result without naming its kind.
_NAMING = {*_RESULTS, "Definition", "Conjecture", "Remark", "Example"}


def _kind(word: str) -> str | None:
    known = recognise(word)
    return _ASIDES.get(word.lower()) or (known.word if known and known.word in _NAMING else None)


def wrong_reference_word(paper: Paper) -> Iterator[Fault]:
    definitions = Counter(labelling.name for labelling in paper.labellings)
    for name, _, block, offset, _, word in paper.references:
        if not word or definitions[name] != 1 or not (label := paper.labels.get(name)):
            continue
        if word.lower() in label.word.lower():  # as in "Proposition/Definition"
            continue
        said, actual = _kind(word), _kind(label.word)
        # In lower case the word may only describe its target, as in "the example \ref{fig}".
        if said and actual and said != actual and (word[0].isupper() or {said, actual} <= _RESULTS):
            target = f"{label.word} {label.number}" if label.number else f"a {label.word.lower()}"
            yield Fault(
                block=block,
                offset=offset,
                about=f"{said} {name}",
                title=f"“{word}” refers to {target}",
                analysis=f"The label `{name}` marks {target}, at {label.file}:{label.line}.",
                fix=f"Write “{label.word}”, or refer to the result that you meant.",
            )
