"""The verdict, computed afresh from the records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.checks.gate import blocks, check_sources
from bot.finding import SOURCE_CHECK, Finding, Verdict, most_serious_first
from bot.records.schema import Decision, Outcome
from bot.review.calls import Calls
from bot.review.corpus import Passage
from bot.review.decisions import decided
from bot.review.job import Observer, Withheld
from bot.review.packets import described
from bot.review.plan import Plan


def standing_outcome(plan: Plan, reason: str) -> Outcome:
    """What the records say as they stand, with `reason` for whatever they lack. Nothing is stored."""
    calls = Calls(plan, Withheld(reason), Observer())
    calls.refusal = reason
    return outcome_of(plan, calls)[0]


def outcome_of(plan: Plan, calls: Calls) -> tuple[Outcome, list[str]]:
    """The outcome, and the paths of the decisions behind it."""
    job, version = plan.job, plan.version
    source = check_sources(plan.corpus.papers, job.tree, job.config, plan.base_papers, job.base)
    findings = [*source.findings, *_mended(plan, source.findings), *plan.findings()]
    findings, decisions = decided(findings, plan.store.every(Decision), job.config)
    findings = [replace(finding, blocking=blocks(finding, job.config.fail_on)) for finding in findings]
    missing = list(_missing(plan, calls))
    verdict: Verdict = "fail" if any(finding.blocking for finding in findings) else "pass"
    marks = {passage: _mark(plan, calls, passage) for passage in plan.corpus.passages}
    counts = list(marks.values())
    overviews = list(plan.store.reviews(plan.summary().keys[0]).values())
    bases = plan.corpus.by_basis.keys()
    outcome = Outcome(
        verdict="incomplete" if missing or source.incomplete else verdict,
        commit=job.commit,
        base=job.base_commit,
        findings=tuple(sorted(findings, key=most_serious_first)),
        not_reviewed=(*missing, *source.not_reviewed, *version.attention.unknown),
        summary=overviews[0].summary if overviews else "",
        assessment=overviews[0].assessment if overviews else "",
        marks={
            paper.root: "".join(marks[plan.corpus.by_id[paper.root, block.id]] for block in paper.blocks)
            for paper in plan.corpus.papers
        },
        blocks=len(counts),
        read=counts.count("n"),
        reused=counts.count("r"),
        unread_in_base=counts.count("b"),
        touches_paper=plan.touches_paper,
        audited=all(version.has(part.key) for part in version.parts),
        changes=tuple(filter(None, map(plan.cause, plan.corpus.passages))),
        verified={
            basis: verification.status
            for verification in plan.verifications.values()
            if bases >= set(verification.bases)
            for basis in verification.bases
        },
        models={name: role.settings.model for name, role in plan.panel.roles.items()},
        usage=calls.models.spent,
    )
    return outcome, decisions


def _mended(plan: Plan, found: Sequence[Finding]) -> Iterator[Finding]:
    """Source faults that the last run had and this one does not."""
    present = {finding.id for finding in found}
    for earlier in plan.version.earlier[:1]:
        remember = plan.version.base is not None or earlier.lineage.old.same_text(plan.corpus)
        for finding in earlier.findings:
            gone = finding.reviewer == SOURCE_CHECK and finding.id not in present
            if gone and (finding.state != "fixed" or remember):
                yield replace(finding, state="fixed", note="The check no longer finds it.")


def _mark(plan: Plan, calls: Calls, passage: Passage) -> str:
    version = plan.version
    if plan.is_read(passage):
        return "r" if calls.tried.isdisjoint(version.keys[passage].values()) else "n"
    return "-" if any(version.owes(role, passage) for role in version.keys[passage]) else "b"


def _missing(plan: Plan, calls: Calls) -> Iterator[str]:
    """Everything that the verdict owes and the records lack, with the reason."""
    version = plan.version
    if not plan.corpus.passages:
        yield "There is no text to review: the paper is empty or gone."
        return
    stale = version.stale()
    parts = [part for part in version.owed_parts if not version.has(part.key)]
    if calls.refusal and (stale or parts):
        nothing = not any(plan.is_read(passage) for passage in version.changed)
        opening = "No proof was read" if nothing and stale else "Not everything was read"
        yield f"{opening} ({len(stale)} blocks and {len(parts)} audits are waiting): {calls.refusal}"
        return

    def why(key: str) -> str:
        return calls.failures.get(key) or calls.refusal or "the reply did not answer it"

    unread: defaultdict[tuple[str, str], list[Passage]] = defaultdict(list)
    for passage, roles in stale.items():
        unread[", ".join(roles), why(version.keys[passage][roles[0]])].append(passage)
    for (names, reason), passages in unread.items():
        yield f"{names} did not read {described(passages)}: {reason}"
    for part in parts:
        yield f"{part.role.name} did not audit {part.name}: {why(part.key)}"
    opinions = plan.opinions()
    for task in opinions:
        yield f"There is no second opinion on {task.subject}: {why(task.keys[0])}"
    for target in plan.deep_targets():
        yield f"{target[0].block.name} was not verified in depth: {why(target[0].block.name)}"
    # The summary judges nothing, so a run that may make no call is complete without it.
    if failure := calls.failures.get(plan.summary().keys[0]):
        yield f"The final referee wrote no summary: {failure}"
