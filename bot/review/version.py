"""One version of the papers, and the keys under which its reviews are stored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.finding import Finding
from bot.hashing import fingerprint
from bot.records.schema import Decision, Link, Review
from bot.records.store import Store
from bot.review.corpus import Corpus, Passage
from bot.review.focus import Attention
from bot.review.lineage import Lineage
from bot.review.page import placed
from bot.review.parts import Part
from bot.review.roles import EXPOSITION, FORMAL, NOTATION, SKEPTIC, Panel, Role

_OF_ARGUMENTS = ("gap", "invalid_step")


@dataclass(frozen=True)
class Earlier:
    """A version that this one follows, with what was known of it."""

    lineage: Lineage
    findings: tuple[Finding, ...]
    links: tuple[Link, ...]
    reviews: frozenset[str]  # the paths of those that its findings take into account


@dataclass(frozen=True)
class Version:
    """A view of the store at one moment: make a new one after an audit is stored."""

    corpus: Corpus
    panel: Panel
    attention: Attention
    parts: Sequence[Part]
    store: Store
    earlier: Sequence[Earlier] = ()
    base: "Version | None" = None  # when there is one, it is also the last of `earlier`
    everything: bool = False  # read the base's unread text too
    is_base: bool = False

    @cached_property
    def links(self) -> dict[Passage, list[Link]]:
        """A stored audit has the last word, so that going back to old text brings back its keys."""
        found = self._inherited(self.earlier[-1:]) if self.base else []
        audited: set[str] = set()
        for part in self.parts:
            if part.role.name == NOTATION and (reviews := self.store.reviews(part.key)):
                stored = [link for review in reviews.values() for link in review.links]
                # In a book, a cause may have been edited in another part since this one was audited.
                lost = {
                    link.basis for link in stored if link.cause and link.cause not in self.corpus.by_digest
                }
                found += [link for link in stored if link.basis not in lost]
                audited |= {passage.block.basis for passage in part.passages} - lost
        found += [link for link in self._inherited(self.earlier) if link.basis not in audited]
        links: defaultdict[str, dict[str, Link]] = defaultdict(dict)
        for link in found:
            links[link.basis].setdefault(link.cause or link.reason, link)
        return {
            passage: [link for _, link in sorted(links[passage.block.basis].items())]
            for passage in self.corpus.passages
            if passage.block.basis in links
        }

    @cached_property
    def all_links(self) -> tuple[Link, ...]:
        return tuple(dict.fromkeys(link for links in self.links.values() for link in links))

    def standing(self, passage: Passage) -> str:
        """All that a proof reader's judgement of the block depends on."""
        causes = [link.cause or link.reason for link in self.links.get(passage, ())]
        return fingerprint(passage.block.basis, *causes) if causes else passage.block.basis

    @cached_property
    def changed(self) -> set[Passage]:
        """The blocks that belong to the change under review; without a base, all."""
        if self.base is None:
            return set(self.corpus.passages)
        old = {self.base.standing(passage) for passage in self.base.corpus.passages}
        changed = {passage for passage in self.corpus.passages if self.standing(passage) not in old}
        unproved = self.base.corpus.proved() - self.corpus.proved()
        return changed | {passage for passage in self.corpus.passages if passage.block.basis in unproved}

    @cached_property
    def keys(self) -> dict[Passage, dict[str, str]]:
        """For each block, the key of each role that reads it."""
        roles = self.panel.scoped("blocks")
        return {
            passage: {role.name: self._key(role, passage) for role in roles if self._reads(role, passage)}
            for passage in self.corpus.passages
        }

    def notes(self, passage: Passage) -> list[str]:
        """What the proof readers are told about a block besides its text."""
        concerns = self.attention.concerns.get(passage, ())
        return [*self.panel.guidance_for(passage.block), *concerns]

    def owes(self, role: str, passage: Passage) -> bool:
        """Whether this role must have read the block for a verdict to be complete."""
        if self.base is None or self.everything:
            return True
        if role == EXPOSITION:
            return passage.block.digest not in self.base.corpus.by_digest
        return passage in self.changed

    @cached_property
    def owed_parts(self) -> list[Part]:
        old = {part.key for part in self.base.parts} if self.base and not self.everything else set()
        return [part for part in self.parts if part.key not in old]

    def stale(self) -> dict[Passage, list[str]]:
        """The roles that each block still waits for."""
        waiting = {
            passage: [role for role, key in keys.items() if self.owes(role, passage) and not self.has(key)]
            for passage, keys in self.keys.items()
        }
        return {passage: roles for passage, roles in waiting.items() if roles}

    def has(self, key: str) -> bool:
        return bool(self.store.reviews(key))

    @cached_property
    def decided(self) -> set[str]:
        """The ids on which a person has ruled."""
        return {decision.subject for decision in self.store.every(Decision).values()}

    def stored(self) -> tuple[set[str], dict[str, Review]]:
        """This version's keys, and by path the reviews stored under them."""
        keys = {key for keys in self.keys.values() for key in keys.values()} | {p.key for p in self.parts}
        reviews = {path: review for key in keys for path, review in self.store.reviews(key).items()}
        return keys, dict(sorted(reviews.items()))

    def sites(self, finding: Finding) -> list[Passage]:
        """Empty if the finding's own block is not in this version."""
        found = [self.corpus.find(site) for site in finding.sites]
        same = self.corpus.by_id.get((finding.root, finding.block))
        if same and found and same.site == finding.sites[0]:
            found[0] = same
        if not found or not found[0]:
            return []
        if finding.type in _OF_ARGUMENTS and not self.is_audit(finding):
            # A gap that was pinned on a statement is mended in its proof.
            found += self.corpus.proofs.get(found[0], ())
        return list(dict.fromkeys(filter(None, found)))

    def place(self, finding: Finding) -> Finding:
        return placed(finding, self.sites(finding))

    def stamp(self, finding: Finding) -> str:
        """Changes exactly when a judgement of the finding may be out of date."""
        if finding.type == "exposition" or self.is_audit(finding):
            return fingerprint(*(passage.block.digest for passage in self.sites(finding)))
        return fingerprint(*map(self.standing, self.sites(finding)))

    def is_audit(self, finding: Finding) -> bool:
        role = self.panel.roles.get(finding.reviewer)
        return role is not None and role.scope == "paper"

    def _reads(self, role: Role, passage: Passage) -> bool:
        if role.name in (SKEPTIC, EXPOSITION) and passage in self.attention.light:
            return False
        return role.name == FORMAL or role.trigger.matches(passage.block)

    def _key(self, role: Role, passage: Passage) -> str:
        if role.name == EXPOSITION:
            return fingerprint(role.signature, passage.block.digest)
        return fingerprint(role.signature, self.standing(passage), *self.notes(passage))

    def _inherited(self, versions: Sequence[Earlier]) -> list[Link]:
        links = []
        for version in versions:
            old, after = version.lineage.old, version.lineage.after
            for link in version.links:
                block, cause = old.by_basis.get(link.basis), old.by_digest.get(link.cause)
                if block and block in after:
                    digest = after[cause].block.digest if cause and cause in after else ""
                    gone = link.cause and not digest
                    reason = (
                        f"It rested on text that has since been deleted. {link.reason}"
                        if gone
                        else link.reason
                    )
                    links.append(Link(basis=after[block].block.basis, cause=digest, reason=reason))
        return links
