"""Where a workspace's records are kept: never among the paper's files."""

import os
from pathlib import Path

from bot.hashing import fingerprint
from bot.records.store import Folder, Store
from bot.source.workspace import Workspace


def records_folder(workspace: Workspace) -> Path:
    if chosen := os.environ.get("LEMMATA_RECORDS"):
        return Path(chosen)
    if workspace.git_dir:
        return workspace.git_dir / "lemmata" / "records"
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return state / "lemmata" / f"{workspace.top.name}-{fingerprint(str(workspace.top))[:12]}" / "records"


def open_store(workspace: Workspace) -> Store:
    """The local records, and the records branch as it was last fetched."""
    folder = Folder(records_folder(workspace))
    if workspace.git_dir is None:
        return Store(folder)
    from bot.records.branch import BRANCH, FETCHED, Branch, tips

    repo = workspace.repo(BRANCH)
    return Store(folder, [Branch(repo, tip) for tip in tips(repo, FETCHED, f"refs/heads/{BRANCH}")])
