"""A reviewer's reply, reconciled with the earlier findings that it was shown."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.finding import Finding
from bot.records.schema import Fixed, Reported
from bot.review.corpus import Passage
from bot.review.duplicates import gravest, same_fault
from bot.review.page import Page, placed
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
) -> tuple[tuple[Reported, ...], tuple[Fixed, ...]]:
    """Every finding that is open after this reading, and those that it showed to be fixed."""
    answers = {answer.id: answer for answer in reply.earlier}
    restated: dict[str, Finding] = {}
    fresh: list[Reported] = []
    for draft in reply.findings:
        finding, owner = page.finding(draft, role.name, key_of(own[0]), own)
        if role.name == EXPOSITION:
            finding = replace(finding, type="exposition")
        if twin := next((old for old in shown if _restates(finding, old, restated, version)), None):
            restated[twin.id] = finding
        elif not any(same_fault(finding, r.finding, version.corpus, one_reply=True) for r in fresh):
            fresh.append(Reported(key=key_of(owner), finding=replace(finding, judged=version.stamp(finding))))

    kept, fixed = [], []
    for finding in shown:
        key = key_of(next((passage for passage in version.sites(finding) if passage in own), own[0]))
        answer, edited = answers.get(finding.id), finding.judged != version.stamp(finding)
        if finding.id in restated:
            again = restated[finding.id]
            finding = placed(replace(gravest(finding, again), quote=again.quote), version.sites(finding))
            finding = _upheld(finding, "", version)
        elif answer and answer.status == "open":
            finding = _upheld(finding, answer.reason, version)
        elif answer and (edited or role.scope == "paper"):
            # A change of model or prompt alone fixes nothing, whatever the new reader says.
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
