"""The records, format 1. docs/records.md describes them; released fields never change meaning."""

from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from bot.finding import Finding, Opinion, Verdict
from bot.latex.paper import Block, Label, Unread, Via
from bot.llm.protocol import Usage

FORMAT = 1


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Record(Value):
    folder: ClassVar[str]
    format: int = FORMAT


class Reported(Value):
    key: str  # which of the review's keys it was found under
    finding: Finding


class Fixed(Value):
    key: str
    id: str
    reason: str


class Link(Value):
    """Unwritten dependence, named by an audit: `cause` bears on the block with this `basis`."""

    basis: str
    cause: str  # a digest; empty where the cause was deleted
    reason: str


class Ruling(Value):
    key: str
    opinion: Opinion
    reason: str
    duplicate_of: str = ""
    replacement: str = ""


class Review(Record):
    """One model call. It lists every finding open under its keys, so it stands without history."""

    folder = "reviews"
    keys: tuple[str, ...]
    role: str
    model: str
    usage: Usage
    findings: tuple[Reported, ...] = ()
    fixed: tuple[Fixed, ...] = ()
    links: tuple[Link, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    summary: str = ""
    assessment: str = ""


class Claim(Value):
    claim: str
    method: Literal["computed", "argued"]
    detail: str


class Refutation(Value):
    id: str
    basis: str  # of the finding's block: the refutation holds for that text alone
    reason: str


class Response(Value):
    """The answer to one of the author's concerns."""

    concern: str
    outcome: Literal["verified", "issue", "undecided"]
    answer: str


class Turn(Value):
    speaker: Literal["author", "verifier", "challenger", "tool", "rules"]  # rules: objections raised by code
    text: str
    computation: int = 0  # its number, if the algebra tool ran
    decided: bool = False


class Verification(Record):
    """One deep conversation about one target."""

    folder = "verifications"
    target: str  # its name for people
    bases: tuple[str, ...]  # of the target's blocks
    concern: str
    request: str  # what asked for it, such as a comment, so that a rerun does not pay again
    time: str
    previous: str | None  # the verification that this one continues
    status: Literal["verified", "issues", "unresolved"]
    summary: str
    confidence: float
    claims: tuple[Claim, ...]
    findings: tuple[Finding, ...]
    refutations: tuple[Refutation, ...]
    turns: int
    conversation: tuple[Turn, ...]
    transcript: str  # the path of the conversation as Markdown
    blocks_read: dict[str, str]  # id to digest
    artifacts: dict[str, str]  # path to SHA-256
    models: dict[str, str]
    usage: Usage
    accepted: bool = False  # the challenger had no objection left
    responses: tuple[Response, ...] = ()
    upheld: tuple[Finding, ...] = ()  # earlier findings that it confirmed
    assumed: tuple[str, ...] = ()  # results from elsewhere that it took on trust
    absent: tuple[str, ...] = ()  # declared artifacts that match no file
    open_points: tuple[str, ...] = ()  # what was left undecided, or still objected to


class Unfinished(Record):
    """A conversation so far. It judges nothing; after a failure, the next attempt goes on from it."""

    folder = "unfinished"
    conversation: tuple[Turn, ...]
    report: str  # the verifier's last, as JSON
    blocks_read: dict[str, str]
    artifacts: dict[str, str]
    usage: Usage


class Decision(Record):
    folder = "decisions"
    action: Literal["dismiss", "reopen", "approve"]
    subject: str  # a finding's id, or a report's hash
    digest: str = ""  # a dismissal holds while the finding's block has this digest
    person: str
    by_author: bool = False  # the person wrote the pull request
    reason: str = ""
    time: str
    request: str = ""
    line: str = ""


class Excerpt(Record):
    """Consecutive blocks. Lines count from the first, so that an edit above leaves it unchanged."""

    folder = "layout"
    text: str  # the path of their `Wording`, which outlasts a renumbering
    blocks: tuple[Block, ...]  # less their text and premises
    premises: tuple[tuple[tuple[str, str, Via, str], ...], ...]  # block, name, via, digest
    labels: dict[str, Label]


class Wording(Record):
    folder = "text"
    texts: tuple[str, ...]


class Macros(Record):
    folder = "macros"
    definitions: dict[str, str]


class Snapshot(Value):
    root: str
    title: str
    files: dict[str, str]
    macros: str
    excerpts: tuple[tuple[str, int], ...]  # path and first line
    unread: tuple[Unread, ...]


class Cause(Value):
    """Why a block is part of a change."""

    root: str
    block: str
    name: str
    reason: str  # "edited", "new", "Lemma 2.1 changed"


class Outcome(Value):
    """All that a report says."""

    verdict: Verdict
    commit: str | None  # None for files that differ from any commit
    base: str | None
    findings: tuple[Finding, ...]  # in every state, most serious first
    not_reviewed: tuple[str, ...]
    summary: str
    assessment: str
    # For each root, a character a block: n(ewly read), r(eused), b(ase text, never read), -(not read).
    marks: dict[str, str]
    blocks: int  # these four count text shared by several roots once
    read: int
    reused: int
    unread_in_base: int
    touches_paper: bool = True  # False for a change that leaves the live text as the base has it
    audited: bool  # every whole-paper audit is current
    changes: tuple[Cause, ...]  # against the base or else the previous run; empty for a first review
    verified: dict[str, str]  # a block's basis to the status of its last deep verification
    models: dict[str, str]  # by role
    usage: Usage


class Manifest(Record):
    folder = "runs"
    line: str  # "pull/7", "branch/main" or "local/main"
    sequence: int
    previous: str | None
    time: str
    default_branch: bool = False
    completes: bool = False  # this is a version of the default branch, read in full
    papers: tuple[Snapshot, ...]
    config: str  # the path of the settings in force
    prompts: dict[str, str]  # by role, the path of its instructions
    reviews: tuple[str, ...]
    verifications: tuple[str, ...]
    decisions: tuple[str, ...]
    artifacts: dict[str, str]
    links: tuple[Link, ...]
    outcome: Outcome
    report: str  # its path, which ends in its SHA-256


class Receipt(Record):
    """The files that one command added, so that an audit can tell them from a stranger's."""

    folder = "receipts"
    paths: tuple[str, ...]
    pages: dict[str, str] = {}  # the SHA-256 of the front page and the badge, which are rewritten
