"""The report in Markdown, and the pieces of it that comments reuse."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from bot.finding import SOURCE_CHECK, Finding
from bot.latex.paper import Paper
from bot.records.schema import Outcome
from bot.render.markdown import code, fence, inline, prose
from bot.render.wording import (
    CAVEAT,
    cost_line,
    coverage_line,
    current,
    headline,
    is_question,
    set_aside,
    standing,
)

__all__ = ["cost_line", "coverage_line", "finding_body", "finding_line", "headline", "report"]

_SECTIONS = ("Main concerns", "Other concerns", "Exposition", "Claims and scope", "Questions for the authors")
_TOPICS = {"exposition": "Exposition", "overclaim": "Claims and scope"}
_LONGEST_QUOTE = 600
_MOST_LISTED = 30


def macros_for(finding: Finding, papers: Sequence[Paper]) -> Mapping[str, str]:
    return next((paper.macros for paper in papers if paper.root == finding.root), {})


def finding_body(finding: Finding, macros: Mapping[str, str]) -> str:
    """A finding in full, less its place and quote: a comment sits on those."""
    return "\n\n".join((f"**{inline(finding.title, macros) or 'Finding'}**", *_details(finding, macros)))


def finding_line(finding: Finding, macros: Mapping[str, str]) -> str:
    """A finding as the text of one list item."""
    line = f"{code(finding.id)} {inline(finding.title, macros)} ({finding.severity}, {_place(finding)})"
    if finding.needs_person:
        return f"{line} **Needs a person.**"
    return (
        f"{line}: {inline(finding.note, macros)}" if finding.state == "dismissed" and finding.note else line
    )


def _place(finding: Finding) -> str:
    return code(f"{finding.file}:{finding.line}")


def _details(finding: Finding, macros: Mapping[str, str]) -> Iterator[str]:
    if analysis := prose(finding.analysis, macros):
        yield analysis
    doubt = finding.note if is_question(finding) else ""
    for label, text in (("Suggested fix", finding.suggested_fix), ("Second opinion", doubt)):
        if shown := prose(text, macros):
            # A fence or a list has to start its own line.
            yield f"**{label}:**{chr(10) * 2 if shown[0] in '`-*0123456789' else ' '}{shown}"
    source = "" if finding.reviewer == SOURCE_CHECK else inline(finding.reviewer, {})
    facts = (
        code(finding.id),
        inline(finding.type.replace("_", " "), {}),
        *standing(finding),
        source and f"{source}, confidence {finding.confidence:.2f}",
    )
    yield " · ".join(filter(None, facts))


def _section(finding: Finding) -> str:
    main, other, *_, questions = _SECTIONS
    if finding.blocking:
        return main
    if is_question(finding):
        return questions
    serious = finding.severity in ("critical", "major")
    return _TOPICS.get(finding.type, main if serious else other)


def _entry(finding: Finding, macros: Mapping[str, str]) -> Iterator[str]:
    yield f"### {inline(finding.title, macros)}"
    yield ", ".join(filter(None, (inline(finding.subject, macros), _place(finding))))
    if quote := finding.quote.strip():
        yield fence(quote[:_LONGEST_QUOTE] + (" …" if quote[_LONGEST_QUOTE:] else ""))
    yield from _details(finding, macros)


def _bullets(items: Sequence[str]) -> str:
    rest = [f"and {len(items) - _MOST_LISTED:,} more"] if items[_MOST_LISTED:] else []
    return "\n".join(f"- {item}" for item in (*items[:_MOST_LISTED], *rest))


def _never_read(paper: Paper, marks: str) -> Iterator[str]:
    """Each stretch of a file that no model has read."""
    pairs = zip(paper.blocks, marks, strict=False)
    for (file, unread), run in groupby(pairs, lambda pair: (pair[0].file, pair[1] in "b-")):
        if unread:
            blocks = [block for block, _ in run]
            names = dict.fromkeys(inline(block.name, paper.macros) for block in (blocks[0], blocks[-1]))
            yield f"{code(f'{file}:{blocks[0].line}-{blocks[-1].end_line}')} {' to '.join(names)}"


def _coverage(outcome: Outcome, papers: Sequence[Paper]) -> Iterator[str]:
    yield coverage_line(outcome)
    blocks = [(block, paper) for paper in papers for block in paper.blocks]
    verified = (
        f"{inline(block.name, paper.macros)}: {outcome.verified[block.basis]}"
        for block, paper in blocks
        if block.basis in outcome.verified
    )
    excluded = (code(u.path) for paper in papers for u in paper.unread if u.reason == "excluded")
    lists = {
        "Missing from this review": [inline(gap, {}) for gap in outcome.not_reviewed],
        "Not read": [
            run for paper in papers for run in _never_read(paper, outcome.marks.get(paper.root, ""))
        ],
        "Excluded by the configuration": [*dict.fromkeys(excluded)],
        "Examined in depth": [*dict.fromkeys(verified)],
        "Affected by the change": [
            f"{inline(cause.name, {})}: {inline(cause.reason, {})}" for cause in outcome.changes
        ],
    }
    for heading, items in lists.items():
        if items:
            yield from (f"{heading}:", _bullets(items))


def _paragraphs(outcome: Outcome, papers: Sequence[Paper]) -> Iterator[str]:
    macros = papers[0].macros if papers else {}
    yield f"# Review of {inline('; '.join(p.title or p.root for p in papers), macros) or 'the paper'}"
    yield f"**{headline(outcome)}**"
    version = f"commit {code(outcome.commit[:12])}" if outcome.commit else "the working files"
    yield f"This covers {version}{f', against {code(outcome.base[:12])}' if outcome.base else ''}. {CAVEAT}"
    yield "## Summary"
    told = [prose(text, macros) for text in (outcome.summary, outcome.assessment) if text.strip()]
    yield from told or ["No summary was written."]
    found = current(outcome.findings)
    for section in _SECTIONS:
        yield f"## {section}"
        listed = [finding for finding in found if _section(finding) == section]
        if not listed:
            above = any(_TOPICS.get(finding.type) == section for finding in found)
            yield "See the other sections." if above else "None in what was read."
        for finding in listed:
            yield from _entry(finding, macros_for(finding, papers))
    for heading, listed in set_aside(outcome.findings):
        yield f"## {heading}"
        yield "\n".join(f"- {finding_line(finding, macros_for(finding, papers))}" for finding in listed)
    yield "## What was and was not read"
    yield from _coverage(outcome, papers)
    yield "## Cost"
    yield cost_line(outcome.usage)
    roles = sorted(outcome.models, key=lambda role: (outcome.models[role], role))
    by_model = groupby(roles, outcome.models.__getitem__)
    yield _bullets([f"{code(model)}: {inline(', '.join(group), {})}" for model, group in by_model])


def report(outcome: Outcome, papers: Sequence[Paper]) -> str:
    return "\n\n".join(filter(None, _paragraphs(outcome, papers))) + "\n"
