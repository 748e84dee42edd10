"""A paper's live text in the records, cut up so that a push stores only the pieces it changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.latex.paper import Block, Label, Paper, Premise
from bot.records.schema import Excerpt, Macros, Snapshot, Wording
from bot.records.store import Store


def save_paper(store: Store, paper: Paper) -> Snapshot:
    labels: defaultdict[str, dict[str, Label]] = defaultdict(dict)
    for name, label in paper.labels.items():
        labels[label.block][name] = label
    excerpts = []
    for run in _runs(paper.blocks):
        excerpt = Excerpt(
            text=store.save(Wording(texts=tuple(block.text for block in run))),
            blocks=tuple(replace(block, text="", premises=()) for block in run),
            premises=tuple(
                tuple((p.block, p.name, p.via, p.digest) for p in block.premises) for block in run
            ),
            labels={name: label for block in run for name, label in labels[block.id].items()},
        )
        excerpts.append((store.save(_shifted(excerpt, -run[0].line)), run[0].line))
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
    store.read_many([path for path, _ in snapshot.excerpts])
    excerpts = [
        _shifted(found, line) for path, line in snapshot.excerpts if (found := store.load(Excerpt, path))
    ]
    store.read_many([excerpt.text for excerpt in excerpts])
    wordings = [words for excerpt in excerpts if (words := store.load(Wording, excerpt.text))]
    macros = store.load(Macros, snapshot.macros)
    if macros is None or len(wordings) != len(snapshot.excerpts):
        return None
    blocks = [
        replace(block, text=text, premises=tuple(Premise(*p[:3], "", p[3], ()) for p in premises))
        for excerpt, wording in zip(excerpts, wordings, strict=True)
        for block, text, premises in zip(excerpt.blocks, wording.texts, excerpt.premises, strict=False)
    ]
    labels = {name: label for excerpt in excerpts for name, label in excerpt.labels.items()}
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
        if run and (block.kind == "heading" or block.file != run[0].file or block.digest[0] in "01"):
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
    return excerpt.model_copy(update={"blocks": blocks, "labels": labels})
