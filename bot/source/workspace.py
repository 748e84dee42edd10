"""What a PATH on the command line stands for."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bot.errors import InputError
from bot.source.folder import FolderTree
from bot.source.tree import Tree

if TYPE_CHECKING:
    import git

    from bot.source.git import GitTree


@dataclass(frozen=True)
class Workspace:
    top: Path  # the repository's root or, outside a repository, the folder given
    scope: str  # PATH relative to `top`; "" for `top` itself
    git_dir: Path | None  # the one that all worktrees share
    tree: Tree  # the working files

    def commit(self, ref: str) -> "GitTree":
        from bot.source.git import GitTree

        return GitTree(self.repo(ref), ref)

    def base(self, ref: str) -> "GitTree":
        """Where HEAD branched from `ref`."""
        from bot.source.git import GitTree, merge_base

        repo = self.repo(ref)
        return GitTree(repo, merge_base(repo, ref, "HEAD"))

    def repo(self, ref: str) -> "git.Repo":
        import git

        try:
            return git.Repo(self.top, expand_vars=False)
        except git.InvalidGitRepositoryError as error:
            raise InputError(f"{self.top}: not in a git repository, so there is no commit {ref}") from error


def open_workspace(path: Path) -> Workspace:
    if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises for a name that is too long)
        raise InputError(f"{path}: no such file or folder")
    if path.is_file() and path.suffix.lower() == ".pdf":
        raise InputError(f"{path}: Lemmata reads LaTeX source, not PDF; give the .tex file or its folder")
    real = path.resolve()
    folder = real if real.is_dir() else real.parent
    repositories = ((above, _git_dir(above)) for above in (folder, *folder.parents))
    top, git_dir = next((found for found in repositories if found[1]), (folder, None))
    return Workspace(top, "/".join(real.relative_to(top).parts), git_dir, FolderTree(top))


def _git_dir(folder: Path) -> Path | None:
    """Found from the files, since importing GitPython takes longer than checking a paper."""
    own = folder / ".git"
    if own.is_file():
        own = folder / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    if not (own / "HEAD").is_file():
        return None
    common = own / "commondir"
    return (own / os.fsdecode(common.read_bytes()).strip() if common.is_file() else own).resolve()
