"""The life of a finding: it stays until it is shown fixed, refuted or dismissed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bot.finding import SEVERITIES, SOURCE_CHECK, Finding
from bot.hashing import fingerprint
from bot.records.schema import Refutation, Ruling, Verification
from bot.review.anchor import locate, stands_once
from bot.review.duplicates import gravest, grouped, merged, same_fault
from bot.review.page import placed
from bot.review.roles import OPINION
from bot.review.version import Version

CLOSED = ("fixed", "refuted")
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
            if finding.state in CLOSED:
                if remember:
                    found[finding.id] = finding
                continue
            finding = replace(finding, state="open", blocking=False, in_base=False)
            old = lineage.old.by_id.get((finding.root, finding.block))
            if old is None:
                continue
            heir = lineage.heir(old, finding.quote)
            unproved = heir and (old.block.kind, heir.block.kind) == ("proof", "statement")
            if heir and not (unproved and finding.type == "exposition"):
                if unproved:
                    finding = _unproved(finding)
                others = (lineage.old.find(site) for site in finding.sites[1:])
                rest = (lineage.after[other] for other in others if other and other in lineage.after)
                found[finding.id] = version.place(placed(finding, [heir, *rest]))
            else:
                found[finding.id] = replace(finding, state="fixed", note="Its text was removed.")
    for verification in verifications:
        whole = all(basis in version.corpus.by_basis for basis in verification.bases)
        for raised in verification.findings:
            if all(site.basis in version.corpus.by_basis for site in raised.sites):
                finding, carried = version.place(raised), found.get(raised.id)
                if (whole or finding.sites == raised.sites) and not (carried and carried.state == "open"):
                    found[finding.id] = replace(finding, judged=version.stamp(finding))
    return list(found.values())


def current(version: Version, verifications: Sequence[Verification], *, all_read: bool) -> list[Finding]:
    """What the stored reviews and second opinions of this version make of every finding."""
    reported, fixed = _on_record(version)
    earlier = inherited(version, verifications)
    unreported = [_answered(f, fixed, version, all_read) for f in earlier if f.id not in reported]
    closed = [finding for finding in unreported if finding.state in CLOSED]
    live = [
        replace(finding, in_base=version.changed.isdisjoint(version.sites(finding)))
        for finding in (*reported.values(), *unreported)
        if finding.state not in CLOSED
    ]
    known = version.decided | {
        f.id for f in earlier if f.state == "open" and (f.opinion or f.type == "exposition")
    }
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

    twins = grouped((f.id, r.duplicate_of) for f in live if (r := _ruling(f, version)) and r.duplicate_of)

    def absorbs(kept: Finding, other: Finding) -> bool:
        if other.id in twins.get(kept.id, ()):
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


def _on_record(version: Version) -> tuple[dict[str, Finding], dict[str, str]]:
    """By id, the findings that this version's reviews list, and their reasons for calling others fixed."""
    keys, reviews = version.stored()
    fixed = {answer.id: answer.reason for r in reviews.values() for answer in r.fixed if answer.key in keys}
    reported: dict[str, Finding] = {}
    for path, review in reviews.items():
        for entry in review.findings:
            if entry.key not in keys or not version.sites(entry.finding):
                continue
            finding = version.place(entry.finding)
            if finding.judged != version.stamp(finding):
                # Another of its blocks has changed since, and what became of it then is the later word.
                accounted = version.is_base or any(path in earlier.reviews for earlier in version.earlier)
                outdated = accounted and finding.sites != entry.finding.sites
                if outdated or finding.id in fixed or finding.id in reported:
                    continue
            reported[finding.id] = finding
    return reported, fixed


def _unproved(finding: Finding) -> Finding:
    """As a gap in the statement, it follows whatever proof is written next."""
    analysis = finding.analysis.removesuffix(f"\n\n{_UNPROVED}")
    return replace(finding, quote="", type="gap", analysis=f"{analysis}\n\n{_UNPROVED}")


def _last_words(verifications: Sequence[Verification]) -> dict[tuple[str, str], Refutation | Finding]:
    """By id and basis, the latest refutation of a finding, or the finding as it was upheld."""
    words: dict[tuple[str, str], Refutation | Finding] = {}
    for verification in verifications:
        words |= {(refutation.id, refutation.basis): refutation for refutation in verification.refutations}
        words |= {(f.id, site.basis): f for f in verification.upheld for site in f.sites[:1]}
    return words


def _answered(finding: Finding, fixed: Mapping[str, str], version: Version, all_read: bool) -> Finding:
    if finding.state in CLOSED:
        return finding
    if finding.id in fixed:
        return replace(finding, state="fixed", note=fixed[finding.id])
    # All is read and no review names it, so its block is back at text that was read without it.
    home = version.sites(finding)[0]
    if all_read and finding.judged != version.stamp(finding):
        had = any(earlier.lineage.had(home, finding.quote) for earlier in version.earlier)
        if had and not locate(finding.quote, home.block.text, fuzzy=False):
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
