"""Makes the stand-in model answer our prompts as a predictable reviewer would."""

import re
from dataclasses import dataclass, field

from bot.review.roles import CLAIMS, EXPOSITION, FORMAL, NOTATION, OPINION, REFEREE, SKEPTIC, prompt

_PROMPTS = {
    FORMAL: "formal_verifier",
    SKEPTIC: "adversarial_skeptic",
    EXPOSITION: "exposition_referee",
    NOTATION: "notation_auditor",
    CLAIMS: "claim_auditor",
    OPINION: "second_opinion",
    REFEREE: "final_referee",
}
_BLOCK = re.compile(r"^<<(B\d+) ?(review|background|EDITED|NEW|in question)?:? ?(.*)>>\n", re.MULTILINE)
_LISTED = re.compile(r"^(F-[0-9a-f]+) in .*?: (.*)\nQuote: (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Shown:
    handle: str
    tag: str
    name: str
    text: str


def role_of(call):
    """None for a call that no built-in reviewer makes."""
    return next((role for role, name in _PROMPTS.items() if prompt(name)[:60] in call.text), None)


def blocks_of(call, tag=None):
    material = next(segment.text for segment in call.segments if segment.role == "user")
    parts = _BLOCK.split(re.split(r"^(?:Your lane|Already judged:|To judge:)", material, flags=re.M)[0])[1:]
    shown = [Shown(*parts[i : i + 3], " ".join(parts[i + 3].split())) for i in range(0, len(parts), 4)]
    return [block for block in shown if tag is None or block.tag == tag]


def reread(calls, role=FORMAL):
    """The blocks that a role was asked to review."""
    return [block for call in calls if role_of(call) == role for block in blocks_of(call, "review")]


def listed(call, heading):
    """The id, title and quote of each finding under a heading."""
    return _LISTED.findall(call.text.partition(f"\n{heading}:\n")[2])


@dataclass
class Script:
    """Reports each planted phrase wherever it is asked to read it, and says "fixed" once it is gone."""

    planted: list = field(default_factory=list)
    verdict: str = "confirmed"
    silent: bool = False  # says nothing about earlier findings
    replacements: dict = field(default_factory=dict)  # by quote
    overrides: dict = field(default_factory=dict)  # by role: a reply, or a function from the call to one

    def plant(self, quote, role=FORMAL, **fields):
        finding = {
            "quote": quote,
            "title": f"Wrong: {quote}"[:80],
            "type": "invalid_step",
            "severity": "major",
            "analysis": "This does not follow.",
            "suggested_fix": "Repair it.",
            "confidence": 0.9,
        }
        self.planted.append((role, finding | fields))

    def __call__(self, call):
        role = role_of(call)
        if role in self.overrides:
            reply = self.overrides[role]
            return reply(call) if callable(reply) else reply
        return self.usual(call)

    def usual(self, call):
        role = role_of(call)
        if role == REFEREE:
            return {"summary": "The paper proves some results.", "assessment": "See the findings."}
        if role == OPINION:
            return {
                "opinions": [
                    {"id": name, "verdict": self.verdict, "replacement": self.replacements.get(quote, "")}
                    for name, _, quote in listed(call, "To judge")
                ]
            }
        if role is None:
            return {}
        blocks = blocks_of(call, None if role in (NOTATION, CLAIMS) else "review")
        earlier = listed(call, "Earlier findings")
        known = {quote for _, _, quote in earlier}
        findings = [
            {"block": block.handle} | finding
            for reader, finding in self.planted
            for block in blocks
            if reader == role and finding["quote"] in block.text and finding["quote"] not in known
        ]
        answers = [
            {
                "id": name,
                "status": "open" if any(quote in b.text for b in blocks) else "fixed",
                "reason": "Read.",
            }
            for name, _, quote in earlier
        ]
        return {"findings": findings, "earlier": [] if self.silent else answers}
