"""A paper's results, and which rest on which."""

from bot.latex.paper import Paper


def owner(paper: Paper, block: str) -> str:
    """The result that a block belongs to: for a proof, its statement."""
    proves = paper.by_id[block].proves
    return proves if proves and proves in paper.by_id else block


def rests_on(paper: Paper) -> dict[str, list[str]]:
    """For each block but a statement's proof, the others that it or its proofs use."""
    uses: dict[str, dict[str, None]] = {}
    for block in paper.blocks:
        result = owner(paper, block.id)
        used = (owner(paper, other) for other in block.depends_on if other in paper.by_id)
        uses.setdefault(result, {}).update(dict.fromkeys(other for other in used if other != result))
    return {result: list(used) for result, used in uses.items()}
