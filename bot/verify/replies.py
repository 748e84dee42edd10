"""What the verifier, the challenger and the fixer reply."""

from typing import Literal

from pydantic import BaseModel

from bot.finding import Opinion
from bot.review.page import paragraphs
from bot.review.replies import Draft, Id, Share


class Step(BaseModel):
    claim: str
    working: str
    computations: list[int] = []


class Issue(Draft):
    replacement: str = ""


class Earlier(BaseModel):
    id: Id
    reason: str
    verdict: Opinion


class Answer(BaseModel):
    concern: int
    answer: str
    outcome: Literal["verified", "issue", "undecided"]


class Report(BaseModel):
    to_challenger: str = ""
    claims: list[Step] = []
    findings: list[Issue]
    earlier: list[Earlier] = []
    answers: list[Answer] = []
    assumed: list[str] = []
    undecided: list[str] = []
    summary: str = ""
    confidence: Share

    def worded(self) -> str:
        """For the challenger and the transcript."""
        return paragraphs(
            self.to_challenger,
            *(
                f"Claim: {step.claim}\n{step.working}"
                + "".join(f"\nEstablished by C{number}." for number in step.computations)
                for step in self.claims
            ),
            *(
                f"Finding ({issue.severity}): {issue.title}\nQuote: {issue.quote}\n{issue.analysis}"
                + (issue.suggested_fix and f"\nFix: {issue.suggested_fix}")
                + (issue.replacement and f"\nReplacement for the quote: {issue.replacement}")
                for issue in self.findings
            ),
            *(f"{ruling.id} is {ruling.verdict}: {ruling.reason}" for ruling in self.earlier),
            *(f"Concern {each.concern} ({each.outcome}): {each.answer}" for each in self.answers),
            *(f"Taken on trust: {result}" for result in self.assumed),
            *(f"Undecided: {point}" for point in self.undecided),
            f"Summary (confidence {self.confidence:.2f}): {self.summary}",
        )


class Objection(BaseModel):
    kind: Literal[
        "hand_waving",
        "no_detail",
        "unshown_computation",
        "genericity",
        "unanswered_concern",
        "mistake",
        "unfounded_finding",
        "unfounded_refutation",
        "unread_source",
    ]
    objection: str


class Challenge(BaseModel):
    objections: list[Objection]
    reason: str = ""
    convinced: bool

    def standing(self) -> list[str]:
        """Empty only if the report is accepted without reserve."""
        raised = [f"{each.kind.replace('_', ' ').capitalize()}: {each.objection}" for each in self.objections]
        return raised or ([] if self.convinced else [f"Not convinced. {self.reason}".strip()])


class Edit(BaseModel):
    block: str = ""
    old: str
    new: str


class Repair(BaseModel):
    reason: str = ""
    fault: Literal["present", "absent", "unsure"]
    edits: list[Edit] = []
