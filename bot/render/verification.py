"""A deep verification as a reply, a transcript, terminal text and JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from bot.finding import Finding
from bot.latex.paper import Paper
from bot.llm.protocol import Usage
from bot.records.schema import Verification
from bot.render.console import paint, show, wrapped
from bot.render.json import finding_object
from bot.render.markdown import code, fence, inline, prose
from bot.render.report import finding_body
from bot.render.terminal import print_findings
from bot.render.wording import cost_line, count
from bot.source.tree import Tree

if TYPE_CHECKING:
    from bot.verify.deep import Verified

_STATUS = {
    "verified": "verified",
    "issues": "issues found",
    "unresolved": "unresolved",
    "failed": "not verified",
}
_STYLE = {"verified": "pass", "issues": "fail", "unresolved": "incomplete", "failed": "incomplete"}
_CAVEAT = "“Verified” means that two model readers found the working convincing. It is no formal proof."
_RETRY = "Ask again to go on from where it stopped."
_SPEAKERS = {"rules": "Objections raised by Lemmata's rules"}


def verification_reply(
    verified: Sequence[Verified], papers: Sequence[Paper], link: Callable[[str], str]
) -> str:
    """Every status comes first, so that a clipped reply still shows them all."""
    macros = {name: text for paper in reversed(papers) for name, text in paper.macros.items()}
    statuses = [f"{inline(each.target, macros)}: {_STATUS[each.status]}" for each in verified]
    parts = ["\n".join(f"- {status}" for status in statuses)] if len(verified) > 1 else []
    for each, status in zip(verified, statuses, strict=True):
        parts.append(f"### {status}")
        if found := each.verification:
            parts += [*_body(found, macros), f"{_facts(found)} · [Transcript]({link(found.transcript)})"]
        else:
            parts += [prose(each.failure, {}), _RETRY]
    return "\n\n".join(filter(None, (*parts, _footer(verified))))


def transcript(verification: Verification, macros: Mapping[str, str]) -> str:
    models = ", ".join(f"{inline(role, {})} {code(model)}" for role, model in verification.models.items())
    parts = [
        f"# {inline(verification.target, macros)}: {_STATUS[verification.status]}",
        f"{_facts(verification)} · {models}. {cost_line(verification.usage)} {_CAVEAT}",
        f"It continues {code(verification.previous)}." if verification.previous else "",
        *_body(verification, macros),
        "# The conversation",
    ]
    for turn in verification.conversation:
        text = fence(turn.text, "text") if turn.speaker == "tool" else prose(turn.text, macros)
        parts += [f"## {_SPEAKERS.get(turn.speaker, turn.speaker.capitalize())}", text]
    return "\n\n".join(filter(None, parts)) + "\n"


def print_verified(verified: Sequence[Verified], tree: Tree, place: Callable[[str], str]) -> None:
    for each in verified:
        found = each.verification
        show([paint(_STYLE[each.status], f"{each.target}: {_STATUS[each.status]}")])
        show([*wrapped(found.summary if found else f"{each.failure}\n{_RETRY}", "  ", "  "), ""])
        if found is None:
            continue
        print_findings(_issues(found), tree)
        for heading, items in (*_lists(found), (_claims_heading(found), _claims(found))):
            if items:
                lines = (line for item in items for line in wrapped("\n".join(item), "  - ", "    "))
                show([paint("bold", heading), *lines, ""])
        show([_facts(found).replace(" ·", ","), paint("faint", f"Transcript: {place(found.transcript)}"), ""])
    show([*wrapped(_footer(verified))])


def verified_object(verified: Verified) -> dict[str, object]:
    head: dict[str, object] = {"target": verified.target, "status": verified.status}
    if (found := verified.verification) is None:
        return head | {"failure": verified.failure}
    hidden = {"format", "bases", "request", "conversation", "findings", "upheld", "usage"}
    findings = [finding_object(finding) for finding in _issues(found)]
    fields = {"findings": findings, "usage": asdict(found.usage), "record": verified.path}
    return head | found.model_dump(exclude=hidden) | fields


def _body(found: Verification, macros: Mapping[str, str]) -> Iterator[str]:
    yield prose(found.summary, macros)
    for finding in _issues(found):
        yield f"#### {finding.severity.capitalize()} issue at {code(f'{finding.file}:{finding.line}')}"
        yield finding_body(finding, macros)
    for heading, items in _lists(found):
        if items:
            yield f"#### {heading}"
            yield "\n".join(f"- {inline(' '.join(item), macros)}" for item in items)
    if found.claims:
        yield f"#### {_claims_heading(found)}"
        yield "\n".join(f"- {inline(claim.claim, macros)} (**{claim.method}**)" for claim in found.claims)
        yield "<details><summary>Working</summary>"
        for claim in found.claims:
            yield from (f"**{inline(claim.claim, macros) or 'Claim'}**", prose(claim.detail, macros))
        yield "</details>"


def _issues(found: Verification) -> list[Finding]:
    return [*found.findings, *found.upheld]


def _lists(found: Verification) -> list[tuple[str, list[tuple[str, ...]]]]:
    """Under each heading, items of a line or more."""
    # The records cannot overrule a source check, which has no block to be bound to.
    closing = {True: "It is closed.", False: "It comes from a source check, so it stays until dismissed."}
    return [
        ("Concerns", [(r.concern, f"{r.outcome.capitalize()}: {r.answer}") for r in found.responses]),
        ("Earlier findings confirmed", [(f"{f.id}: {f.note}",) for f in found.upheld]),
        (
            "Earlier findings refuted",
            [(f"{r.id}: {r.reason}", closing[bool(r.basis)]) for r in found.refutations],
        ),
        ("Still open", [(point,) for point in found.open_points]),
        ("Taken on trust", [(result,) for result in found.assumed]),
        ("Files read, not run", [(path,) for path in found.artifacts]),
        ("Declared as artifacts, but not found", [(pattern,) for pattern in found.absent]),
    ]


def _claims(found: Verification) -> list[tuple[str, ...]]:
    return [(f"{claim.claim} ({claim.method})", claim.detail) for claim in found.claims]


def _claims_heading(found: Verification) -> str:
    return "Claims checked" if found.accepted else "The verifier's claims, which were not accepted"


def _facts(found: Verification) -> str:
    return f"{count(found.turns, 'turn')} · verifier's confidence {found.confidence:.2f}"


def _footer(verified: Sequence[Verified]) -> str:
    finished = [each.verification for each in verified if each.verification]
    caveat = _CAVEAT if any(found.status == "verified" for found in finished) else ""
    return (
        f"{cost_line(sum((found.usage for found in finished), Usage()))} {caveat}".strip() if finished else ""
    )
