"""A read-only view of one version of a repository or folder."""

from collections.abc import Sequence
from typing import Protocol


class Tree(Protocol):
    """Paths are POSIX and relative to the top. Nothing outside the top can be reached."""

    def files(self) -> Sequence[str]:
        """Every file, sorted."""
        ...

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if it is absent or lies outside the tree."""
        ...
