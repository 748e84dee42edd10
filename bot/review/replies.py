"""The shapes of the models' replies. Every field is required on the wire; defaults only forgive."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator

from bot.config import AnyCase
from bot.finding import Opinion, Severity

FaultType = Literal[
    "false_statement",
    "invalid_step",
    "gap",
    "missing_hypothesis",
    "computation",
    "edge_case",
    "notation",
    "overclaim",
    "exposition",
    "instruction",
]


def _share(number: float) -> float:
    return min(1.0, max(0.0, number / 100 if number > 1 else number))


def _tidy_id(text: Any) -> Any:
    found = re.search(r"\b(?:f-?)?([0-9a-f]{8})\b", text.lower()) if isinstance(text, str) else None
    return f"F-{found[1]}" if found else text


Share = Annotated[float, AfterValidator(_share)]
Id = Annotated[str, BeforeValidator(_tidy_id)]


class Draft(BaseModel):
    block: str = ""
    quote: str
    analysis: str
    title: str
    type: Annotated[FaultType, AnyCase]
    severity: Annotated[Severity, AnyCase]
    suggested_fix: str = ""
    confidence: Share


class Answer(BaseModel):
    id: Id
    reason: str = ""
    status: Annotated[Literal["open", "fixed"], AnyCase]


class Reading(BaseModel):
    earlier: list[Answer] = []
    findings: list[Draft]


class AuditDraft(Draft):
    other_blocks: list[str] = []


class Audit(BaseModel):
    earlier: list[Answer] = []
    findings: list[AuditDraft]


class Undermined(BaseModel):
    block: str
    cause: str = ""
    reason: str = ""


class NotationAudit(Audit):
    undermined: list[Undermined] = []


class Judgement(BaseModel):
    id: Id
    reason: str = ""
    verdict: Annotated[Opinion, AnyCase]
    duplicate_of: Id = ""
    replacement: str = ""


class Judgements(BaseModel):
    opinions: list[Judgement]


class Overview(BaseModel):
    summary: str
    assessment: str
