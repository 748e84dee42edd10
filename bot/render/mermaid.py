"""What a change touches, as a small graph."""

from collections.abc import Sequence

from bot.latex.paper import Paper
from bot.records.schema import Outcome
from bot.render.markdown import fence
from bot.render.plain import one_line
from bot.render.results import owner, rests_on
from bot.render.wording import count, current

_MOST_NODES = 16
_MOST_EDGES = 32
_RESULTS = ("statement", "definition")


def change_graph(outcome: Outcome, papers: Sequence[Paper]) -> str:
    """Arrows lead from a changed result to those that rest on it. Empty if no result is affected."""
    labels: dict[tuple[str, str], list[str]] = {}
    edges: list[tuple[tuple[str, str], tuple[str, str]]] = []
    changed, faulty = set(), set()
    for paper in papers:
        root, uses = paper.root, rests_on(paper)
        causes = [cause for cause in outcome.changes if cause.root == root and cause.block in paper.by_id]
        edits = [cause for cause in causes if cause.reason in ("edited", "new")]
        for cause in (*edits, *causes):
            result = paper.by_id[owner(paper, cause.block)]
            if result.kind in _RESULTS:
                what = f"proof {cause.reason}" if result.id != cause.block else cause.reason
                labels.setdefault((root, result.id), [result.name, what if cause in edits else "affected"])
        changed |= {(root, owner(paper, cause.block)) for cause in edits}
        # Nothing rests on a proof, so only an edit to the statement itself leads anywhere.
        restated = {cause.block for cause in causes if cause in edits or cause.reason.startswith("macro ")}
        edges += [((root, used), (root, by)) for by in uses for used in uses[by] if used in restated]
        found = (f for f in current(outcome.findings) if f.root == root and f.block in paper.by_id)
        faulty |= {(root, owner(paper, finding.block)) for finding in found}
    if not labels:
        return ""
    names = {node: f"n{index}" for index, node in enumerate([*labels][:_MOST_NODES])}
    lines = ["flowchart LR"]
    for node, name in names.items():
        title, note = labels[node]
        label = f"{_text(title)}<br>{note}{', open finding' if node in faulty else ''}"
        lines.append(
            f'  {name}["{label}"]{":::open" if node in faulty else ":::changed" * (node in changed)}'
        )
    lines += [f"  {names[a]} --> {names[b]}" for a, b in edges if a in names and b in names][:_MOST_EDGES]
    if hidden := len(labels) - len(names):
        lines.append(f'  more["and {count(hidden, "more result")}"]')
    lines += [
        "  classDef changed stroke:#0969da,stroke-width:3px",
        "  classDef open stroke:#cf222e,stroke-width:3px",
    ]
    return fence("\n".join(lines), "mermaid")


def _text(name: str) -> str:
    """Mermaid gives quotes, entities, backticks and dollars a meaning even inside a label."""
    kept = "".join(c if c.isalnum() or c in ".,()'-" else " " for c in name)
    return one_line(kept)[:48]
