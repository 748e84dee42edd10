"""The request for the report's summary and assessment."""

import re
from collections.abc import Sequence

from bot.finding import Finding, most_serious_first
from bot.hashing import fingerprint
from bot.records.schema import Review
from bot.review.corpus import Corpus, Passage
from bot.review.page import Page
from bot.review.replies import Overview
from bot.review.roles import REFEREE
from bot.review.task import Task, blank_review, request
from bot.review.version import Version

MAIN_CHARACTERS = 6_000
MOST_FINDINGS = 40
_THEOREM = re.compile(r"theorem|satz|théorème|teorema|теорема", re.IGNORECASE)


def referee_task(version: Version, findings: Sequence[Finding]) -> Task:
    """`findings` are taken before dismissals, so that overruling one costs no call."""
    role = version.panel.roles[REFEREE]
    main = _main_statements(version.corpus)
    surviving = [f for f in findings if f.state == "open" and f.opinion]
    key = fingerprint(
        role.signature,
        *(passage.block.digest for passage in main),
        *sorted(f"{finding.id} {finding.opinion}" for finding in surviving),
    )
    page = Page()
    for passage in main:
        page.show(passage)
    lines = [
        f"- {f.subject} ({f.severity}, {f.opinion}): {f.title}. {f.analysis[:400]}"
        for f in sorted(surviving, key=most_serious_first)[:MOST_FINDINGS]
    ]
    task = "\n".join(["Findings:", *lines]) if lines else "There are no findings."

    def interpret(reply: Overview) -> Review:
        return blank_review(role, (key,), summary=reply.summary, assessment=reply.assessment)

    material = page.text() or "The paper has no abstract and no formal statement."
    return Task(role, "the summary", (key,), request(role, material, task, Overview), interpret)


def _main_statements(corpus: Corpus) -> list[Passage]:
    """The abstract and the first theorems; in a paper that has none, its first statements."""
    statements = [passage for passage in corpus.passages if passage.block.kind == "statement"]
    abstracts = [passage for passage in corpus.passages if passage.block.name == "Abstract"]
    main, room = [], MAIN_CHARACTERS
    for passage in abstracts + ([p for p in statements if _THEOREM.search(p.block.name)] or statements):
        if room > 0:
            main.append(passage)
            room -= len(passage.block.text)
    return main
