"""A finding as users see it, whether a source check or a model raised it."""

from dataclasses import dataclass
from typing import Literal, get_args

from bot.hashing import fingerprint

Severity = Literal["critical", "major", "moderate", "minor"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
State = Literal["open", "fixed", "refuted", "dismissed"]
Opinion = Literal["confirmed", "refuted", "unsettled"]
Verdict = Literal["pass", "fail", "incomplete"]

EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "incomplete": 3}
SOURCE_CHECK = "SourceCheck"


@dataclass(frozen=True, slots=True)
class Site:
    """A block, named by its content."""

    digest: str
    basis: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    id: str
    reviewer: str
    title: str
    severity: Severity
    type: str  # for a source check, its id
    file: str
    line: int
    end_line: int
    quote: str
    analysis: str
    suggested_fix: str
    confidence: float
    state: State = "open"
    # A source check is "confirmed" when it is certain. None: no second opinion was given.
    opinion: Opinion | None = None
    blocking: bool = False
    in_base: bool = False  # it lies in text that the change under review leaves alone
    root: str = ""
    block: str = ""  # the block's id in the paper `root`; empty outside the body
    subject: str = ""  # the block's name
    digest: str = ""  # of the text that a dismissal is bound to
    replacement: str = ""  # a checked, exact substitute for `quote`
    attempts: int = 0  # edits to its text that it has survived
    note: str = ""  # the reason for its opinion or state
    sites: tuple[Site, ...] = ()  # of a model's finding: its block, then any others involved
    judged: str = ""  # a hash of those blocks as they stood when a model last ruled on it

    @property
    def needs_person(self) -> bool:
        return self.state == "open" and self.attempts >= 2


def finding_id(*identity: str) -> str:
    return f"F-{fingerprint(*identity)[:8]}"


def most_serious_first(finding: Finding) -> tuple[bool, int, str, int, str]:
    return not finding.blocking, SEVERITIES.index(finding.severity), finding.file, finding.line, finding.id
