"""A reference to a label that nothing defines."""

from collections.abc import Iterator

from bot.checks.fault import Fault
from bot.checks.spelling import Speller
from bot.latex.paper import Paper


def undefined_reference(paper: Paper) -> Iterator[Fault]:
    speller = Speller(paper.labels)
    for name, command, block, offset, sure, _ in paper.references:
        if name not in paper.labels and name not in paper.unseen_labels:
            effect = "" if command in ("uses", "proves") else ", so the PDF prints ?? here"
            yield Fault(
                block=block,
                offset=offset,
                about=name,
                title=f"Undefined reference `{name}`",
                analysis=f"No live text defines the label `{name}`{effect}.",
                fix=f"{speller.advice(name)}Correct the name, or add the label.",
                certain=sure,
            )
