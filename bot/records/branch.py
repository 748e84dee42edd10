"""The records branch, read and written with git's plumbing. The checkout is never touched."""

import random
import tempfile
import threading
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import git

from bot.hashing import sha256
from bot.records.front_page import FRONT_PAGE, pages
from bot.records.schema import Receipt
from bot.records.store import Store, encoded, intact, path_for

BRANCH = "lemmata/records"
FETCHED = f"refs/remotes/origin/{BRANCH}"
_COMMITTER = "Lemmata <lemmata@users.noreply.github.com>"
# A lost race means that another run made progress, so it is tried again more often than a failure.
_MOST_RACES, _MOST_FAILURES = 40, 3
_NETWORK_SECONDS = 300


class RecordsError(Exception):
    """The records branch could not be fetched or pushed."""


class Branch:
    """The branch at one commit."""

    def __init__(self, repo: git.Repo, commit: str) -> None:
        self.repo, self.commit = repo, commit
        rows = (
            row.partition("\t") for row in repo.git.ls_tree("-r", "-z", "--full-tree", commit).split("\0")
        )
        self._blobs = {path: head[12:] for head, _, path in rows if head[7:11] == "blob"}
        self._reader, self._reading = git.Git(repo.working_dir), threading.Lock()

    def paths(self) -> Iterable[str]:
        return self._blobs.keys()

    def read_many(self, paths: Sequence[str]) -> Mapping[str, bytes]:
        wanted = [path for path in paths if path in self._blobs]
        if len(wanted) <= 1:
            # Saving a paper looks its hundreds of pieces up one by one: keep one process for those.
            with self._reading, suppress(ValueError):
                return {path: self._reader.get_object_data(self._blobs[path])[3] for path in wanted}
            return {}
        names = "".join(f"{self._blobs[path]}\n" for path in wanted).encode()
        output = _piped(self.repo, names, "cat-file", "--batch", "--buffer")
        files, offset = {}, 0
        for path in wanted:
            start = output.index(b"\n", offset) + 1
            size, offset = output[offset:start].split()[-1], start
            if size.isdigit():
                files[path] = output[start : start + int(size)]
                offset += int(size) + 1
        return files


def tips(repo: git.Repo, *refs: str) -> list[str]:
    return list(dict.fromkeys(repo.git.for_each_ref("--format=%(objectname)", *refs).split()))


def fetch_records(repo: git.Repo) -> None:
    # As a pattern, the refspec is no error before the branch exists.
    refspec = f"+refs/heads/{BRANCH}*:{FETCHED}*"
    options = (
        "--quiet",
        "--prune",
        "--no-tags",
        "--no-write-fetch-head",
        "--no-auto-gc",
        "--no-recurse-submodules",
    )
    for attempt in range(1, _MOST_FAILURES + 1):
        try:
            repo.git.fetch(*options, "origin", refspec, kill_after_timeout=_NETWORK_SECONDS)
        except git.GitCommandError as error:
            if attempt == _MOST_FAILURES:
                raise RecordsError(f"could not fetch {BRANCH}: {_cause(error)}") from None
            time.sleep(0.2 * attempt)
        else:
            return


def push_records(repo: git.Repo, store: Store) -> None:
    """Add to the branch whatever the store's folder has and it lacks, on top of anything pushed meanwhile."""
    held = [path for path in store.folder.paths() if not path.startswith(Receipt.folder)]
    files = {path: data for path, data in store.folder.read_many(held).items() if intact(path, data)}
    known = {shelf.commit: shelf for shelf in store.branches if isinstance(shelf, Branch)}
    failures = 0
    for _ in range(_MOST_RACES):
        tip = tips(repo, FETCHED)
        branches = [known.get(commit) or Branch(repo, commit) for commit in tip]
        there = branches[0].read_many([*files, FRONT_PAGE]) if branches else {}
        new = {path: data for path, data in files.items() if there.get(path) != data}
        if not new:
            return
        front = pages(Store(store.folder, branches), new, there.get(FRONT_PAGE, b""))
        hashes = {name: sha256(data) for name, data in front.items()}
        receipt = encoded(Receipt(paths=tuple(sorted(new)), pages=hashes))
        commit = _commit(repo, tip, {**new, **front, path_for(Receipt.folder, receipt, ".json"): receipt})
        try:
            refspec = f"{commit}:refs/heads/{BRANCH}"
            repo.git.push("--quiet", "--no-verify", "origin", refspec, kill_after_timeout=_NETWORK_SECONDS)
        except git.GitCommandError as error:
            time.sleep(random.uniform(0, 0.4))
            fetch_records(repo)
            failures += tips(repo, FETCHED) == tip
            if failures == _MOST_FAILURES:
                raise RecordsError(f"could not push {BRANCH}: {_cause(error)}") from None
        else:
            repo.git.update_ref(FETCHED, commit)
            return
    raise RecordsError(f"could not push {BRANCH}: other runs kept moving it")


def _commit(repo: git.Repo, parents: Sequence[str], files: Mapping[str, bytes]) -> str:
    ref, message = f"refs/lemmata/{uuid.uuid4().hex}", "Add review records\n"
    head = f"commit {ref}\nmark :1\ncommitter {_COMMITTER} now\ndata {len(message)}\n{message}"
    stream = [head.encode(), *(f"from {parent}\n".encode() for parent in parents)]
    for path, data in files.items():
        stream += [f"M 100644 inline {path}\ndata {len(data)}\n".encode(), data, b"\n"]
    stream.append(b"\nget-mark :1\n")
    commit = _piped(repo, b"".join(stream), "fast-import", "--quiet", "--date-format=now").decode().strip()
    repo.git.update_ref("-d", ref)
    return commit


def _piped(repo: git.Repo, data: bytes, command: str, *arguments: str) -> bytes:
    with tempfile.TemporaryFile() as source:
        source.write(data)
        source.seek(0)
        run = getattr(repo.git, command.replace("-", "_"))
        output: bytes = run(*arguments, istream=source, stdout_as_string=False, strip_newline_in_stdout=False)
    return output


def _cause(error: git.GitCommandError) -> str:
    return " ".join(str(error.stderr).split()).removeprefix("stderr: ").strip("'")[:400]
