"""Text that the base had read, and that a change takes out of sight."""

import re
from collections.abc import Iterator, Sequence

from bot.finding import SOURCE_CHECK, Finding, finding_id
from bot.hashing import fingerprint
from bot.latex.files import Library, is_excluded
from bot.latex.lexer import Source, lex
from bot.latex.paper import Block, Paper
from bot.latex.roots import tex_files
from bot.source.text import decode
from bot.source.tree import Tree

VANISHED_PAPER = "vanished-paper"
EXCLUDED_RESULT = "excluded-result"
_RUN = 5  # words
_WORD = re.compile(r"\\(?:begin|end|label)\{[^{}]*\}|(\w+|[=<>+-])")

Runs = set[tuple[str, ...]]


def _runs(text: str) -> Runs:
    """Text is compared by its runs of a few words, which survive moving, rewrapping and light edits."""
    words = list(filter(None, _WORD.findall(text)))
    return (
        {tuple(words[start : start + _RUN]) for start in range(max(1, len(words) - _RUN + 1))}
        if words
        else set()
    )


def _mostly_in(runs: Runs, others: Runs) -> bool:
    return 2 * len(runs & others) > len(runs)


def vanished(
    papers: Sequence[Paper], tree: Tree, exclude: Sequence[str], base_papers: Sequence[Paper], base_tree: Tree
) -> Iterator[Finding]:
    blocks = [block for paper in papers for block in paper.blocks]
    digests = {block.digest for block in blocks}
    old = {block.digest for paper in base_papers for block in paper.blocks}
    fresh = set().union(*(_runs(block.text) for block in blocks if block.digest not in old))
    hidden: dict[str, Runs] | None = None
    reported: set[str] = set()
    for base in base_papers:
        lost = [
            block
            for block in base.blocks
            if block.digest not in digests and not _mostly_in(_runs(block.text), fresh)
        ]
        if _is_gone(base, lost, papers):
            yield _finding(
                VANISHED_PAPER, base.root, base, base.root, 1,
                title=f"Most of {base.root} is no longer read",
                analysis="It was deleted or emptied, or its root or its inputs are no longer found.",
                fix="Restore it. If it was removed on purpose, dismiss this finding.",
            )  # fmt: skip
            continue
        for block in lost:
            if block.kind not in ("statement", "proof") or block.digest in reported:
                continue
            hidden = _excluded_texts(papers, tree, exclude, base_tree) if hidden is None else hidden
            runs = _runs(block.text)
            if path := next((path for path, text in hidden.items() if _mostly_in(runs, text)), None):
                reported.add(block.digest)
                yield _finding(
                    EXCLUDED_RESULT, block.digest, base, path, _line_of(block, tree, path),
                    title=f"{block.name} now stands in an excluded file",
                    analysis=f"It was read in {block.file}, but lemmata.toml excludes {path}.",
                    fix="Move it back to a file that is read or, if it may go unread, dismiss this finding.",
                )  # fmt: skip


def _is_gone(base: Paper, lost: Sequence[Block], papers: Sequence[Paper]) -> bool:
    """Rewriting a paper is not losing it: its successor is still read, and is of some length."""

    def length(blocks: Sequence[Block]) -> int:
        return sum(len(block.text) for block in blocks)

    successors = [paper for paper in papers if paper.root == base.root or base.root in paper.files]
    rewritten = any(2 * length(paper.blocks) >= length(base.blocks) for paper in successors)
    return 2 * length(lost) > length(base.blocks) and not rewritten


def _excluded_texts(
    papers: Sequence[Paper], tree: Tree, exclude: Sequence[str], base: Tree
) -> dict[str, Runs]:
    """Excluded files that are input or were edited. An old copy that lies untouched hides nothing."""
    paths = [unread.path for paper in papers for unread in paper.unread if unread.reason == "excluded"]
    excluded = [path for path in tex_files(Library(tree, ()), "") if is_excluded(path, exclude)]
    paths += [path for path in excluded if _source(tree, path).text != _source(base, path).text]
    return {path: _runs(_source(tree, path).text) for path in dict.fromkeys(paths)}


def _source(tree: Tree, path: str) -> Source:
    return lex(path, decode(tree.read(path) or b""))


def _line_of(block: Block, tree: Tree, path: str) -> int:
    source = _source(tree, path)
    return source.line(max(0, source.text.find(max(map(str.strip, block.text.split("\n")), key=len))))


def _finding(
    check: str, about: str, base: Paper, file: str, line: int, *, title: str, analysis: str, fix: str
) -> Finding:
    return Finding(
        id=finding_id(check, about),
        reviewer=SOURCE_CHECK,
        title=title,
        severity="major",
        type=check,
        file=file,
        line=line,
        end_line=line,
        quote="",
        analysis=analysis,
        suggested_fix=fix,
        confidence=1.0,
        opinion="confirmed",
        root=base.root,
        digest=fingerprint(check, about),
    )
