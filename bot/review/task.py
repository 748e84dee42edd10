"""A model call that is due, and how its reply becomes a record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from bot.llm.protocol import Request, Usage
from bot.records.schema import Review
from bot.review.roles import Role


@dataclass(frozen=True, eq=False)
class Task:
    role: Role
    subject: str  # for a person: what goes unread if the call fails
    keys: tuple[str, ...]
    request: Request[Any]
    interpret: Callable[[Any], Review]


def request(
    role: Role, material: str, task: str, shape: type[BaseModel], shared: bool = False
) -> Request[Any]:
    return Request(role.name, role.settings, role.system, material, task, shape, shared)


def blank_review(role: Role, keys: tuple[str, ...], **results: Any) -> Review:
    """A review whose usage is yet to be filled in."""
    return Review(keys=keys, role=role.name, model=role.settings.model, usage=Usage(), **results)
