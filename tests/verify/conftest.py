from dataclasses import dataclass, field

import pytest

from tests.scripted import Script

CLAIM = {"claim": "Squaring lowers a number in $(0, 1]$.", "working": "$x - x^2 = x(1 - x) \\ge 0$."}
CLEAR = {"claims": [CLAIM], "summary": "Every step holds.", "confidence": 0.9}
CONVINCED = {"convinced": True, "reason": "I redid it."}
_SPEAKERS = {"claims": "verifier", "convinced": "challenger", "fault": "fixer"}


def speaker(call):
    return next((who for key, who in _SPEAKERS.items() if key in call.schema["properties"]), None)


def said_to(who, calls):
    return [call for call in calls if speaker(call) == who]


def objection(kind, text):
    return {"objections": [{"kind": kind, "objection": text}], "convinced": False}


def issue(quote, **fields):
    finding = {"quote": quote, "title": "A step fails", "analysis": "It does not follow.", "confidence": 0.9}
    return finding | {"type": "invalid_step", "severity": "major"} | fields


@dataclass
class Conversing(Script):
    """Each speaker gives its replies in order, and then repeats the last. A reply may be a function."""

    verifier: list = field(default_factory=lambda: [CLEAR])
    challenger: list = field(default_factory=lambda: [CONVINCED])
    fixer: list = field(default_factory=lambda: [{"fault": "unsure"}])

    def __call__(self, call):
        if (who := speaker(call)) is None:
            return super().__call__(call)
        replies = getattr(self, who)
        reply = replies.pop(0) if replies[1:] else replies[0]
        return reply(call) if callable(reply) else reply


@pytest.fixture
def script():
    return Conversing()


@pytest.fixture
def verify(draft):
    def run(*arguments):
        start = len(draft.models.calls)
        ran = draft.lemmata("verify", *arguments, "--path", draft.folder, "--yes", "--format", "json")
        draft.calls = draft.models.calls[start:]
        assert ran.out, ran.err
        assert ran.code == {"verified": 0, "issues": 1, "unresolved": 3, "failed": 3}[ran.json["status"]]
        return ran.json["verifications"]

    return run
