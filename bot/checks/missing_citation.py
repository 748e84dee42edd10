"""A citation that the bibliography does not hold."""

from collections.abc import Iterator

from bot.checks.fault import Fault
from bot.checks.spelling import Speller
from bot.latex.paper import Paper


def missing_citation(paper: Paper) -> Iterator[Fault]:
    if paper.bibliography is None:
        return
    # BibTeX does not mind the case of a key.
    keys, speller = {key.lower() for key in paper.bibliography}, Speller(paper.bibliography)
    missing = [citation for citation in paper.citations if citation.name.lower() not in keys]
    for name, _, block, offset, sure, _ in missing if keys else missing[:1]:
        yield Fault(
            block=block,
            offset=offset,
            about=name,
            title=f"Citation `{name}` is not in the bibliography",
            analysis=f"No entry has the key `{name}`." if keys else "The paper has no bibliography entries.",
            fix=f"{speller.advice(name)}Correct the key, or add the entry.",
            certain=sure and bool(keys),
        )
