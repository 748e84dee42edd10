"""Writing to the author's files, without losing or committing any of their own work."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import git

from bot.errors import InputError
from bot.source.tree import Tree
from bot.source.workspace import Workspace


@dataclass(frozen=True)
class Edited:
    """A tree as it would be with some files replaced."""

    tree: Tree
    after: Mapping[str, bytes]

    def files(self) -> Sequence[str]:
        return self.tree.files()

    def read(self, path: str) -> bytes | None:
        return self.after.get(path) or self.tree.read(path)

    @property
    def before(self) -> dict[str, bytes]:
        return {path: self.tree.read(path) or b"" for path in self.after}


class Worktree:
    def __init__(self, workspace: Workspace) -> None:
        self._top = workspace.top
        self._repo = workspace.repo("HEAD") if workspace.git_dir else None
        self._original: dict[Path, bytes] = {}
        self._written: dict[Path, bytes] = {}
        self._mixed: set[Path] = set()  # files that also hold uncommitted work of the author's

    def exchange(self, expected: Mapping[str, bytes], contents: Mapping[str, bytes]) -> bool:
        """Replace all the files, or none if one has been saved since it was read."""
        files = {(self._top / path).resolve(): path for path in contents}
        if any(_held(file) != expected[path] for file, path in files.items()):
            return False
        for file, path in files.items():
            known = self._written.get(file) == expected[path] or (
                file not in self._written and self._clean(file)
            )
            self._mixed |= set() if known else {file}
            self._original.setdefault(file, expected[path])
        written = {file: contents[path] for file, path in files.items()}
        _write(written)
        self._written |= written
        return True

    def obstacle(self) -> str:
        """Why the edits cannot be committed, if so."""
        if self._repo is None:
            return "this is not a git repository"
        mixed = [f for f in self.changed() if f in self._mixed or _held(f) != self._written[f]]
        names = ", ".join(file.relative_to(self._top).as_posix() for file in mixed)
        return names and f"you have uncommitted changes of your own in {names}"

    def commit(self, message: str) -> str:
        """Commit the edited files alone, whatever else is staged. Returns the commit."""
        assert self._repo is not None
        try:
            self._repo.git.commit("--only", "-m", message, "--", *map(self._spec, self.changed()))
        except git.GitCommandError as error:
            said = error.stderr.strip().removeprefix("stderr: ")
            raise InputError(f"git did not commit ({said}); the edits are still in your files") from error
        return self._repo.head.commit.hexsha

    def changed(self) -> list[Path]:
        return [file for file, data in self._written.items() if data != self._original[file]]

    def _clean(self, file: Path) -> bool:
        if self._repo is None:
            return False
        # Any tag but H marks a file whose changes `git status` does not show.
        tracked = self._repo.git.ls_files("-v", "--", self._spec(file)).startswith("H ")
        return bool(tracked) and not self._repo.git.status("--porcelain", "--", self._spec(file))

    def _spec(self, file: Path) -> str:
        return f":(literal){file.relative_to(self._top).as_posix()}"


def _held(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _write(contents: Mapping[Path, bytes]) -> None:
    """All are drafted before any is renamed, so that a full disk cannot leave half an edit."""
    drafts = {}
    try:
        with ExitStack() as folders:
            for file, data in contents.items():
                folder = folders.enter_context(tempfile.TemporaryDirectory(dir=file.parent, prefix="."))
                drafts[file] = Path(folder, "draft")
                drafts[file].write_bytes(data)
                shutil.copymode(file, drafts[file])
            for file, draft in drafts.items():
                draft.replace(file)
    except OSError as error:
        raise InputError(f"{file}: cannot be written ({error.strerror})") from error
