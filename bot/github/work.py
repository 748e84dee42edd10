"""What one run of the Action works with, and how it keeps what it has paid for."""

import time
from collections.abc import Sequence
from functools import cached_property

from bot.config import load_config
from bot.errors import InputError
from bot.github.checkout import Checkout
from bot.github.client import Client
from bot.github.gate import Gate, Standing
from bot.github.runner import Runner, add_job_summary, log, set_outputs
from bot.latex.paper import Paper
from bot.llm.providers import number
from bot.llm.session import Session
from bot.records.branch import RecordsError, fetch_records, push_records
from bot.records.location import open_store
from bot.records.snapshot import save_paper
from bot.records.store import Store
from bot.render.wording import cost_line, count, coverage_line, current
from bot.review.job import Job, Observer, Preview, Result
from bot.review.plan import Plan
from bot.source.git import merge_base

_OUTAGE_WAITS = (3, 12)
NO_STATUS = "the token may not set a commit status, so nothing was read; give the job `statuses: write`"


class Work(Observer):
    def __init__(self, runner: Runner, client: Client, gate: Gate, checkout: Checkout) -> None:
        self.runner, self.client, self.gate, self.checkout = runner, client, gate, checkout
        self.session: Session | None = None
        self._papers: Sequence[Paper] = ()
        self._save_every = number("LEMMATA_SAVE_SECONDS", 60)
        self._saved_at = time.monotonic()

    @cached_property
    def store(self) -> Store:
        fetch_records(self.checkout.repo)
        return open_store(self.checkout.workspace)

    def job(self, line: str, commit: str, tip: str, since: str | None = None) -> Job:
        """The policy is that of `tip`. With `since`, the change from where `commit` left it is reviewed."""
        checkout = self.checkout
        base = since and merge_base(checkout.repo, since, commit)
        try:
            config = load_config(checkout.tree(tip))
        except InputError as error:
            raise InputError(f"{'on the base branch, ' if since else ''}{error}") from error
        return Job(
            checkout.tree(commit),
            config,
            checkout.tree(tip),
            line,
            commit=commit,
            base=checkout.tree(base) if base else None,
            base_commit=base,
        )

    def models(self, plan: Plan) -> Session:
        """One session, so that one cost cap covers the whole run."""
        self._papers, config = plan.corpus.papers, plan.job.config
        self.session = self.session or Session(jobs=config.jobs, max_cost=config.max_cost)
        return self.session

    def before_spending(self, preview: Preview) -> None:
        log(f"Reading {count(len(preview.stale), 'block')} in {count(len(preview.requests), 'call')}.")
        self.record_text()

    def record_text(self) -> None:
        """Before any is sent: if the records cannot be pushed, every answer would be paid for and lost."""
        for paper in self._papers:
            save_paper(self.store, paper)
        self.save()

    def progress(self, stage: str, done: int, total: int) -> None:
        if done and time.monotonic() - self._saved_at >= self._save_every:
            log(f"{stage}: {done} of {total}.")
            self.try_saving()

    def save(self) -> None:
        try:
            push_records(self.checkout.repo, self.store)
        except RecordsError as error:
            raise RecordsError(f"{error}; the job needs `contents: write`, and no rule may bar it") from None
        finally:
            self._saved_at = time.monotonic()

    def try_saving(self) -> bool:
        try:
            self.save()
        except RecordsError as error:
            log(str(error))
            return False
        return True

    def keep(self, result: Result) -> None:
        """A hosted runner's disk goes with its job, so a short outage is waited out."""
        for wait in _OUTAGE_WAITS:
            if wait <= self.client.transport.patience:
                if self.try_saving():
                    return
                time.sleep(wait)
        try:
            self.save()
        except RecordsError:
            # Nothing is posted that the records lack, but what was paid for can still be read here.
            add_job_summary((self.store.read(result.run.manifest.report) or b"").decode())
            raise

    def skip(self, why: str) -> None:
        """There is nothing to do, and the commit keeps whatever status it has."""
        self.gate.release()
        add_job_summary(why)
        log(why)

    def report_link(self, result: Result) -> str:
        return self.runner.record_link(result.run.manifest.report)

    def conclude(self, result: Result, standing: Standing, summary: str, report_link: str) -> None:
        """All is published: tell the runner."""
        outcome = result.run.manifest.outcome
        found = current(outcome.findings)
        spent = self.session.spent if self.session else result.outcome.usage
        add_job_summary(summary, report_link)
        set_outputs(
            {
                "verdict": outcome.verdict,
                "status": standing.state,
                "commit": outcome.commit,
                "findings": len(found),
                "blocking": sum(finding.blocking for finding in found),
                "cost": f"{spent.dollars:.4f}",
                "report_url": report_link,
                "report_hash": result.run.report_hash,
            }
        )
        log("\n".join((standing.description, coverage_line(result.outcome), cost_line(spent), report_link)))
