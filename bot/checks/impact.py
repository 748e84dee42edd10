"""Which statements an edit changed, and which results rest on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from bot.latex.paper import Block, Paper

_RESULTS = ("statement", "definition")


@dataclass(frozen=True, slots=True)
class Change:
    how: Literal["changed", "added", "removed"]
    block: Block  # in the base, if it was removed
    direct: tuple[Block, ...]  # results whose statement or proof uses it
    indirect: tuple[Block, ...]  # results that rest on those


def changes(papers: Sequence[Paper], base_papers: Sequence[Paper]) -> list[Change]:
    found: dict[tuple[str, str], Change] = {}
    for change in _changes(papers, base_papers):
        found.setdefault((change.block.file, change.block.digest), change)
    return list(found.values())


def _changes(papers: Sequence[Paper], base_papers: Sequence[Paper]) -> Iterator[Change]:
    old = [block for paper in base_papers for block in paper.blocks if block.kind in _RESULTS]
    new = [block for paper in papers for block in paper.blocks if block.kind in _RESULTS]
    old_digests, new_digests = {block.digest for block in old}, {block.digest for block in new}
    gone = {_identity(block) for block in old if block.digest not in new_digests}
    come = {_identity(block) for block in new if block.digest not in old_digests}
    for paper in papers:
        users = _users(paper)
        for block in paper.blocks:
            if block.kind in _RESULTS and block.digest not in old_digests:
                yield _change("changed" if _identity(block) in gone else "added", block, paper, users)
    for paper in base_papers:
        users = _users(paper)
        for block in paper.blocks:
            if block.kind in _RESULTS and block.digest not in new_digests and _identity(block) not in come:
                yield _change("removed", block, paper, users)


def _identity(block: Block) -> str:
    return block.label or f"{block.file} {block.name}"


def _users(paper: Paper) -> dict[str, dict[str, None]]:
    users: dict[str, dict[str, None]] = {}
    for block in paper.blocks:
        result = block.proves or block.id
        if paper.by_id[result].kind in _RESULTS:
            for used in block.depends_on:
                users.setdefault(used, {})[result] = None
    return users


def _change(
    how: Literal["changed", "added", "removed"], block: Block, paper: Paper, users: dict[str, dict[str, None]]
) -> Change:
    direct = [user for user in users.get(block.id, ()) if user != block.id]
    reached, seen = list(direct), {block.id, *direct}
    for result in reached if how != "added" else ():
        further = [user for user in users.get(result, ()) if user not in seen]
        seen.update(further)
        reached += further
    resting = tuple(paper.by_id[result] for result in reached)
    return Change(how, block, resting[: len(direct)], resting[len(direct) :])
