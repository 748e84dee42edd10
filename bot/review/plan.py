"""From a job and the records to the calls that are due."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from bot.finding import Finding
from bot.hashing import sha256
from bot.latex.reader import read_versions
from bot.records.schema import Cause, Verification
from bot.records.store import Store
from bot.review import ledger
from bot.review.audits import audit_task
from bot.review.corpus import Corpus, Passage
from bot.review.focus import Attention
from bot.review.job import Job, Preview
from bot.review.lineage import Lineage
from bot.review.opinions import opinion_tasks
from bot.review.packets import block_tasks
from bot.review.parts import audit_parts
from bot.review.past import Past
from bot.review.referee import referee_task
from bot.review.roles import EXPOSITION, load_panel
from bot.review.task import Task
from bot.review.version import Earlier, Version


class Plan:
    def __init__(self, job: Job, store: Store) -> None:
        self.job, self.store = job, store
        self.panel = load_panel(job.config, job.policy)
        papers, self.base_papers = read_versions(
            job.tree, job.base, job.scope, job.config.roots, job.config.exclude
        )
        self.corpus = Corpus(papers)
        self.verifications = self._stored_verifications()
        self._past = Past(job, store, self.corpus)
        earlier = self._past.previous()
        base = since_base = None
        if self.base_papers is not None:
            base = replace(self._version(Corpus(self.base_papers)), is_base=True)
            since_base = Lineage(base.corpus, self.corpus)
            findings = ledger.current(base, list(self.verifications.values()), all_read=False)
            earlier.append(Earlier(since_base, tuple(findings), base.all_links, frozenset(base.stored()[1])))
        self.since = since_base or (earlier[0].lineage if earlier else None)
        version = self._version(self.corpus, since_base)
        self.version = replace(version, earlier=earlier, base=base, everything=job.everything)

    def refresh(self) -> None:
        """Take in what has been stored since."""
        self.version = replace(self.version)
        self.verifications = self._stored_verifications()

    def findings(self) -> list[Finding]:
        """The models' findings, before people's decisions."""
        return ledger.current(self.version, list(self.verifications.values()), all_read=self.all_read())

    def all_read(self) -> bool:
        version = self.version
        return not version.stale() and all(version.has(part.key) for part in version.owed_parts)

    def readings(self, skip: frozenset[str] = frozenset()) -> list[Task]:
        """The audits, which take longest, then the blocks; less those with a key in `skip`."""
        version = self.version
        parts = {p.key: p for p in version.owed_parts if not version.has(p.key) and p.key not in skip}
        stale = {
            passage: due
            for passage, roles in version.stale().items()
            if (due := [role for role in roles if version.keys[passage][role] not in skip])
        }
        if not parts and not stale:
            return []
        shown = [f for f in ledger.inherited(version, self.verifications.values()) if f.state == "open"]
        edit = self._since_audit if parts else None
        before = audit_parts(edit.old, self.panel) if edit else []
        audited = {part.role for part in before} - {part.role for part in before if not version.has(part.key)}
        audits = [audit_task(version, part, edit, part.role in audited, shown) for part in parts.values()]
        return audits + block_tasks(version, stale, shown)

    def opinions(self, skip: Collection[str] = ()) -> list[Task]:
        version, findings = self.version, self.findings()
        unread = version.stale().keys()
        waiting = [
            finding
            for finding in findings
            if ledger.awaits_opinion(finding, version) and ledger.opinion_key(finding, version) not in skip
            if finding.opinion or not finding.in_base or (self.job.everything and self.reads_anything)
            if finding.opinion is None or unread.isdisjoint(version.sites(finding))
        ]
        return opinion_tasks(version, waiting, findings)

    def summary(self) -> Task:
        return referee_task(self.version, self.findings())

    def relevant_verifications(self) -> dict[str, Verification]:
        bases = self.corpus.by_basis.keys()
        return {
            path: found for path, found in self.verifications.items() if not bases.isdisjoint(found.bases)
        }

    def artifacts(self) -> dict[str, str]:
        """The hash that each artifact had when it was last checked."""
        return {
            path: digest
            for v in self.relevant_verifications().values()
            for path, digest in v.artifacts.items()
        }

    def deep_targets(self) -> list[list[Passage]]:
        concerns = self.version.attention.concerns
        doubts = {passage.block.basis: concerns[passage] for passage in concerns}
        done = {
            verification.bases
            for verification in self.verifications.values()
            if all(sha256(self.job.tree.read(p) or b"") == h for p, h in verification.artifacts.items())
            if all(doubt in verification.concern for b in verification.bases for doubt in doubts.get(b, ()))
        }
        targets = {tuple(p.block.basis for p in target): target for target in self.version.attention.deep}
        return [
            target
            for bases, target in targets.items()
            if bases not in done and (self.job.everything or self.version.changed.intersection(target))
        ]

    @cached_property
    def touches_paper(self) -> bool:
        base = self.version.base
        return base is None or not base.corpus.same_text(self.corpus)

    @property
    def reads_anything(self) -> bool:
        return bool(self.corpus.passages) and (self.touches_paper or self.job.everything)

    def preview(self) -> Preview:
        tasks, stale = self.readings() + self.opinions(), self.version.stale()
        if self.reads_anything and not self.version.has((summary := self.summary()).keys[0]):
            tasks.append(summary)
        return Preview(
            requests=tuple(task.request for task in tasks),
            blocks=len(self.corpus.passages),
            reused=sum(self.is_read(passage) for passage in self.corpus.passages if passage not in stale),
            stale=tuple(self.cause(passage) or self._unread(passage, stale[passage]) for passage in stale),
            deep=tuple(target[0].block.name for target in self.deep_targets()),
        )

    def is_read(self, passage: Passage) -> bool:
        """By all its proof readers. A pull request does not owe the exposition of text that it leaves."""
        version = self.version
        keys = version.keys[passage].items()
        owed = [key for role, key in keys if version.owes(role, passage)]
        return all(map(version.has, owed or [key for role, key in keys if role != EXPOSITION]))

    def cause(self, passage: Passage) -> Cause | None:
        """Why the block is part of the change since the base or, without one, since the last run."""
        if self.since is None:
            return None
        reason = self.since.reason(passage)
        if reason is None:
            known = self.version.earlier[-1 if self.version.base else 0].links
            reasons = (link.reason for link in self.version.links.get(passage, ()) if link not in known)
            reason = next((f"undermined by an edit: {reason}" for reason in reasons), None)
        block = passage.block
        return (
            Cause(root=passage.paper.root, block=block.id, name=block.name, reason=reason) if reason else None
        )

    def _unread(self, passage: Passage, roles: Sequence[str]) -> Cause:
        reason = "not read before"
        if len(roles) < len(self.version.keys[passage]):
            reason = f"not read by {' or '.join(roles)} with this prompt and model"
        return Cause(root=passage.paper.root, block=passage.block.id, name=passage.block.name, reason=reason)

    def _version(self, corpus: Corpus, since_base: Lineage | None = None) -> Version:
        attention = Attention(self.job.config.focus, corpus, since_base)
        return Version(corpus, self.panel, attention, audit_parts(corpus, self.panel), self.store)

    def _stored_verifications(self) -> dict[str, Verification]:
        return dict(sorted(self.store.every(Verification).items(), key=lambda item: item[1].time))

    @cached_property
    def _since_audit(self) -> Lineage | None:
        """The edit to mark for the audits."""
        lineage = self._past.audited or self.since
        changed = lineage and lineage.old.passages and not lineage.old.same_text(lineage.new)
        return lineage if changed else None
