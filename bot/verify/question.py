"""What one verification is asked, and what a report must contain before a challenger is paid to read it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from bot.finding import Finding
from bot.review.background import add_premises, add_surroundings
from bot.review.corpus import Passage
from bot.review.packets import SURROUNDING_CHARACTERS
from bot.review.page import Page, listing, paragraphs
from bot.review.version import Version
from bot.verify.replies import Report


@dataclass(frozen=True)
class Question:
    target: Sequence[Passage]
    concerns: tuple[str, ...]
    earlier: tuple[Finding, ...]
    page: Page
    material: str

    @property
    def name(self) -> str:
        return self.target[0].block.name

    @property
    def bases(self) -> tuple[str, ...]:
        return tuple(passage.block.basis for passage in self.target)

    def worded(self) -> str:
        numbered = (f"Concern {number}: {concern}" for number, concern in enumerate(self.concerns, 1))
        return paragraphs(f"Verify {self.name}.", *numbered, listing("Earlier findings", self.earlier))

    def lacks(self, report: Report, decided: Container[int]) -> Iterator[str]:
        rulings = {ruling.id: ruling.verdict for ruling in report.earlier if ruling.reason.strip()}
        faulted = bool(report.findings) or any(rulings.get(f.id) == "confirmed" for f in self.earlier)
        outcomes = {answer.concern: answer.outcome for answer in report.answers if answer.answer.strip()}
        for number in range(1, len(self.concerns) + 1):
            if number not in outcomes:
                yield f"Concern {number} has no answer."
            elif outcomes[number] == "issue" and not faulted:
                yield f"Concern {number} is called an issue, but no finding names the fault."
        for finding in self.earlier:
            if finding.id not in rulings:
                yield f"{finding.id} has no verdict with a reason."
        if not (report.claims or faulted or report.undecided):
            yield "An all-clear needs detail: list the claims that were verified, each with its working."
        for step in report.claims:
            if not step.working.strip():
                yield f"There is no working for the claim: {step.claim}"
            for number in step.computations:
                if number not in decided:
                    yield f"C{number} did not run or did not decide, so it does not establish: {step.claim}"


def question_for(
    version: Version, target: Sequence[Passage], concern: str, findings: Sequence[Finding], room: int
) -> Question:
    standing = list(dict.fromkeys(c for p in target for c in version.attention.concerns.get(p, ())))
    asked = [] if concern == "\n".join(standing) else [concern.strip()]
    earlier = tuple(
        finding
        for finding in findings
        if finding.id.lower() in concern.lower()
        or (finding.state == "open" and finding.type != "exposition" and _lies_in(finding, target, version))
    )
    page = page_about(version, target, "verify", earlier, room)
    return Question(target, tuple(filter(None, asked + standing)), earlier, page, material(version, page))


def page_about(
    version: Version, target: Sequence[Passage], tag: str, findings: Sequence[Finding], room: int
) -> Page:
    page = Page()
    for passage in target:
        page.show(passage, tag)
    causes = (version.corpus.by_digest.get(link.cause) for p in target for link in version.links.get(p, ()))
    for passage in (
        *(site for finding in findings for site in version.sites(finding)),
        *filter(None, causes),
    ):
        page.show(passage, "background")
    add_premises(page, version.corpus, target)
    add_surroundings(page, version.corpus, target, min(2 * SURROUNDING_CHARACTERS, room // 8))
    return page


def material(version: Version, page: Page) -> str:
    guidance = dict.fromkeys(text for p in page.passages for text in version.panel.guidance_for(p.block))
    return paragraphs(page.text(), *(f"Guidance from the authors:\n{text}" for text in guidance))


def _lies_in(finding: Finding, target: Sequence[Passage], version: Version) -> bool:
    return any(site in target for site in version.sites(finding)[:1])
