"""A reviewer's reply, reconciled with the earlier findings that it was shown."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.finding import Finding
from bot.records.schema import Fixed, Reported
from bot.review.corpus import Passage
from bot.review.duplicates import gravest, same_fault, same_title
from bot.review.page import Page
from bot.review.replies import Audit, Reading
from bot.review.roles import EXPOSITION, Role
from bot.review.version import Version


def reconciled(
    reply: Reading | Audit,
    role: Role,
    page: Page,
    own: Sequence[Passage],
    key_of: Callable[[Passage], str],
    shown: Sequence[Finding],
    version: Version,
    *,
    marked: bool = False,
) -> tuple[tuple[Reported, ...], tuple[Fixed, ...]]:
    """Every finding that is open after this reading, and those that it showed to be fixed.

    `marked` says that an audit was shown an edit, which may repair a finding from any block.
    """
    answers = {answer.id: answer for answer in reply.earlier}
    # A change of model or prompt alone fixes nothing, whatever the new reader says.
    mendable = {f.id for f in shown if marked or f.judged != version.stamp(f)}
    mended = {name for name in mendable & answers.keys() if answers[name].status == "fixed"}
    restated: dict[str, Finding] = {}
    fresh: list[Reported] = []
    for draft in reply.findings:
        finding, owner = page.finding(draft, role.name, key_of(own[0]), own)
        if role.name == EXPOSITION:
            finding = replace(finding, type="exposition")
        finding = version.place(finding)
        # Once the reader has called a fault fixed, another at the same place is a new one.
        candidates = (old for old in shown if old.id not in mended or same_title(finding, old))
        if twin := next((old for old in candidates if _restates(finding, old, restated, version)), None):
            restated[twin.id] = finding
        elif not any(same_fault(finding, r.finding, version.corpus, one_reply=True) for r in fresh):
            fresh.append(Reported(key=key_of(owner), finding=replace(finding, judged=version.stamp(finding))))

    kept, fixed = [], []
    for finding in shown:
        key = key_of(next((passage for passage in version.sites(finding) if passage in own), own[0]))
        answer = answers.get(finding.id)
        if finding.id in restated:
            again = restated[finding.id]
            finding = version.place(replace(gravest(finding, again), quote=again.quote))
            finding = _upheld(finding, "", version)
        elif answer and answer.status == "open":
            finding = _upheld(finding, answer.reason, version)
        elif answer and finding.id in mended:
            fixed.append(Fixed(key=key, id=finding.id, reason=answer.reason))
            continue
        kept.append(Reported(key=key, finding=finding))
    return (*kept, *fresh), tuple(fixed)


def _restates(new: Finding, old: Finding, taken: dict[str, Finding], version: Version) -> bool:
    comparable = (new.type == "exposition") == (old.type == "exposition")
    return comparable and old.id not in taken and same_fault(new, old, version.corpus)


def _upheld(finding: Finding, reason: str, version: Version) -> Finding:
    stamp = version.stamp(finding)
    if finding.judged == stamp:
        return finding
    # The edit may have settled what the second opinion could not.
    opinion = finding.opinion if finding.opinion == "confirmed" else None
    note = reason or finding.note
    return replace(
        finding, judged=stamp, attempts=finding.attempts + 1, opinion=opinion, note=note, replacement=""
    )
