"""Recheck every hash, every reference and every chain."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bot.hashing import sha256
from bot.records.front_page import BADGE, FRONT_PAGE
from bot.records.schema import (
    Decision,
    Excerpt,
    Macros,
    Manifest,
    Receipt,
    Record,
    Review,
    Unfinished,
    Verification,
    Wording,
)
from bot.records.store import Shelf, Store, hash_of, intact, parse
from bot.source.tree import Tree

_KINDS: dict[str, type[Record]] = {
    kind.folder: kind
    for kind in (Manifest, Receipt, Review, Verification, Unfinished, Decision, Excerpt, Wording, Macros)
}
_PLAIN = ("reports", "transcripts", "prompts", "settings")
_BATCH = 2_000


@dataclass(frozen=True, order=True)
class Problem:
    path: str
    kind: str  # "edited", "truncated", "missing", "added", "chain", "artifact"; "unlisted" is no fault
    detail: str


@dataclass(frozen=True)
class Audited:
    files: int
    runs: int
    problems: list[Problem]


def audit_records(store: Store) -> Audited:
    problems: set[Problem] = set()
    listed: dict[str, str] = {}
    chain: dict[str, tuple[str, int, str | None]] = {}
    present: set[str] = set()
    unlisted: list[tuple[str, bool]] = []
    for shelf in (store.folder, *store.branches):
        local = shelf is store.folder
        held, named = set(shelf.paths()), dict[str, str]()
        pages: set[tuple[str, str]] = set()
        for path, data in _contents(shelf, sorted(held - {FRONT_PAGE, BADGE})):
            record = _checked(path, data)
            if isinstance(record, Problem):
                problems.add(record)
                continue
            named |= dict.fromkeys(_references(record), path)
            if isinstance(record, Manifest):
                chain[path] = record.line, record.sequence, record.previous
            if isinstance(record, Receipt):
                pages.update(record.pages.items())
            else:
                unlisted.append((path, local))
        named |= {name: "a receipt" for name, _ in pages}
        for name, data in shelf.read_many([FRONT_PAGE, BADGE]).items():
            if (name, sha256(data)) not in pages:
                problems.add(Problem(name, "edited", "no receipt has its hash"))
        present |= held
        # The branch must stand alone; the local folder may lean on it.
        problems.update(_missing(named, held) if not local else ())
        listed |= named
    problems.update(_missing(listed, present))
    for path, local in unlisted:
        if path not in listed:
            kind, cause = ("unlisted", ", as after a killed run") if local else ("added", "")
            problems.add(Problem(path, kind, f"no manifest or receipt lists it{cause}"))
    for path, (line, sequence, previous) in chain.items():
        expected = chain.get(previous, (line, sequence - 1))[:2] if previous else (line, 0)
        if expected != (line, sequence - 1):
            problems.add(
                Problem(path, "chain", f"it is run {sequence} of {line}, but does not follow the one before")
            )
    unique = {(problem.path, problem.kind): problem for problem in sorted(problems)}
    return Audited(len(present), len(chain), list(unique.values()))


def changed_artifacts(artifacts: Mapping[str, str], tree: Tree) -> Iterator[Problem]:
    for path, digest in artifacts.items():
        data = tree.read(path)
        if data is None or sha256(data) != digest:
            yield Problem(
                path, "artifact", f"it has {'gone' if data is None else 'changed'} since it was checked"
            )


def _contents(shelf: Shelf, paths: list[str]) -> Iterator[tuple[str, bytes]]:
    for start in range(0, len(paths), _BATCH):
        yield from shelf.read_many(paths[start : start + _BATCH]).items()


def _checked(path: str, data: bytes) -> Record | Problem | None:
    folder = path.partition("/")[0]
    if len(hash_of(path)) != 64 or folder not in (*_KINDS, *_PLAIN):
        return Problem(path, "added", "it is not a record")
    if not intact(path, data):
        cut = not data.endswith(b"}" if path.endswith(".json") else b"\n") and folder != "prompts"
        return Problem(
            path, "truncated" if cut else "edited", "its contents do not have the hash in its name"
        )
    if folder in _PLAIN:
        return None
    return parse(_KINDS[folder], path, data) or Problem(path, "added", "it is not a valid record")


def _references(record: Record | None) -> Iterator[str]:
    if isinstance(record, Receipt):
        yield from record.paths
    elif isinstance(record, Excerpt):
        yield record.text
    elif isinstance(record, Verification):
        yield from filter(None, (record.transcript, record.previous))
    elif isinstance(record, Manifest):
        yield from (*record.reviews, *record.verifications, *record.decisions, *record.prompts.values())
        yield from filter(None, (record.report, record.config, record.previous))
        for paper in record.papers:
            yield from (paper.macros, *(path for path, _ in paper.excerpts))


def _missing(named: Mapping[str, str], present: set[str]) -> Iterator[Problem]:
    return (Problem(path, "missing", f"{by} lists it") for path, by in named.items() if path not in present)
