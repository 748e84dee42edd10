"""OpenAI's Responses API."""

import re
from collections.abc import Iterator

import openai

from bot.llm.adapter import Adapter, Meter
from bot.llm.cost import Tokens
from bot.llm.failure import cut_off, ended_early, refused, reported
from bot.llm.oidc import identity_token
from bot.llm.prompt import Answer, Part, Prompt, ToolCall
from bot.llm.protocol import Settings, Tool
from bot.llm.providers import OPENAI, Access, bare_name, variable
from bot.llm.schema import Json, wire_schema

# These cache by themselves, at no charge, and take no cache options.
_BEFORE_EXPLICIT_CACHING = re.compile(r"o\d|gpt-(?:[34]|5(?:$|-|\.[0-5](?!\d)))")
# The models endpoint reports no limits; this one is published for the families named.
_OUTPUT_LIMIT, _LIMITED = 128_000, re.compile(r"gpt-[56]\b")


class OpenAIResponses(Adapter):
    provider = OPENAI
    sdk = openai
    # The second is what threads get that were waiting on another's failed exchange.
    sign_in_errors = (openai.OpenAIError, RuntimeError)
    path = "/responses"
    # No event is promised while the model reasons.
    stall_seconds = 600

    def __init__(self, access: Access) -> None:
        options = self.client_options() | ({"api_key": access.key} if access.key else _keyless())
        self.client = openai.OpenAI(base_url=access.url, **options)
        self.client.organization = variable("OPENAI_ORG_ID") or None
        self.client.project = variable("OPENAI_PROJECT_ID") or None

    def body(self, prompt: Prompt) -> Json:
        limits = {"max_output_tokens": prompt.settings.max_tokens, "store": False}
        # The implicit mode would bill a write of every whole prompt, which nothing could read.
        caching = {"prompt_cache_options": {"mode": "explicit"}} if _explicit(prompt) else {}
        return _countable(prompt) | limits | caching

    def count_tokens(self, prompt: Prompt) -> int:
        with self.failures():
            return int(self.post("/responses/input_tokens", _countable(prompt))["input_tokens"])

    def read(self, events: Iterator[Json], meter: Meter) -> Answer:
        response: Json = {}
        ending = None
        for event in events:
            match event.get("type"):
                case "error":
                    raise reported(event | {"type": "server_error"})
                case "response.completed" | "response.incomplete" | "response.failed":
                    ending, response = event["type"], event["response"]
                    meter.reported = _tokens(response.get("usage") or {})
                case _ if isinstance(event.get("delta"), str):
                    meter.characters += len(event["delta"])
        if ending == "response.failed":
            raise reported(response.get("error") or {"code": "server_error"})
        if ending == "response.completed" and response.get("status") != "incomplete":
            return _answer(response["output"])
        reason = (response.get("incomplete_details") or {}).get("reason")
        raise cut_off() if reason == "max_output_tokens" else ended_early(reason)

    def objection(self, settings: Settings, description: Json) -> str | None:
        if _LIMITED.match(bare_name(settings.model)) and not 16 <= settings.max_tokens <= _OUTPUT_LIMIT:
            return f"needs max_tokens from 16 to {_OUTPUT_LIMIT}, not {settings.max_tokens}"
        return None


def _keyless() -> Json:
    audience = variable("OPENAI_OIDC_AUDIENCE") or OPENAI.home
    identity = {
        "identity_provider_id": variable("OPENAI_IDENTITY_PROVIDER_ID"),
        "service_account_id": variable("OPENAI_SERVICE_ACCOUNT_ID"),
        "provider": {"token_type": "jwt", "get_token": lambda: identity_token(audience)},
    }
    return {"workload_identity": identity}


def _explicit(prompt: Prompt) -> bool:
    return not _BEFORE_EXPLICIT_CACHING.match(bare_name(prompt.settings.model))


def function(tool: Tool) -> Json:
    schema = wire_schema(tool.arguments)
    return {"name": tool.name, "description": tool.description, "parameters": schema, "strict": True}


def output_format(prompt: Prompt) -> Json:
    return {"name": "reply", "strict": True, "schema": wire_schema(prompt.shape)}


def _countable(prompt: Prompt) -> Json:
    def content(part: Part) -> Json:
        mark = {"prompt_cache_breakpoint": {"mode": "explicit"}} if part.cached and _explicit(prompt) else {}
        return {"type": "input_text", "text": part.text} | mark

    items: list[Json] = [{"role": "developer", "content": [content(Part(prompt.system))]}]
    for turn in prompt.turns:
        if isinstance(turn, Answer):
            items += turn.items
        elif any(part.result_of for part in turn):
            items += [
                {"type": "function_call_output", "call_id": part.result_of, "output": [content(part)]}
                for part in turn
            ]
        else:
            items.append({"role": "user", "content": [content(part) for part in turn]})
    body: Json = {
        "model": bare_name(prompt.settings.model),
        "reasoning": {"effort": prompt.settings.effort},
        "text": {"format": {"type": "json_schema"} | output_format(prompt)},
        "input": items,
    }
    if prompt.tools:
        body["tool_choice"] = "none" if prompt.must_answer else "auto"
        body["tools"] = [{"type": "function"} | function(tool) for tool in prompt.tools]
    return body


def _answer(items: list[Json]) -> Answer:
    final = [item for item in items if item["type"] == "message" and item.get("phase") != "commentary"]
    parts = [part for message in final for part in message["content"]]
    if refusals := [part["refusal"] for part in parts if part["type"] == "refusal"]:
        raise refused(refusals[0])
    calls = tuple(
        ToolCall(item["call_id"], item["name"], item["arguments"])
        for item in items
        if item["type"] == "function_call"
    )
    return Answer("".join(part.get("text", "") for part in parts), calls, tuple(items))


def _tokens(usage: Json) -> Tokens:
    details = usage.get("input_tokens_details") or {}
    return Tokens(
        int(usage.get("input_tokens") or 0),
        int(usage.get("output_tokens") or 0),
        int(details.get("cached_tokens") or 0),
        int(details.get("cache_write_tokens") or 0),
    )
