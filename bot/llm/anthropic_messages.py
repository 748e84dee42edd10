"""Anthropic's Messages API."""

import json
from collections.abc import Iterator

import anthropic

from bot.errors import InputError
from bot.llm.adapter import Adapter, Meter
from bot.llm.cost import Tokens
from bot.llm.failure import cut_off, ended_early, refused
from bot.llm.oidc import identity_token
from bot.llm.prompt import Answer, Part, Prompt, ToolCall
from bot.llm.protocol import Settings
from bot.llm.providers import ANTHROPIC, Access, bare_name, variable
from bot.llm.schema import Json, compact, wire_schema
from bot.llm.secrets import redact

_BREAKPOINTS = 4


class AnthropicMessages(Adapter):
    provider = ANTHROPIC
    sdk = anthropic
    sign_in_errors = (anthropic.WorkloadIdentityError,)
    path = "/v1/messages"
    models_path = "/v1/models"

    def __init__(self, access: Access) -> None:
        options = self.client_options() | ({"api_key": access.key} if access.key else _keyless())
        try:
            self.client = anthropic.Anthropic(base_url=access.url, open_telemetry=False, **options)
        except anthropic.AnthropicError as error:
            raise InputError(f"Anthropic: {redact(str(error))}") from None

    def body(self, prompt: Prompt) -> Json:
        return _countable(prompt) | {"max_tokens": prompt.settings.max_tokens}

    def count_tokens(self, prompt: Prompt) -> int:
        with self.failures():
            return int(self.post("/v1/messages/count_tokens", _countable(prompt))["input_tokens"])

    def read(self, events: Iterator[Json], meter: Meter) -> Answer:
        blocks: dict[int, Json] = {}
        pieces: dict[tuple[int, str], list[str]] = {}
        usage: Json = {}
        ending: Json = {}
        for event in events:
            match event.get("type"):
                case "message_start":
                    # Its count of output is a placeholder.
                    usage = (event["message"].get("usage") or {}) | {"output_tokens": 0}
                    meter.reported = _tokens(usage)
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta":
                    for field in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                        pieces.setdefault((event["index"], field), []).append(event["delta"][field])
                        meter.characters += len(event["delta"][field])
                case "message_delta":
                    ending = event["delta"]
                    usage |= {name: count for name, count in (event.get("usage") or {}).items() if count}
                    meter.reported = _tokens(usage)
        match ending.get("stop_reason"):
            case "end_turn" | "tool_use":
                for (index, field), texts in pieces.items():
                    blocks[index][field] = (blocks[index].get(field) or "") + "".join(texts)
                return _answer(list(blocks.values()))
            case "max_tokens":
                raise cut_off()
            case "refusal":
                raise refused((ending.get("stop_details") or {}).get("category") or "")
            case reason:
                raise ended_early(reason)

    def objection(self, settings: Settings, description: Json) -> str | None:
        def lacks(*path: str) -> bool:
            node = description
            for key in ("capabilities", *path):
                node = node.get(key) or {}
            return node.get("supported") is False

        if description.get("lifecycle") == "retired":
            return "is retired; choose a current model"
        if (limit := description.get("max_tokens")) and settings.max_tokens > limit:
            return f"writes at most {limit} tokens; lower max_tokens from {settings.max_tokens}"
        if lacks("structured_outputs") or lacks("thinking", "types", "adaptive") or lacks("effort"):
            return "lacks JSON-schema output, adaptive thinking or effort levels; choose a newer model"
        if lacks("effort", settings.effort):
            return f"has no effort {settings.effort!r}; choose another"
        return None


def _keyless() -> Json:
    audience = variable("ANTHROPIC_OIDC_AUDIENCE") or ANTHROPIC.home
    credentials = anthropic.WorkloadIdentityCredentials(
        identity_token_provider=lambda: identity_token(audience),
        federation_rule_id=variable("ANTHROPIC_FEDERATION_RULE_ID"),
        organization_id=variable("ANTHROPIC_ORGANIZATION_ID"),
        service_account_id=variable("ANTHROPIC_SERVICE_ACCOUNT_ID") or None,
        workspace_id=variable("ANTHROPIC_WORKSPACE_ID") or None,
    )
    return {"credentials": credentials}


def _countable(prompt: Prompt) -> Json:
    messages: list[Json] = [
        {"role": "assistant", "content": turn.items}
        if isinstance(turn, Answer)
        else {"role": "user", "content": [_block(part) for part in turn]}
        for turn in prompt.turns
    ]
    marked = [block for message in messages for block in message["content"] if "cache_control" in block]
    for block in marked[:-_BREAKPOINTS]:
        del block["cache_control"]
    body: Json = {
        "model": bare_name(prompt.settings.model),
        "thinking": {"type": "adaptive"},
        "output_config": {
            "effort": prompt.settings.effort,
            "format": {"type": "json_schema", "schema": wire_schema(prompt.shape)},
        },
        "system": prompt.system,
        "messages": messages,
    }
    if prompt.tools:
        body["tool_choice"] = {"type": "none" if prompt.must_answer else "auto"}
        body["tools"] = [
            {
                "name": tool.name,
                "description": tool.description,
                "input_schema": wire_schema(tool.arguments),
                "strict": True,
            }
            for tool in prompt.tools
        ]
    return body


def _block(part: Part) -> Json:
    block: Json = {"type": "text", "text": part.text}
    if part.result_of:
        block = {"type": "tool_result", "tool_use_id": part.result_of, "content": part.text}
    return block | ({"cache_control": {"type": "ephemeral"}} if part.cached else {})


def _answer(blocks: list[Json]) -> Answer:
    calls = []
    for block in blocks:
        if block["type"] == "tool_use":
            arguments = block.pop("partial_json", "") or compact(block["input"])
            calls.append(ToolCall(block["id"], block["name"], arguments))
            try:
                block["input"] = dict(json.loads(arguments))
            except (ValueError, TypeError):
                block["input"] = {}
    return Answer("".join(b["text"] for b in blocks if b["type"] == "text"), tuple(calls), tuple(blocks))


def _tokens(usage: Json) -> Tokens:
    fresh, output, cached, written = (
        int(usage.get(f"{name}_tokens") or 0)
        for name in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    return Tokens(fresh + cached + written, output, cached, written)
