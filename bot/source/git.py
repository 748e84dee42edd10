"""One commit, read from git's objects and never from a checkout."""

import os
import posixpath
import threading
from typing import NamedTuple

import git

from bot.errors import InputError
from bot.source.limits import refuse_if_large

_LINK_MODE = b"120000"
_MOST_LINKS = 40
# A repository talks to one `git cat-file` process, which all its trees share.
_OBJECTS = threading.Lock()


class _Entry(NamedTuple):
    sha: str
    is_link: bool


class GitTree:
    def __init__(self, repo: git.Repo, commit: str) -> None:
        self._repo = repo
        self.commit = resolve_commit(repo, commit)
        listing: bytes = repo.git.ls_tree("-r", "-z", "--full-tree", self.commit, stdout_as_string=False)
        self._entries: dict[str, _Entry] = {}
        for row in filter(None, listing.split(b"\0")):
            head, _, name = row.partition(b"\t")
            mode, kind, sha = head.split()
            if kind == b"blob":
                self._entries[os.fsdecode(name)] = _Entry(sha.decode(), mode == _LINK_MODE)
        self._files = tuple(sorted(self._entries))
        self._blobs: dict[str, bytes] = {}

    def files(self) -> tuple[str, ...]:
        return self._files

    def read(self, path: str) -> bytes | None:
        real = self._followed(path)
        return self._blob(real) if real in self._entries else None

    def _followed(self, path: str) -> str:
        """The path with its links followed; "" if it leaves the tree."""
        done: list[str] = []
        todo = path.split("/")[::-1]
        links = 0
        while todo and not posixpath.isabs(path) and links <= _MOST_LINKS:
            part = todo.pop()
            if part == "..":
                if not done:
                    return ""
                done.pop()
            elif part not in ("", "."):
                here = "/".join([*done, part])
                if here in self._entries and self._entries[here].is_link:
                    path = os.fsdecode(self._blob(here))
                    todo += path.split("/")[::-1]
                    links += 1
                else:
                    done.append(part)
        return "" if todo else "/".join(done)

    def _blob(self, path: str) -> bytes:
        sha = self._entries[path].sha
        with _OBJECTS:
            if sha not in self._blobs:
                refuse_if_large(path, self._repo.git.get_object_header(sha)[2])
                self._blobs[sha] = self._repo.git.get_object_data(sha)[3]
            return self._blobs[sha]


def resolve_commit(repo: git.Repo, ref: str) -> str:
    try:
        return str(repo.git.rev_parse("--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"))
    except git.GitCommandError as error:
        raise InputError(f"{ref}: no such commit or branch here; check its name, or fetch it") from error


def merge_base(repo: git.Repo, ref: str, other: str) -> str:
    try:
        return str(repo.git.merge_base(resolve_commit(repo, ref), resolve_commit(repo, other)))
    except git.GitCommandError as error:
        raise InputError(
            f"{ref}: shares no history with {other}; in a shallow clone, run git fetch --unshallow"
        ) from error
