"""The life of a finding: it stays until it is shown fixed, refuted or dismissed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bot.finding import SEVERITIES, SOURCE_CHECK, Finding
from bot.hashing import fingerprint
from bot.records.schema import Refutation, Ruling, Verification
from bot.review.anchor import locate, stands_once
from bot.review.duplicates import gravest, merged, same_fault
from bot.review.page import placed
from bot.review.roles import OPINION
from bot.review.version import Version

_CLOSED = ("fixed", "refuted")
_UNPROVED = "The proof that held this fault was deleted, which leaves the statement without one."


def inherited(version: Version, verifications: Iterable[Verification]) -> list[Finding]:
    """The findings of earlier versions, moved to the blocks that continue theirs."""
    found: dict[str, Finding] = {}
    for earlier in version.earlier:
        lineage = earlier.lineage
        # A pull request remembers what it closed, or its base would raise it again.
        remember = version.base is not None or lineage.old.same_text(lineage.new)
        for finding in earlier.findings:
            if finding.id in found or finding.reviewer == SOURCE_CHECK:
                continue
            if finding.state in _CLOSED:
                if remember:
                    found[finding.id] = finding
                continue
            finding = replace(finding, state="open", blocking=False, in_base=False)
            old = lineage.old.by_id.get((finding.root, finding.block))
            if old is None:
                continue
            if heir := lineage.heir(old, finding.quote):
                if old.block.kind == "proof" and heir.block.kind == "statement":
                    finding = replace(finding, quote="", analysis=f"{finding.analysis}\n\n{_UNPROVED}")
                others = (lineage.old.find(site) for site in finding.sites[1:])
                rest = (lineage.after[other] for other in others if other and other in lineage.after)
                found[finding.id] = placed(finding, list(dict.fromkeys([heir, *rest])))
            else:
                found[finding.id] = replace(finding, state="fixed", note="Its text was removed.")
    for verification in verifications:
        for finding in verification.findings:
            if all(site.basis in version.corpus.by_basis for site in finding.sites):
                finding = placed(finding, version.sites(finding))
                found[finding.id] = replace(finding, judged=version.stamp(finding))
    return list(found.values())


def current(version: Version, verifications: Sequence[Verification], *, all_read: bool) -> list[Finding]:
    """What the stored reviews and second opinions of this version make of every finding."""
    keys, reviews = version.stored()
    fixed = {answer.id: answer.reason for r in reviews.values() for answer in r.fixed if answer.key in keys}
    reported: dict[str, Finding] = {}
    for review in reviews.values():
        for entry in review.findings:
            if entry.key in keys and (sites := version.sites(entry.finding)):
                finding = placed(entry.finding, sites)
                if finding.judged == version.stamp(finding) or not (
                    finding.id in fixed or finding.id in reported
                ):
                    reported[finding.id] = finding
    earlier = inherited(version, verifications)
    unreported = [_answered(f, fixed, version, all_read) for f in earlier if f.id not in reported]
    closed = [finding for finding in unreported if finding.state in _CLOSED]
    live = [
        replace(finding, in_base=version.changed.isdisjoint(version.sites(finding)))
        for finding in (*reported.values(), *unreported)
        if finding.state not in _CLOSED
    ]
    known = {finding.id for finding in earlier if finding.state != "fixed"}
    last_words = _last_words(verifications)

    def settled(finding: Finding) -> Finding:
        word = last_words.get((finding.id, finding.sites[0].basis))
        if isinstance(word, Refutation):
            return replace(finding, state="refuted", opinion="refuted", note=word.reason)
        ruling = _ruling(finding, version)
        ruled = _ruled(finding, ruling, version) if ruling else finding
        if word is None:
            return ruled
        upheld = replace(gravest(ruled, word), in_base=ruled.in_base, judged=version.stamp(finding))
        return replace(upheld, state="open", note=word.note)

    twins = {frozenset((f.id, ruling.duplicate_of)) for f in live if (ruling := _ruling(f, version))}

    def absorbs(kept: Finding, other: Finding) -> bool:
        if {kept.id, other.id} in twins:
            return True
        # Two findings that look alike may differ in truth, so each is judged before it is merged.
        covered = kept.opinion == "confirmed" and SEVERITIES.index(kept.severity) <= SEVERITIES.index(
            other.severity
        )
        ready = other.type == "exposition" or (kept.in_base and other.in_base) or covered
        return (ready or bool(kept.opinion and other.opinion)) and same_fault(
            kept, other, version.corpus, one_reply=kept.reviewer == other.reviewer
        )

    judged = [*closed, *map(settled, live)]
    standing = merged((finding for finding in judged if finding.state == "open"), known, absorbs)
    return [*standing, *(finding for finding in judged if finding.state != "open")]


def awaits_opinion(finding: Finding, version: Version) -> bool:
    """It was never judged, or its text has changed and no reviewer has answered for it."""
    unjudged = finding.opinion is None or finding.judged != version.stamp(finding)
    return finding.state == "open" and finding.type != "exposition" and unjudged


def opinion_key(finding: Finding, version: Version) -> str:
    return fingerprint(version.panel.roles[OPINION].signature, finding.id, version.stamp(finding))


def _last_words(verifications: Sequence[Verification]) -> dict[tuple[str, str], Refutation | Finding]:
    """By id and basis, the latest refutation of a finding, or the finding as it was upheld."""
    words: dict[tuple[str, str], Refutation | Finding] = {}
    for verification in verifications:
        words |= {(refutation.id, refutation.basis): refutation for refutation in verification.refutations}
        words |= {(f.id, site.basis): f for f in verification.upheld for site in f.sites[:1]}
    return words


def _answered(finding: Finding, fixed: Mapping[str, str], version: Version, all_read: bool) -> Finding:
    if finding.state in _CLOSED:
        return finding
    if finding.id in fixed:
        return replace(finding, state="fixed", note=fixed[finding.id])
    # All is read and no review names it, so its block is back at text that was read without it.
    gone = finding.quote and not locate(finding.quote, version.sites(finding)[0].block.text, fuzzy=False)
    if all_read and gone and finding.judged != version.stamp(finding):
        return replace(finding, state="fixed", note="The text that it quotes was taken back.")
    return finding


def _ruling(finding: Finding, version: Version) -> Ruling | None:
    if finding.type == "exposition":
        return None
    key = opinion_key(finding, version)
    rulings = [r for review in version.store.reviews(key).values() for r in review.rulings if r.key == key]
    # Of two opinions paid for at once, the one that keeps the finding counts.
    return min(rulings, key=lambda r: ("confirmed", "unsettled", "refuted").index(r.opinion), default=None)


def _ruled(finding: Finding, ruling: Ruling, version: Version) -> Finding:
    stamp = version.stamp(finding)
    edited = finding.judged != stamp
    if ruling.opinion == "refuted":
        return replace(finding, state="fixed" if edited else "refuted", opinion="refuted", note=ruling.reason)
    exact = ruling.opinion == "confirmed" and stands_once(finding.quote, version.sites(finding)[0].block.text)
    return replace(
        finding,
        opinion="confirmed" if finding.opinion == "confirmed" else ruling.opinion,
        note=ruling.reason,
        replacement=ruling.replacement if exact else "",
        judged=stamp,
        attempts=finding.attempts + edited,
    )
