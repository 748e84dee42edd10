"""What a finished conversation establishes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.finding import Finding
from bot.records.schema import Claim, Refutation, Response
from bot.review.anchor import stands_once
from bot.review.corpus import Corpus, Passage
from bot.review.duplicates import gravest, same_fault
from bot.review.page import paragraphs
from bot.review.replies import Draft
from bot.review.roles import DEEP
from bot.verify.question import Question
from bot.verify.replies import Report


@dataclass(frozen=True)
class Conclusion:
    """Only a report that stands without objection confirms or refutes anything."""

    question: Question
    report: Report
    objections: Sequence[str]

    def claims(self, decided: Mapping[int, str]) -> tuple[Claim, ...]:
        claims = []
        for step in self.report.claims:
            computed = bool(step.computations) and decided.keys() >= set(step.computations)
            shown = (decided[number] for number in dict.fromkeys(step.computations) if computed)
            detail = paragraphs(step.working, *shown)
            claims.append(Claim(claim=step.claim, method="computed" if computed else "argued", detail=detail))
        return tuple(claims)

    def responses(self) -> tuple[Response, ...]:
        answers = {answer.concern: answer for answer in self.report.answers}
        return tuple(
            Response(
                concern=concern,
                outcome=answer.outcome if answer and not self.objections else "undecided",
                answer=answer.answer if answer else "",
            )
            for number, concern in enumerate(self.question.concerns, 1)
            for answer in [answers.get(number)]
        )

    def refutations(self) -> tuple[Refutation, ...]:
        return tuple(
            Refutation(
                id=finding.id, basis=finding.sites[0].basis if finding.sites else "", reason=finding.note
            )
            for finding in self._ruled("refuted")
        )

    def findings(
        self, read: Sequence[Passage], seed: str, corpus: Corpus
    ) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
        """The new ones, and the earlier ones that it upholds, whether by id or by raising them again."""
        question, refuted = self.question, {finding.id for finding in self._ruled("refuted")}
        known = [f for f in question.earlier if f.sites and f.state == "open" and f.id not in refuted]
        upheld = {finding.id: replace(finding, opinion="confirmed") for finding in self._ruled("confirmed")}
        new: list[Finding] = []
        for issue in self.report.findings:
            finding, _ = question.page.finding(issue, DEEP, seed, [*question.target, *read])
            finding = replace(finding, opinion="unsettled" if self.objections else "confirmed")
            home = corpus.by_id[finding.root, finding.block].block
            if not self.objections and stands_once(issue.quote, home.text):
                finding = replace(finding, replacement=issue.replacement)
            if twin := next((old for old in known if same_fault(finding, old, corpus)), None):
                if not self.objections:
                    upheld[twin.id] = gravest(upheld.get(twin.id, twin), finding)
            elif not any(same_fault(finding, other, corpus, one_reply=True) for other in new):
                new.append(finding)
        return tuple(new), tuple(upheld.values())

    def doubt(self, seed: str) -> tuple[Finding, ...]:
        """An unresolved ending as a question for the authors, unless a finding is still open there."""
        question, closed = self.question, {finding.id for finding in self._ruled("refuted")}
        if self.status() != "unresolved" or any(finding.id not in closed for finding in question.earlier):
            return ()
        undecided = (f"{r.concern} {r.answer}" for r in self.responses() if r.outcome != "verified")
        draft = Draft(
            quote="",
            analysis=paragraphs(*(self.open_points() or undecided)),
            title=f"Deep verification could not settle {question.name}",
            type="gap",
            severity="minor",
            confidence=0.5,
        )
        return (replace(question.page.finding(draft, DEEP, seed, question.target)[0], opinion="unsettled"),)

    def open_points(self) -> tuple[str, ...]:
        unsettled = (f"{finding.id}: {finding.note}" for finding in self._ruled("unsettled"))
        return (*self.objections, *self.report.undecided, *unsettled)

    def status(self) -> Literal["verified", "issues", "unresolved"]:
        if not self.objections and (self.report.findings or self._ruled("confirmed")):
            return "issues"
        undecided = any(response.outcome != "verified" for response in self.responses())
        return "unresolved" if undecided or self.open_points() else "verified"

    def _ruled(self, verdict: str) -> list[Finding]:
        rulings = {} if self.objections else {ruling.id: ruling for ruling in self.report.earlier}
        return [
            replace(finding, note=ruling.reason)
            for finding in self.question.earlier
            if (ruling := rulings.get(finding.id)) and ruling.verdict == verdict
        ]
