"""From a finished scan to a Paper."""

from collections.abc import Iterable

from bot.latex import unseen
from bot.latex.conditionals import live_definition
from bot.latex.digests import Digests
from bot.latex.environments import pair
from bot.latex.layout import Draft, Layout, excerpt
from bot.latex.macros import Meaning
from bot.latex.naming import name_blocks
from bot.latex.numbering import number
from bot.latex.paper import Block, Label, Mention, Paper, Span
from bot.latex.premises import Premises
from bot.latex.proofs import attach_proofs
from bot.latex.scanner import Scanner
from bot.latex.tape import LiveText, Mark
from bot.latex.terms import Terms

_LONGEST_SPAN = 20_000


def assemble(scan: Scanner) -> Paper:
    tape, declared = scan.tape, scan.declared
    live = tape.splice()
    marks = tape.marks if live.text.strip() else []
    nesting = pair(marks, len(live.text), declared.theorems, scan.macros.current)
    numbers = number(marks, nesting, live.code, declared, scan.macros.current)
    layout = Layout(live.code, nesting, numbers, scan.macros.current)
    history = {
        name: [Meaning(tape.live(offset), macro) for offset, macro in meanings]
        for name, meanings in scan.macros.history.items()
    }
    settled = {name for name, meanings in history.items() if meanings[-1].offset == 0}
    digests = Digests(live, tape.keys, history)
    for draft in layout.drafts:
        draft.digest, draft.macros = digests.of(draft.ranges)

    held: dict[Draft, list[Mark]] = {}
    for mark in marks:
        if mark.kind in ("ref", "proves", "restate"):
            held.setdefault(layout.owner(mark.start), []).append(mark)
    # As in LaTeX, the last of two labels with one name wins.
    labels = {mark.name: mark for mark in marks if mark in numbers.labels}
    anchors = {key: numbers.labels[mark] for key, mark in labels.items()}
    owners = {
        key: layout.owner(anchor.start)
        for key, anchor in anchors.items()
        if anchor.kind in ("result", "item")
    }
    results = {key: draft for key, draft in owners.items() if draft.environment and draft.kind != "proof"}
    attach_proofs(layout.drafts, held, results, live.code)
    name_blocks(layout.drafts)
    terms = Terms(layout.drafts, digests.code, scan.macros.current)
    premises = Premises(layout, live.text, anchors, held, digests, terms)
    blocks = tuple(_block(draft, live, premises) for draft in layout.drafts)

    def mentions(found: Iterable[Mark], sure: bool = True) -> tuple[Mention, ...]:
        return tuple(
            Mention(
                mark.name,
                mark.values[0] if mark.kind in ("ref", "cite", "proves") else mark.kind,
                (draft := layout.owner(mark.start)).id,
                draft.local(mark.start),
                sure and not mark.doubtful,
                mark.values[1] if mark.kind == "ref" else "",
            )
            for mark in found
        )

    references = mentions(
        mark for mark in marks if mark.kind in ("ref", "proves") and (mark.values[0] or mark.name in labels)
    )
    bibliography = unseen.bibliography(scan)
    doubted = {mark.name for mark in marks if mark.doubtful and mark.kind in ("begin", "end")}
    unbalanced = [mark for mark in nesting.unbalanced if mark.name not in doubted]
    return Paper(
        root=scan.files.root,
        title=" ".join(declared.title.replace("\\\\", " ").split()),
        files=scan.files.hashes,
        blocks=blocks,
        labels={
            key: Label(
                layout.owner(mark.start).id, anchors[key].word, anchors[key].number, *live.place(mark.start)
            )
            for key, mark in labels.items()
        },
        macros={key: live_definition(scan, typed, settled) for key, typed in digests.shown.items()},
        unread=tuple(dict.fromkeys(declared.unread)),
        fragment=declared.is_fragment,
        references=references,
        labellings=mentions(mark for mark in marks if mark.kind == "label"),
        citations=mentions(mark for mark in marks if mark.kind == "cite"),
        unbalanced=mentions(unbalanced, bool(unbalanced) and unseen.sees_all_environments(scan, live.code)),
        unseen_labels=unseen.unseen_labels(
            scan, {ref.name for ref in references} - labels.keys(), digests.code, labels
        ),
        bibliography=bibliography,
    )


def _block(draft: Draft, live: LiveText, premises: Premises) -> Block:
    spans: list[Span] = []
    file, line = live.place(draft.start)
    end_line, before = line, 0
    for start, end in draft.ranges:
        # Spans at regular steps keep `Block.position` quick in a block of any length.
        jumps = sorted({*live.jumps(start, end), *range(start, end, _LONGEST_SPAN)})
        for jump, following in zip(jumps, [*jumps[1:], end], strict=True):
            spans.append(Span(before + jump - start, *live.place(jump)))
            if spans[-1].file == file:
                end_line = max(end_line, spans[-1].line + live.text.count("\n", jump, following - 1))
        before += end - start + 1
    rests_on, basis = premises.of(draft)
    return Block(
        id=draft.id,
        kind=draft.kind,
        name=draft.name,
        label=draft.label,
        number=draft.number,
        file=file,
        line=line,
        end_line=end_line,
        text=excerpt(live.text, draft.ranges),
        spans=tuple(spans),
        digest=draft.digest,
        basis=basis,
        macros=draft.macros,
        premises=rests_on,
        section=draft.section.id if draft.section else None,
        proves=draft.proves.id if draft.proves else None,
        title=draft.title,
        word=draft.word,
        within=draft.within.id if draft.within else None,
        guessed=draft.guessed,
    )
