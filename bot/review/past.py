"""What earlier runs knew of the papers under review."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from bot.finding import Finding
from bot.latex.paper import Paper
from bot.records.history import Run, last_run, newest_runs, runs
from bot.records.schema import Outcome
from bot.records.snapshot import load_paper
from bot.records.store import Store
from bot.review.corpus import Corpus
from bot.review.job import Job
from bot.review.ledger import CLOSED
from bot.review.lineage import Lineage
from bot.review.version import Earlier

# How far back a line is searched for the last run on a paper.
_LOOKBACK = 50


class Past:
    def __init__(self, job: Job, store: Store, corpus: Corpus) -> None:
        self.job, self.store, self.corpus = job, store, corpus
        self._files = set(job.tree.files())
        self._papers: dict[tuple[str, str], Paper | None] = {}
        self._lineages: dict[tuple[tuple[str, str], ...], Lineage] = {}

    def previous(self) -> list[Earlier]:
        """This line's last word on each paper, then that of each line that it follows."""
        last = (last_run(self.store, line) for line in self.job.follows)
        followed = [earlier for run in last if run and (earlier := self._recalled([run]))]
        own = self._recalled(self._runs())
        if own is None:
            return followed
        # What a merged pull request closed is not asked about again.
        closed = {f.id for earlier in followed for f in earlier.findings if f.state in CLOSED}
        return [replace(own, findings=tuple(f for f in own.findings if f.id not in closed)), *followed]

    @cached_property
    def audited(self) -> Lineage | None:
        """From the text whose audits last finished. If none did, every recorded edit is still to be seen."""
        earlier = self._recalled(run for run in self._runs() if _audits_finished(run.manifest.outcome))
        if earlier is None and self.job.base is None:
            earlier = self._recalled(reversed(list(islice(runs(self.store, self.job.line), _LOOKBACK))))
        return earlier.lineage if earlier else None

    def _runs(self) -> Iterator[Run]:
        yield from islice(runs(self.store, self.job.line), _LOOKBACK)
        if self.job.line.startswith("local/"):
            yield from (*newest_runs(self.store, "local"), *newest_runs(self.store, "branch"))

    def _recalled(self, among: Iterable[Run]) -> Earlier | None:
        """Each paper as the first of these runs to hold it intact left it: a run may cover only some."""
        wanted = {paper.root: {block.digest for block in paper.blocks} for paper in self.corpus.papers}
        papers: dict[tuple[str, str], Paper] = {}
        findings: list[Finding] = []
        used: list[Run] = []
        for run in among:
            # A root that is gone was renamed or deleted; one that is still there is just out of scope.
            roots = {s.root for s in run.manifest.papers if s.root in wanted or s.root not in self._files}
            held = self._load(run, roots & wanted.keys() if used else roots)
            if not held:
                continue
            roots = {paper.root for paper in held}
            others = {snapshot.root for snapshot in run.manifest.papers} - roots
            raised = run.manifest.outcome.findings
            findings += [f for f in raised if f.root in roots or not (used or f.root in others)]
            papers |= {(run.path, paper.root): paper for paper in held}
            used.append(run)
            gone = {block.digest for paper in held if paper.root not in wanted for block in paper.blocks}
            wanted = {root: text for root, text in wanted.items() if root not in roots and not text & gone}
            if not wanted:
                break
        if not used:
            return None
        if tuple(papers) not in self._lineages:
            self._lineages[tuple(papers)] = Lineage(Corpus(list(papers.values())), self.corpus)
        return Earlier(
            self._lineages[tuple(papers)],
            tuple(findings),
            tuple(link for run in used for link in run.manifest.links),
            frozenset(path for run in used for path in run.manifest.reviews),
        )

    def _load(self, run: Run, roots: set[str]) -> list[Paper]:
        snapshots = {(run.path, s.root): s for s in run.manifest.papers if s.root in roots}
        for name in snapshots.keys() - self._papers.keys():
            self._papers[name] = load_paper(self.store, snapshots[name])
        return [paper for name in snapshots if (paper := self._papers[name])]


def _audits_finished(outcome: Outcome) -> bool:
    """A change owes only the audits whose text it touches."""
    return outcome.audited or (outcome.base is not None and outcome.verdict != "incomplete")
