"""Which statement each proof proves."""

import re
from collections.abc import Mapping, Sequence

from bot.latex.layout import Draft, excerpt
from bot.latex.tape import Mark

_ONLY_USES = re.compile(
    r"\b(using|by|via|assuming|given|from|with|without|after|following|modulo|cf|see)\b[^\\]*\\", re.I
)
_PRINTED = re.compile(r"([^\W\d_]+)[ ~]((?:[A-Z]\.)?\d+(?:\.\d+)*)")
_ANNOUNCES = re.compile(r"(?:[Pp]roofs?\s+of|prove|Beweis\s+von|[Pp]reuve\s+d[eu])[^.]{0,30}$")
_PROOF_HEADING = re.compile(r"proof|beweis|preuve|monstration", re.I)


def attach_proofs(
    drafts: Sequence[Draft], marks: Mapping[Draft, Sequence[Mark]], labelled: Mapping[str, Draft], code: str
) -> None:
    """`labelled` holds the results that labels point at."""
    printed = {
        (draft.word.lower(), draft.number): draft for draft in drafts if draft.environment and draft.number
    }
    restatable = {draft.environment.begin.values[2]: draft for draft in drafts if draft.environment}
    unproved: list[Draft] = []
    proved: set[Draft] = set()
    last: Draft | None = None  # the last result or proof, if no heading stands since
    announced: Draft | None = None
    adjacent = False
    for draft in drafts:
        own = marks.get(draft, ())
        if draft.kind == "proof":
            named = _named(draft, own, labelled, printed)
            direct = draft.within or (last if adjacent and last and last.kind == "statement" else None)
            while unproved and unproved[-1] in proved:
                unproved.pop()
            near = (last.proves if last.kind == "proof" else last) if last else None
            if direct and direct.kind == "statement" and not direct.number:
                direct = _named(direct, marks.get(direct, ()), labelled, printed) or direct  # it is restated
            waiting = unproved[-1] if unproved and unproved[-1].section is draft.section else None
            if (
                adjacent
                and last
                and last.kind != "proof"
                and not (waiting and _just_before(waiting, last, code))
            ):
                direct = direct or last
            second = near if adjacent or draft.title or (last and last.kind != "proof") else None
            draft.proves = (
                named
                or direct
                or announced
                or waiting
                or second
                or (unproved[-1] if unproved and not last else None)
            )
            draft.guessed = not (named or direct)
            if draft.proves:
                proved.add(draft.proves)
                draft.proves.kind = "statement" if draft.proves.kind == "prose" else draft.proves.kind
            last, adjacent, announced = draft, True, None
        elif draft.environment and not draft.within and draft.word not in ("Abstract", "Bibliography"):
            last, adjacent = draft, True
            unproved += [draft] * (draft.kind == "statement")
        elif draft.kind == "heading":
            last, adjacent = None, False
            announced = _first_target(own, labelled) if _PROOF_HEADING.search(draft.title) else None
        elif not draft.within:
            adjacent &= not re.search(r"(?<![\\{\w])[^\W\d_]{2}", excerpt(code, draft.ranges))
            for mark in own:
                if mark.kind == "restate" and mark.name in restatable:
                    last, adjacent = restatable[mark.name], True
                elif mark.kind == "ref" and _ANNOUNCES.search(code, max(0, mark.start - 50), mark.start):
                    target = labelled.get(mark.name)
                    announced = (
                        target
                        if target and target not in proved and target.start < draft.start
                        else announced
                    )


def _just_before(statement: Draft, aside: Draft, code: str) -> bool:
    """Theorem, remark, proof: the proof is the theorem's, unless the theorem is quoted from elsewhere."""
    return not _VISIBLE.search(code, statement.ranges[-1][1], aside.start) and "\\cite" not in excerpt(
        code, statement.ranges
    )


_VISIBLE = re.compile(r"\S")


def _first_target(marks: Sequence[Mark], labelled: Mapping[str, Draft]) -> Draft | None:
    return next(
        (labelled[mark.name] for mark in marks if mark.name in labelled and mark.kind != "label"), None
    )


def _named(
    draft: Draft,
    marks: Sequence[Mark],
    labelled: Mapping[str, Draft],
    printed: Mapping[tuple[str, str], Draft],
) -> Draft | None:
    """The result that \\proves or the title names."""
    in_title = [mark for mark in marks if mark.kind == "ref" and mark.start < draft.title_end]
    before_first = draft.title[: draft.title.find("\\") + 1]
    named = _first_target([mark for mark in marks if mark.kind == "proves"], labelled)
    if not named and not _ONLY_USES.search(before_first) and "\\cite" not in draft.title:
        match = _PRINTED.search(draft.title) if draft.kind == "proof" else None
        named = _first_target(in_title, labelled) or (
            printed.get((match[1].lower(), match[2])) if match else None
        )
    return named if named is not draft else None
