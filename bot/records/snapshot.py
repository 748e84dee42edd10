"""A paper's live text in the records, cut up so that a push stores only the pieces it changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.latex.paper import Block, Label, Paper
from bot.records.schema import Excerpt, Macros, Snapshot
from bot.records.store import Store, parse


def save_paper(store: Store, paper: Paper) -> Snapshot:
    labels: defaultdict[str, dict[str, Label]] = defaultdict(dict)
    for name, label in paper.labels.items():
        labels[label.block][name] = label
    excerpts = []
    for run in _runs(paper.blocks):
        # A premise's text is already stored with its own block.
        blocks = [replace(b, premises=tuple(replace(p, text="", macros=()) for p in b.premises)) for b in run]
        marked = {name: label for block in run for name, label in labels[block.id].items()}
        excerpt = _shifted(Excerpt(blocks=tuple(blocks), labels=marked), -run[0].line)
        excerpts.append((store.save(excerpt), run[0].line))
    return Snapshot(
        root=paper.root,
        title=paper.title,
        files=dict(paper.files),
        macros=store.save(Macros(definitions=dict(paper.macros))),
        excerpts=tuple(excerpts),
        unread=paper.unread,
    )


def load_paper(store: Store, snapshot: Snapshot) -> Paper | None:
    """The paper as it was read, less its premises' text. None if a piece is missing or damaged."""
    files = store.read_many([path for path, _ in snapshot.excerpts])
    macros = store.load(Macros, snapshot.macros)
    blocks: list[Block] = []
    labels: dict[str, Label] = {}
    for path, line in snapshot.excerpts:
        if path not in files or not (stored := parse(Excerpt, path, files[path])):
            return None
        excerpt = _shifted(stored, line)
        blocks += excerpt.blocks
        labels |= excerpt.labels
    if macros is None:
        return None
    return Paper(
        snapshot.root,
        snapshot.title,
        snapshot.files,
        tuple(blocks),
        labels,
        macros.definitions,
        snapshot.unread,
    )


def _runs(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Cuts depend on content, so inserting a block does not move the later ones."""
    run: list[Block] = []
    for block in blocks:
        if run and (block.kind == "heading" or block.file != run[0].file or block.digest[0] in "012"):
            yield run
            run = []
        run.append(block)
    if run:
        yield run


def _shifted(excerpt: Excerpt, by: int) -> Excerpt:
    def moved(file: str, line: int) -> int:
        return line + by if file == excerpt.blocks[0].file else line

    blocks = tuple(
        replace(
            block,
            line=moved(block.file, block.line),
            end_line=moved(block.file, block.end_line),
            spans=tuple(span._replace(line=moved(span.file, span.line)) for span in block.spans),
        )
        for block in excerpt.blocks
    )
    labels = {name: replace(at, line=moved(at.file, at.line)) for name, at in excerpt.labels.items()}
    return Excerpt(blocks=blocks, labels=labels)
