"""Immutable files named by their SHA-256, in a local folder and on the records branch."""

import json
import os
import re
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import ValidationError

from bot.errors import InputError
from bot.hashing import sha256
from bot.records.schema import FORMAT, Receipt, Record, Review

R = TypeVar("R", bound=Record)
_KEYS = re.compile(rb'"keys":\[([^\]]*)\]')


class Shelf(Protocol):
    """One place that holds records."""

    def paths(self) -> Iterable[str]: ...

    def read_many(self, paths: Sequence[str]) -> Mapping[str, bytes]:
        """The contents of those of the paths that are here."""
        ...


class Folder:
    def __init__(self, top: Path) -> None:
        self.top = top

    def paths(self) -> Iterator[str]:
        for folder, _, names in os.walk(self.top):
            prefix = Path(folder).relative_to(self.top)
            yield from ((prefix / name).as_posix() for name in names if not name.startswith("."))

    def read_many(self, paths: Sequence[str]) -> Mapping[str, bytes]:
        files = {}
        for path in paths:
            with suppress(OSError):
                files[path] = (self.top / path).read_bytes()
        return files

    def write(self, path: str, data: bytes) -> None:
        file = self.top / path
        # Not `tempfile`, whose files a co-author who shares the repository could not read.
        draft = file.with_name(f".{uuid.uuid4().hex}")
        with self._writing(file.parent):
            draft.write_bytes(data)
            draft.replace(file)

    def check_writable(self) -> None:
        """Before paying for what could not be kept."""
        with self._writing(self.top):
            tempfile.TemporaryFile(dir=self.top, prefix=".").close()

    @contextmanager
    def _writing(self, folder: Path) -> Iterator[None]:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise InputError(
                f"{self.top}: cannot write records ({error.strerror}); set LEMMATA_RECORDS to another folder"
            ) from error


def encoded(record: Record) -> bytes:
    fields = {"format": record.format} | record.model_dump(exclude_defaults=True)
    # A lone surrogate, as from a name that is not UTF-8, would make the record unreadable.
    return json.dumps(fields, separators=(",", ":"), ensure_ascii=False).encode(errors="replace")


def path_for(folder: str, data: bytes, suffix: str) -> str:
    name = sha256(data)
    # GitHub lists at most 1,000 files of a folder, and git rewrites a whole folder to add one.
    return f"{folder}/{name}{suffix}" if "/" in folder else f"{folder}/{name[:2]}/{name}{suffix}"


def hash_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def intact(path: str, data: bytes) -> bool:
    return hash_of(path) == sha256(data)


def parse(kind: type[R], path: str, data: bytes) -> R | None:
    try:
        record = kind.model_validate_json(data)
        version = record.format
    except ValidationError:
        found = re.match(rb'\s*\{\s*"format":\s*(\d{1,9})', data)
        record, version = None, int(found[1]) if found else FORMAT
    if version > FORMAT:
        raise InputError(f"{path}: record format {version} is newer than this Lemmata reads; upgrade it")
    return record


class Store:
    """Reads every shelf and writes to the folder. A damaged file counts as absent."""

    def __init__(self, folder: Folder, branches: Sequence[Shelf] = ()) -> None:
        self.folder = folder
        self.branches = tuple(branches)
        self._held = [(shelf, set(shelf.paths())) for shelf in (folder, *branches)]
        self._data: dict[str, bytes] = {}
        self._reviews: dict[str, Review | None] = {}
        self._unsealed: list[str] = []

    def paths(self, folder: str) -> list[str]:
        prefix = f"{folder}/"
        return sorted({path for _, held in self._held for path in list(held) if path.startswith(prefix)})

    def read_many(self, paths: Sequence[str]) -> dict[str, bytes]:
        for shelf, held in self._held:
            if wanted := [path for path in paths if path in held and path not in self._data]:
                self._data |= {p: data for p, data in shelf.read_many(wanted).items() if intact(p, data)}
        return {path: self._data[path] for path in paths if path in self._data}

    def read(self, path: str) -> bytes | None:
        return self.read_many([path]).get(path)

    def load(self, kind: type[R], path: str) -> R | None:
        return None if (data := self.read(path)) is None else parse(kind, path, data)

    def every(self, kind: type[R]) -> dict[str, R]:
        files = self.read_many(self.paths(kind.folder)).items()
        return {path: record for path, data in files if (record := parse(kind, path, data))}

    def write(self, folder: str, data: bytes, suffix: str) -> str:
        path = path_for(folder, data, suffix)
        if self.read(path) is None:
            self.folder.write(path, data)
            self._data[path] = data
            self._held[0][1].add(path)
            self._unsealed.append(path)
        return path

    def save(self, record: Record, folder: str | None = None) -> str:
        path = self.write(folder or record.folder, encoded(record), ".json")
        if isinstance(record, Review):
            self._reviews[path] = record
            for key in record.keys:
                self._by_key[key].add(path)
        return path

    def seal(self) -> None:
        """Write a receipt for what this store has added since its last one."""
        if self._unsealed:
            self.save(Receipt(paths=tuple(sorted(self._unsealed))))
            self._unsealed = []

    def reviews(self, key: str) -> dict[str, Review]:
        """Usually one; several when two runs read the same text at once."""
        paths = sorted(self._by_key.get(key, ()))
        for path in paths:
            if path not in self._reviews:
                self._reviews[path] = self.load(Review, path)
        return {path: review for path in paths if (review := self._reviews[path])}

    @cached_property
    def _by_key(self) -> defaultdict[str, set[str]]:
        # Scanning beats an index file: nothing mutable to merge, and only matches are parsed.
        index: defaultdict[str, set[str]] = defaultdict(set)
        for path, data in self.read_many(self.paths(Review.folder)).items():
            if keys := _KEYS.search(data):
                for key in keys[1].decode().split('"')[1::2]:
                    index[key].add(path)
        return index
