"""What a check reports, before it is given an id and a place."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bot.finding import Severity
from bot.latex.paper import Paper


@dataclass(frozen=True, slots=True, kw_only=True)
class Fault:
    block: str
    offset: int  # in the block's text
    about: str  # what tells it from the check's other faults, wherever it moves
    title: str
    analysis: str
    fix: str
    certain: bool = False
    severity: Severity = "moderate"  # if it is certain; otherwise it is minor


Check = Callable[[Paper], Iterable[Fault]]
