"""The working files of a repository or folder."""

import os
from functools import cached_property
from pathlib import Path

from bot.errors import InputError
from bot.source.limits import refuse_if_large

_TOOL_FOLDERS = {"node_modules", "__pycache__", "site-packages", "lake-packages"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


class FolderTree:
    """Each file is read once, so that what is hashed is what was reviewed."""

    def __init__(self, top: Path) -> None:
        self._top = top.resolve()
        self._contents: dict[str, bytes | None] = {}

    def files(self) -> tuple[str, ...]:
        return self._files

    def read(self, path: str) -> bytes | None:
        if path not in self._contents:
            self._contents.setdefault(path, self._load(path))
        return self._contents[path]

    @cached_property
    def _files(self) -> tuple[str, ...]:
        found: list[str] = []
        for folder, folders, names in os.walk(self._top):
            here = Path(folder).relative_to(self._top)
            # A virtual environment, or another checkout (a worktree, a Lean dependency) in a hidden folder.
            hidden_checkout = any(part[0] == "." for part in here.parts) and ".git" in folders + names
            if here.parts and (hidden_checkout or _ENVIRONMENT_MARKS.intersection(folders + names)):
                folders.clear()
                continue
            folders[:] = [name for name in folders if name not in _TOOL_FOLDERS and name != ".git"]
            prefix = f"{here.as_posix()}/" if here.parts else ""
            found += [prefix + name for name in names if name != ".git"]
        return tuple(sorted(found))

    def _load(self, path: str) -> bytes | None:
        if "\0" in path:
            return None
        file = Path(os.path.realpath(self._top / path))
        # os.path.isfile, unlike Path.is_file, is false for a name that is too long.
        if not file.is_relative_to(self._top) or not os.path.isfile(file):  # noqa: PTH113
            return None
        if ".git" in (part.lower() for part in file.relative_to(self._top).parts):
            return None
        try:
            refuse_if_large(path, file.stat().st_size)
            return file.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from error
