"""The summary of a review, for a pull request's one comment and for a job's page."""

from collections.abc import Iterator, Mapping, Sequence

from bot.finding import SOURCE_CHECK, Finding
from bot.github.discussion import BODY_BYTES
from bot.github.runner import Runner
from bot.render.markdown import clip, code, fence, inline
from bot.render.mermaid import change_graph
from bot.render.report import finding_body, finding_line, macros_for
from bot.render.wording import CAVEAT, cost_line, coverage_line, current, headline, set_aside
from bot.review.job import Result

_MOST_IN_FULL = 20
_MOST_GAPS = 10
_LONGEST_QUOTE = 400
_FINDING_BYTES = 6_000
_FOOTER_BYTES = 3_000


def is_judged(finding: Finding) -> bool:
    """Until its second opinion a finding may yet be withdrawn, so it is only listed."""
    return finding.opinion is not None or finding.reviewer == SOURCE_CHECK or finding.type == "exposition"


def summary(
    runner: Runner, result: Result, report_link: str, notes: Sequence[str], told: Mapping[str, str]
) -> str:
    """`told` links each finding that was already shown in full to that place. `notes` are Markdown."""
    outcome, report_hash = result.run.manifest.outcome, result.run.report_hash
    body = "\n\n".join(filter(None, _paragraphs(runner, result, report_link, notes, told)))
    report = f"[Full report]({report_link}), SHA-256 {code(report_hash)}" if report_link else ""
    footer = (
        f"Commit {code((outcome.commit or '')[:12])}. {coverage_line(outcome)} {cost_line(outcome.usage)}",
        report,
        f"_{CAVEAT}_",
    )
    return "\n\n".join(filter(None, (clip(body, BODY_BYTES - _FOOTER_BYTES, report_link), "---", *footer)))


def _paragraphs(
    runner: Runner, result: Result, report_link: str, notes: Sequence[str], told: Mapping[str, str]
) -> Iterator[str]:
    outcome, papers = result.run.manifest.outcome, result.papers

    def permalink(finding: Finding) -> str:
        return runner.permalink(outcome.commit or "", finding)

    def listed(findings: Sequence[Finding]) -> str:
        return "\n".join(
            f"- {'**Blocking:** ' * each.blocking}{finding_line(each, macros_for(each, papers))}"
            f"{'' if is_judged(each) or each.state != 'open' else ' Not yet checked by a second opinion.'}"
            f" [View]({told.get(each.id) or permalink(each)})"
            for each in findings
        )

    yield f"### Lemmata: {headline(outcome)}"
    yield from notes
    if gaps := [f"- {inline(gap, {})}" for gap in outcome.not_reviewed]:
        more = [f"- and {len(gaps) - _MOST_GAPS:,} more"] if gaps[_MOST_GAPS:] else []
        yield from ("**Not reviewed**", "\n".join([*gaps[:_MOST_GAPS], *more]))
    # The list comes before the details, which are the first to go when the body is cut.
    if found := current(outcome.findings):
        yield from ("#### Open findings", listed(found))
    in_full = [finding for finding in found if finding.id not in told and is_judged(finding)][:_MOST_IN_FULL]
    for finding in in_full:
        place = code(f"{finding.file}:{finding.line}")
        yield f"#### [{place}]({permalink(finding)}) {inline(finding.subject, macros_for(finding, papers))}"
        yield finding.quote.strip() and fence(finding.quote.strip()[:_LONGEST_QUOTE])
        yield clip(finding_body(finding, macros_for(finding, papers)), _FINDING_BYTES, report_link)
    if graph := change_graph(outcome, papers):
        yield from ("#### What the change affects", graph)
    for heading, findings in set_aside(outcome.findings):
        yield f"<details><summary>{heading} ({len(findings):,})</summary>\n\n{listed(findings)}\n\n</details>"
