"""Finding the file that a name in a paper stands for."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

from bot.errors import InputError
from bot.hashing import sha256
from bot.source.text import decode
from bot.source.tree import Tree

_BUILD_SCRIPT = re.compile(r"(?:makefile|latexmkrc|justfile|\.(?:mk|sh|ya?ml))$", re.IGNORECASE)
_DEFINITION = re.compile(r"\\(?:def|let|newcommand)\{?\\+([a-zA-Z]+)")


def clean_path(path: str) -> str:
    """A path from lemmata.toml, however it was typed."""
    return posixpath.normpath(path.strip().replace("\\", "/")).lstrip("/")


def is_excluded(path: str, patterns: Iterable[str]) -> bool:
    """A pattern names a file or folder from the top; one without a slash matches at any depth."""
    parts = _folded(path).split("/")
    above = ["/".join(parts[: count + 1]) for count in range(len(parts))]
    for typed in patterns:
        pattern = _folded(clean_path(typed))
        names = above if "/" in typed.replace("\\", "/").rstrip("/ ") else parts
        shapes = {pattern, pattern.replace("**/", ""), f"{pattern}.tex"}
        if any(name == shape or fnmatchcase(name, shape) for name in names for shape in shapes):
            return True
    return False


def leaves_tree(path: str) -> bool:
    return path.startswith(("/", "../", "~/", "|")) or path == ".." or path[1:3] in (":/", ":\\")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


class Library:
    """The files of one tree, decoded once for all its papers."""

    def __init__(self, tree: Tree, exclude: Sequence[str]) -> None:
        self.tree, self.exclude = tree, exclude
        self._texts: dict[str, str | None] = {}

    @cached_property
    def listed(self) -> frozenset[str]:
        return frozenset(self.tree.files())

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {_folded(path): path for path in reversed(self.tree.files())}

    @cached_property
    def build_flags(self) -> dict[str, str]:
        """The names that a build script defines as it starts TeX, each with that script."""
        scripts = [path for path in self.tree.files() if _BUILD_SCRIPT.search(path)]
        flags = {}
        for path in scripts:
            with suppress(InputError):  # too large to be a script
                flags.update(dict.fromkeys(_DEFINITION.findall(self.text(path) or ""), path))
        return flags

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            data = self.tree.read(path)
            self._texts[path] = None if data is None else decode(data)
        return self._texts[path]

    def find(self, name: str, folders: Iterable[str], suffixes: Sequence[str]) -> str | None:
        places = [posixpath.normpath(posixpath.join(folder, name)) for folder in folders]
        paths = [place + suffix for place in places if not leaves_tree(place) for suffix in suffixes]
        for path in paths:
            # A file beneath a linked folder is not listed, but can be read.
            if path in self.listed or self.text(path) is not None:
                return path
        # Authors on macOS and Windows never notice a difference in case.
        return next(filter(None, (self._by_folded_name.get(_folded(path)) for path in paths)), None)


def search_folders(root: str) -> tuple[str, ...]:
    """Where TeX may have been started: the root's folder, the top, or a folder between them."""
    parts = root.split("/")[:-1]
    between = ["/".join(parts[:count]) for count in range(len(parts) - 1, 0, -1)]
    return tuple(dict.fromkeys(["/".join(parts), "", *between]))


class Files:
    """The files of one paper."""

    def __init__(self, library: Library, root: str) -> None:
        self.library, self.root = library, root
        self.folders = search_folders(root)
        self.hashes: dict[str, str] = {}
        self.inputs = self.characters = self.reread = 0

    def build_defines(self, name: str) -> bool:
        script = self.library.build_flags.get(name)
        return script is not None and self.read(script) is not None

    def read(self, path: str) -> str | None:
        text = self.library.text(path)
        if text is not None and path not in self.hashes:
            self.hashes[path] = sha256(self.library.tree.read(path) or b"")
        return text
