"""What is sent to a model and what comes back, in no provider's format."""

import math
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from bot.llm.protocol import Request, Settings, Tool
from bot.llm.providers import LOCAL, provider_of
from bot.llm.schema import Json, compact, wire_schema

CHARACTERS_PER_TOKEN = 3.5
# The shortest prefix that every current model caches.
CACHE_MINIMUM = 1024


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    cached: bool = False  # a cache breakpoint follows it
    result_of: str = ""  # the id of the tool call that it answers


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, if the model behaved


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    tool_calls: tuple[ToolCall, ...]
    items: tuple[Json, ...]  # as the provider sent them: thinking must be replayed untouched


Turn = tuple[Part, ...] | Answer


@dataclass(frozen=True, slots=True)
class Prompt:
    settings: Settings
    system: str
    shape: type[BaseModel]
    turns: tuple[Turn, ...]
    tools: tuple[Tool, ...] = ()
    must_answer: bool = False  # the tools stay declared, as the history names them, but are spent

    @property
    def tokens(self) -> int:
        """An offline estimate."""
        texts = [self.system, compact(wire_schema(self.shape))]
        texts += [tool.description + compact(wire_schema(tool.arguments)) for tool in self.tools]
        for turn in self.turns:
            texts += [compact(turn.items)] if isinstance(turn, Answer) else [part.text for part in turn]
        return tokens_in(sum(map(len, texts)))

    @property
    def cacheable(self) -> bool:
        return provider_of(self.settings.model) is not LOCAL and self.tokens >= CACHE_MINIMUM


def tokens_in(characters: int) -> int:
    return math.ceil(characters / CHARACTERS_PER_TOKEN)


def shared_prefix(request: Request[Any]) -> Prompt | None:
    """The start of `request`, if caching it will pay."""
    prefix = Prompt(request.settings, request.system, request.shape, ((Part(request.material),),))
    return prefix if request.shared and request.material.strip() and prefix.cacheable else None


def prompt_for(request: Request[Any], *, cached: bool = False) -> Prompt:
    parts = Part(request.material, cached), Part(request.task)
    # The APIs refuse a blank text block.
    turn = tuple(part for part in parts if part.text.strip())
    return Prompt(request.settings, request.system, request.shape, (turn,))
