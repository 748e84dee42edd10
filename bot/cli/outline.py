"""`lemmata outline`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from bot.cli import options
from bot.render.console import print_lines

if TYPE_CHECKING:
    from bot.latex.paper import Paper

_FIELDS = (
    "id",
    "kind",
    "name",
    "title",
    "label",
    "number",
    "file",
    "line",
    "end_line",
    "depends_on",
    "proves",
)
_MOST_NAMES = 6


def outline(path: options.PathArgument = Path(), format: options.Format = "text") -> None:
    """Show the paper as Lemmata reads it: its results, where they stand, and what they rest on."""
    from bot.config import load_config
    from bot.latex.reader import read_papers
    from bot.render.json import print_json
    from bot.source.workspace import open_workspace

    workspace = open_workspace(path)
    config = load_config(workspace.tree)
    papers = read_papers(workspace.tree, workspace.scope, config.roots, config.exclude)
    if format == "json":
        print_json({"papers": [_paper_object(paper) for paper in papers]})
    else:
        print_lines([line for paper in papers for line in (*_lines(paper), "")][:-1])


def _paper_object(paper: "Paper") -> dict[str, object]:
    return {
        "root": paper.root,
        "title": paper.title,
        "files": list(paper.files),
        "labels": list(paper.labels),
        "numbers": {name: label.number for name, label in paper.labels.items()},
        "not_reviewed": [str(unread) for unread in paper.unread],
        "blocks": [{field: getattr(block, field) for field in _FIELDS} for block in paper.blocks],
    }


def _lines(paper: "Paper") -> Iterator[str]:
    from bot.render.wording import count

    yield f"{paper.root}: {paper.title}" if paper.title else paper.root
    depths: dict[str | None, int] = {None: 1}
    for block in paper.blocks:
        if block.kind == "heading":
            depths[block.id] = depths[block.section] + 1
        if block.word:
            indent = "  " * (depths[block.section] + (block.kind == "proof"))
            title = f": {block.title}" if block.title and block.number else ""
            label = f" [{block.label}]" if block.label and block.label not in block.name else ""
            yield f"{indent}{block.name}{title}{label}  {block.file}:{block.line}"
            used = list(
                dict.fromkeys(premise.name for premise in block.premises if premise.via == "reference")
            )
            more = f", and {len(used) - _MOST_NAMES} more" if len(used) > _MOST_NAMES else ""
            if used:
                yield f"{indent}  uses {', '.join(used[:_MOST_NAMES])}{more}"
    kinds: list[str] = [block.kind for block in paper.blocks]
    nouns = {
        "statement": "statement",
        "proof": "proof",
        "definition": "definition",
        "prose": "other paragraph",
    }
    counts = ", ".join(count(kinds.count(kind), noun) for kind, noun in nouns.items())
    yield f"{counts}, in {count(len(paper.files), 'file')}."
    yield from (f"Not reviewed: {unread}" for unread in paper.unread)
