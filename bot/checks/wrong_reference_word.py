"""A reference that says "Lemma" and points at a theorem."""

import re
from collections.abc import Iterator

from bot.checks.fault import Fault
from bot.latex.paper import Paper
from bot.latex.theorems import recognise

_WORD_BEFORE = re.compile(r"(?<![\w\\-])([^\W\d_]{3,}|\w+\.)(?:[\s~]|\\[ ,])*$")
_NUMBER_ALONE = re.compile(r"\\ref\*?\s*\{")
_ASIDES = {
    "section": "Section",
    "chapter": "Section",
    "appendix": "Section",
    "figure": "Figure",
    "table": "Table",
}
# Words that also describe a result without naming its kind: "the claim \ref{x}", "condition \ref{y}".
_NAMING = {"Theorem", "Lemma", "Proposition", "Corollary", "Definition", "Conjecture", "Remark", "Example"}


def _kind(word: str) -> str | None:
    known = recognise(word)
    return _ASIDES.get(word.lower()) or (known.word if known and known.word in _NAMING else None)


def wrong_reference_word(paper: Paper) -> Iterator[Fault]:
    repeated = len(paper.labellings) > len(paper.labels)
    for name, _, block, offset, _ in paper.references:
        text, label = paper.by_id[block].text, paper.labels.get(name)
        before = (
            _WORD_BEFORE.search(text, max(0, offset - 40), offset)
            if _NUMBER_ALONE.match(text, offset)
            else None
        )
        if not label or not before or (before[1].endswith(".") and len(before[1]) > 5):
            continue
        said, actual = _kind(before[1]), _kind(label.word)
        if (
            said
            and actual
            and said != actual
            and before[1][0].isupper() | (actual in _NAMING and said in _NAMING)
        ):
            if repeated and sum(other.name == name for other in paper.labellings) > 1:
                continue
            target = f"{label.word} {label.number}" if label.number else f"a {label.word.lower()}"
            yield Fault(
                block=block,
                offset=offset,
                about=f"{said} {name}",
                title=f"“{before[1]}” refers to {target}",
                analysis=f"The label `{name}` marks {target}, at {label.file}:{label.line}.",
                fix=f"Write “{label.word}”, or refer to the result that you meant.",
            )
