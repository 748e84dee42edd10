"""A folder of known errors: `cases.jsonl`, and for each case `before.tex` and its fix, `after.tex`."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from pydantic import BaseModel, PositiveInt, ValidationError

from bot.errors import InputError
from bot.source.text import decode
from bot.source.tree import Tree

INDEX = "cases.jsonl"
Lines = tuple[int, int]


class _Entry(BaseModel):
    id: str
    lines: tuple[PositiveInt, PositiveInt] | None  # required, so that a misspelt key is no correct text
    description: str = ""


@dataclass(frozen=True)
class Case:
    id: str
    description: str
    before: bytes
    lines: Lines | None = None  # of the error; None for a correct text, which has no fix either
    after: bytes = b""

    def fixed_lines(self) -> Lines | None:
        """The lines of the fix that stand where the error stood, with whatever was inserted beside them."""
        if self.lines is None:
            return None
        first, last = self.lines[0] - 1, self.lines[1]
        old, new = (decode(data).split("\n") for data in (self.before, self.after))
        ends: list[int] = []
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if kind == "equal" and start < last and first < end:
                ends += [max(start, first) - start + new_start + 1, min(end, last) - start + new_start]
            elif (start < last and first < end) or (kind == "insert" and first <= start <= last):
                ends += [new_start + 1, max(new_start + 1, new_end)]
        return min(ends), max(ends)


def load_cases(folder: Path, tree: Tree) -> list[Case]:
    index = tree.read(INDEX)
    if index is None:
        raise InputError(f"{folder}: there is no {INDEX}; give the folder that holds it and the cases")
    cases: dict[str, Case] = {}
    for number, row in enumerate(decode(index).split("\n"), 1):
        if row.strip():
            where = f"{folder / INDEX}:{number}"
            case = _case(row, tree, where)
            if cases.setdefault(case.id, case) is not case:
                raise InputError(f"{where}: the id {case.id} is used twice; give each case its own")
    if not cases:
        raise InputError(f"{folder / INDEX}: it lists no case")
    return list(cases.values())


def _case(row: str, tree: Tree, where: str) -> Case:
    try:
        entry = _Entry.model_validate_json(row)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise InputError(
            f"{where}: {''.join(f'{key}: ' for key in error['loc'][:1])}{error['msg']}; "
            'a line is like {"id": "name", "lines": [3, 4]}, with null for a correct text'
        ) from invalid

    def text(name: str) -> bytes:
        if not (data := tree.read(f"{entry.id}/{name}") or b"").strip():
            raise InputError(f"{where}: {entry.id}/{name} is missing or empty")
        return data

    before = text("before.tex")
    if entry.lines is None:
        return Case(entry.id, entry.description, before)
    if not entry.lines[0] <= entry.lines[1] <= (length := len(before.splitlines())):
        raise InputError(f"{where}: lines must be a first and a last line of before.tex, which has {length}")
    return Case(entry.id, entry.description, before, entry.lines, text("after.tex"))
