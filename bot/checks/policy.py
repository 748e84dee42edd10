"""The settings that reading and checking obey."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from bot.finding import Severity
from bot.source.text import decode
from bot.source.tree import Tree

FailOn = Severity | Literal["never"]


class Policy(Protocol):
    @property
    def roots(self) -> Sequence[str]: ...
    @property
    def exclude(self) -> Sequence[str]: ...
    @property
    def disable_checks(self) -> Sequence[str]: ...
    @property
    def fail_on(self) -> FailOn: ...


@dataclass(frozen=True)
class _Defaults:
    roots: Sequence[str] = ()
    exclude: Sequence[str] = ()
    disable_checks: Sequence[str] = ()
    fail_on: FailOn = "moderate"


def load_policy(tree: Tree) -> Policy:
    """Importing the validator takes longer than checking a paper, so it waits for something to validate."""
    settings = [decode(tree.read(path) or b"") for path in tree.files() if path.lower() == "lemmata.toml"]
    if not re.search(r"^[ \t]*[^#\s]", "\n".join(settings), re.MULTILINE):
        return _Defaults()
    from bot.config import load_config

    return load_config(tree)
