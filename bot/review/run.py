"""The one function behind the command line and the Action."""

from collections.abc import Sequence

from bot.llm.protocol import Models
from bot.records.history import Run, append, last_run
from bot.records.schema import Manifest, Outcome
from bot.records.snapshot import save_paper
from bot.records.store import hash_of
from bot.render.report import report
from bot.review.calls import Calls
from bot.review.decisions import approvals
from bot.review.job import Observer, Result
from bot.review.ledger import opinion_key
from bot.review.outcome import outcome_of
from bot.review.page import paragraphs
from bot.review.plan import Plan

# How a run came by its reviews, as opposed to what they say.
_CIRCUMSTANCES = {"usage", "marks", "read", "reused", "changes"}


def review(plan: Plan, models: Models, observer: Observer | None = None) -> Result:
    """Read what is stale, then record the verdict. With `Withheld` models, only recompute it."""
    plan.refresh()
    calls = Calls(plan, models, observer or Observer())
    calls.make("Reading", plan.readings())
    calls.make("Rereading what the edit undermines", plan.readings(skip=frozenset(calls.tried)))
    calls.make("Second opinions", plan.opinions())
    # A reply may pass over a finding, and closing one may uncover another that was merged into it.
    calls.make("Second opinions", plan.opinions(skip=calls.failures))
    calls.verify(plan.deep_targets())
    if plan.reads_anything and plan.all_read() and not calls.failures:
        summary = plan.summary()
        calls.make("Summary", [] if plan.version.has(summary.keys[0]) else [summary])
    outcome, decisions = outcome_of(plan, calls)
    return Result(outcome, _recorded(plan, outcome, decisions), plan.corpus.papers)


def _recorded(plan: Plan, outcome: Outcome, decisions: Sequence[str]) -> Run:
    job, store, version = plan.job, plan.store, plan.version
    keys = [opinion_key(finding, version) for finding in outcome.findings if finding.sites]
    rulings = {path for key in (*keys, *plan.summary().keys) for path in store.reviews(key)}
    settings = job.config.model_dump_json(exclude={"jobs", "max_cost", "max_tokens"})
    manifest = Manifest(
        line=job.line,
        sequence=0,
        previous=None,
        time="",
        default_branch=job.completes,
        completes=job.completes and outcome.verdict != "incomplete",
        papers=tuple(save_paper(store, paper) for paper in plan.corpus.papers),
        config=store.write("settings", settings.encode(), ".json"),
        prompts={
            name: store.write("prompts", paragraphs(role.system, role.lane).encode(), ".md")
            for name, role in plan.panel.roles.items()
        },
        reviews=tuple(sorted(rulings | version.stored()[1].keys())),
        verifications=tuple(plan.relevant_verifications()),
        decisions=tuple(decisions),
        artifacts=plan.artifacts(),
        links=version.all_links,
        outcome=outcome,
        report="",
    )
    last = last_run(store, job.line)
    if last and (_substance(last.manifest) != _substance(manifest) or not store.read(last.manifest.report)):
        last = None
    if last:
        # The report stands, and with it any sign-off that is bound to its hash.
        outcome, path = last.manifest.outcome, last.manifest.report
    else:
        path = store.write("reports", report(outcome, plan.corpus.papers).encode(errors="replace"), ".md")
    decisions = (*decisions, *approvals(store, hash_of(path)))
    if last and last.manifest.decisions == decisions:
        return last
    return append(
        store, manifest.model_copy(update={"outcome": outcome, "report": path, "decisions": decisions})
    )


def _substance(manifest: Manifest) -> object:
    chain = dict.fromkeys(("sequence", "previous", "time", "report", "decisions"), True)
    return manifest.model_dump(exclude={**chain, "outcome": _CIRCUMSTANCES})
