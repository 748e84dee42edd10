"""Guessing what a misspelt name was meant to be."""

import difflib
from collections.abc import Collection

_COMPARISONS = 20_000


class Speller:
    """Gives up after a fixed amount of work, so that thousands of faults are still reported quickly."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = sorted(names)
        self._guesses: dict[str, str] = {}

    def advice(self, name: str) -> str:
        if name not in self._guesses and len(self._guesses) * len(self._names) < _COMPARISONS:
            near = difflib.get_close_matches(name[:100], self._names, n=1, cutoff=0.8)
            self._guesses[name] = f"Did you mean `{near[0]}`? " if near else ""
        return self._guesses.get(name, "")
