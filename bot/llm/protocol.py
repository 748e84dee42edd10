"""What the rest of Lemmata asks of a model. Nothing here imports an SDK."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel

Effort = Literal["low", "medium", "high", "xhigh", "max"]
Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Settings:
    model: str  # "provider:model"
    effort: Effort
    max_tokens: int


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0  # cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0
    priced: bool = True  # False once a model without a known price is counted

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
            self.dollars + other.dollars,
            self.priced and other.priced,
        )


@dataclass(frozen=True, slots=True)
class Request(Generic[Shape]):
    """Sent in the order `system`, `material`, `task`."""

    role: str
    settings: Settings
    system: str
    material: str
    task: str
    shape: type[Shape]
    # Another request of this run has the same settings, shape, system and material.
    shared: bool = False

    @property
    def text(self) -> str:
        return f"{self.system}\n\n{self.material}\n\n{self.task}"


@dataclass(frozen=True, slots=True)
class Reply(Generic[Shape]):
    value: Shape
    usage: Usage  # of every attempt and tool round


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[Any], str]  # is given an instance of `arguments`


class CallError(Exception):
    """A call gave no usable reply. The message says why, in words fit for the report."""


class Conversation(Protocol[Shape]):
    def say(self, text: str) -> Reply[Shape]:
        """Add a user turn and run the tools that the model calls until it answers."""
        ...


class Models(Protocol):
    """Thread-safe. Concurrency, retries and the cost cap are applied behind these calls."""

    @property
    def spent(self) -> Usage: ...

    def prepare(self, settings: Iterable[Settings]) -> None:
        """Raise InputError for a bad key, model or setting, and CallError for a missing key. Free."""
        ...

    def ask(self, request: Request[Shape]) -> Reply[Shape]: ...

    def converse(
        self, role: str, settings: Settings, system: str, shape: type[Shape], tools: Sequence[Tool] = ()
    ) -> Conversation[Shape]: ...
