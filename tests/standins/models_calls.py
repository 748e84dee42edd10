"""What a test sees of a call to the stand-in model, and how it scripts the reply."""

import json
import math
from dataclasses import dataclass, field
from typing import NamedTuple

FAULTS = (
    "server_error",
    "rate_limit",
    "overload",
    "stall",  # the first event, then silence
    "timeout",  # silence from the start
    "broken_stream",
    "early_close",
    "error_event",
    "refusal",
    "prose",
    "cut_off",
    "quota",
)


@dataclass(frozen=True)
class Fault:
    kind: str
    retry_after: float | str | None = None
    message: str = "scripted fault"

    def __post_init__(self):
        assert self.kind in FAULTS, f"the kinds are {FAULTS}"


@dataclass(frozen=True)
class ToolUse:
    name: str
    arguments: dict | str  # a dict is completed from the tool's schema; a string is sent as it is


class Segment(NamedTuple):
    role: str  # "system", "user", "assistant" or "tool"
    text: str
    breakpoint: bool = False


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def tokens(characters):
    return math.ceil(characters / 3.5)


@dataclass
class Call:
    provider: str  # "anthropic", "openai" or "local"
    model: str
    effort: str | None
    schema: dict | None
    tools: dict  # name to the schema of its arguments
    segments: list = field(repr=False)
    body: dict = field(repr=False)
    headers: dict = field(default_factory=dict, repr=False)
    cached_tokens: int = 0
    written_tokens: int = 0
    output_tokens: int = 0
    started: float = 0
    ended: float = math.inf
    reply: object = None  # what `answer` gave

    @property
    def text(self):
        return "\n".join(segment.text for segment in self.segments)

    @property
    def system(self):
        return "\n".join(segment.text for segment in self.segments if segment.role == "system")

    @property
    def last(self):
        """The user's text or the tools' results since the model last spoke."""
        roles = [segment.role for segment in self.segments]
        start = max((i + 1 for i, role in enumerate(roles) if role in ("system", "assistant")), default=0)
        return "\n".join(segment.text for segment in self.segments[start:])

    @property
    def preamble(self):
        return "".join(compact(part) for part in (self.schema, self.body.get("tools")) if part)

    @property
    def chars(self):
        return len(self.preamble) + sum(len(segment.text) for segment in self.segments)

    @property
    def input_tokens(self):
        return tokens(self.chars)


def depth(calls):
    """The longest chain of calls in which each starts after the one before has ended."""
    longest, end = 0, -math.inf
    for call in sorted(calls, key=lambda call: call.ended):
        if call.started >= end:
            longest, end = longest + 1, call.ended
    return longest


def completed(value, schema):
    """`value`, with an empty default for each field of `schema` that it leaves out."""
    if "anyOf" in schema:
        options = [option for option in schema["anyOf"] if option.get("type") != "null"]
        nullable = len(options) < len(schema["anyOf"])
        return None if nullable and value in (None, ...) else completed(value, options[0])
    if value is ...:
        empty = {"object": {}, "array": [], "string": "", "boolean": False, "number": 0, "integer": 0}
        value = schema["enum"][0] if "enum" in schema else empty.get(schema.get("type"))
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return value | {name: completed(value.get(name, ...), inner) for name, inner in fields.items()}
    if isinstance(value, list | tuple):
        return [completed(item, schema.get("items", {})) for item in value]
    return value


class Cache:
    """The providers' documented rules: exact prefixes, up to a breakpoint, from a minimum length."""

    MINIMUM = 1024
    LOOKBACK = 20

    def __init__(self):
        self.expiry = {}
        self.unread = set()

    def look_up(self, call):
        """Sets the call's cached and written tokens, and returns the entries that its reply will create."""
        key, size, prefixes = hash((call.provider, call.model, call.effort, call.preamble)), 0, []
        for segment in call.segments:
            key, size = hash((key, segment.role, segment.text)), size + len(segment.text)
            prefixes.append((key, tokens(len(call.preamble) + size)))
        marks = [index for index, segment in enumerate(call.segments) if segment.breakpoint]
        if call.provider == "openai" and call.body.get("prompt_cache_options") != {"mode": "explicit"}:
            marks.append(len(prefixes) - 1)
        back = self.LOOKBACK if call.provider == "anthropic" else 0
        reachable = [prefix for mark in marks for prefix in prefixes[max(0, mark - back) : mark + 1]]
        hits = {key: size for key, size in reachable if self.expiry.get(key, 0) > call.started}
        self.unread -= hits.keys()
        call.cached_tokens = max(hits.values(), default=0)
        floor = max(call.cached_tokens + 1, self.MINIMUM)
        new = {key: size for key, size in (prefixes[mark] for mark in marks[-4:]) if size >= floor}
        call.written_tokens = max(new.values(), default=call.cached_tokens) - call.cached_tokens
        return [*hits], [*new]

    def store(self, call, hits, new):
        self.unread.update(new)
        for key in hits + new:
            self.expiry[key] = call.started + (300 if call.provider == "anthropic" else 1800)
