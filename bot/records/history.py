"""Manifests, chained along lines: one line for each pull request and each branch."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

from bot.config import Config
from bot.hashing import fingerprint
from bot.latex.paper import Paper
from bot.records.schema import Manifest
from bot.records.snapshot import load_paper
from bot.records.store import Store, hash_of


@dataclass(frozen=True)
class Run:
    path: str
    manifest: Manifest

    @property
    def report_hash(self) -> str:
        return hash_of(self.manifest.report)

    def papers(self, store: Store) -> tuple[Paper, ...]:
        """Those whose text is intact in the records."""
        return tuple(paper for snapshot in self.manifest.papers if (paper := load_paper(store, snapshot)))

    def config(self, store: Store) -> Config | None:
        """The settings that the run was made under."""
        data = store.read(self.manifest.config)
        return Config.model_validate_json(data) if data else None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def runs(store: Store, line: str) -> Iterator[Run]:
    """Newest first, parsed only as far as the caller reads."""
    for path in reversed(store.paths(_folder(line))):
        if manifest := store.load(Manifest, path):
            yield Run(path, manifest)


def last_run(store: Store, line: str) -> Run | None:
    return next(runs(store, line), None)


def newest_runs(store: Store, kind: str = "") -> list[Run]:
    """The last run of every line, or of every line of one kind; newest first."""
    tips = {
        path.rsplit("/", 2)[0]: path for path in store.paths(f"{Manifest.folder}/{kind}".rstrip("/"))
    }.values()
    store.read_many(list(tips))
    found = [Run(path, manifest) for path in tips if (manifest := store.load(Manifest, path))]
    return sorted(found, key=lambda run: run.manifest.time, reverse=True)


def runs_at(store: Store, commit: str) -> list[Run]:
    """Newest first."""
    files = store.read_many(store.paths(Manifest.folder)).items()
    paths = [path for path, data in files if f'"commit":"{commit}"'.encode() in data]
    found = [Run(path, manifest) for path in paths if (manifest := store.load(Manifest, path))]
    return sorted(found, key=lambda run: run.manifest.time, reverse=True)


def append(store: Store, manifest: Manifest) -> Run:
    """Chain the manifest to the end of its line."""
    folder = _folder(manifest.line)
    last = last_run(store, manifest.line)
    sequence = last.manifest.sequence + 1 if last else 1
    chained = manifest.model_copy(
        update={"sequence": sequence, "previous": last and last.path, "time": now()}
    )
    return Run(store.save(chained, f"{folder}/{sequence:06}"), chained)


def _folder(line: str) -> str:
    kind, _, name = line.partition("/")
    safe = quote(name, safe="", errors="replace").replace(".", "%2E")
    # A file's name takes 255 bytes, and quoting makes six of a Cyrillic letter.
    return f"{Manifest.folder}/{kind}/{safe if len(safe) <= 120 else fingerprint(name)}"
