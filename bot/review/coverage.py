"""Whether the records cover a commit's text."""

from collections.abc import Mapping

from bot.config import load_config
from bot.records.history import runs_at
from bot.records.store import Store
from bot.review.job import Job
from bot.review.packets import described
from bot.review.plan import Plan
from bot.source.tree import Tree


def coverage(tree: Tree, commit: str, scope: str, store: Store) -> tuple[list[str], Mapping[str, str]]:
    """What has no current review, and the hashes of the artifacts that were checked for this text."""
    recorded = next((config for run in runs_at(store, commit) if (config := run.config(store))), None)
    plan = Plan(Job(tree, recorded or load_config(tree), tree, "audit/commit", scope), store)
    version = plan.version
    gaps = [f"{described([passage])}, by {', '.join(roles)}" for passage, roles in version.stale().items()]
    gaps += [
        f"{part.role.name}'s audit of {part.name}" for part in version.parts if not version.has(part.key)
    ]
    gaps += [f"the second opinion on {task.subject}" for task in plan.opinions()]
    gaps += [f"the deep verification of {target[0].block.name}" for target in plan.deep_targets()]
    gaps += [
        f"the input {unread.path} ({unread.file}:{unread.line}), which could not be read"
        for paper in plan.corpus.papers
        for unread in paper.unread
        if unread.reason != "excluded"
    ]
    return gaps, plan.artifacts()
