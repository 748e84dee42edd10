"""Where on a diff GitHub accepts a comment. One anchor outside the hunks loses the whole review."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.github.payloads import ChangedFile

_HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Anchor:
    path: str
    line: int
    end_line: int


class Diff:
    def __init__(self, files: Iterable[ChangedFile]) -> None:
        self._patches = {file.filename: file.patch or "" for file in files}

    def clamp(self, wanted: Anchor) -> Anchor | None:
        """The part of these lines that lies in the first hunk to hold any: a range may not span two."""
        for hunk in _HUNK.finditer(self._patches.get(wanted.path, "")):
            first = max(wanted.line, int(hunk[1]))
            last = min(wanted.end_line, int(hunk[1]) + int(hunk[2] or 1) - 1)
            if first <= last:
                return Anchor(wanted.path, first, last)
        return None
