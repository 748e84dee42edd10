"""Chat Completions, as llama.cpp, vLLM and Ollama speak it."""

from collections.abc import Iterator

import httpx2
import openai

from bot.llm.adapter import Adapter, Meter
from bot.llm.cost import Tokens
from bot.llm.failure import cut_off, ended_early, refused
from bot.llm.openai_responses import function, output_format
from bot.llm.prompt import Answer, Prompt, ToolCall
from bot.llm.protocol import Settings, Tool
from bot.llm.providers import LOCAL, Access, bare_name
from bot.llm.schema import Json, compact, wire_schema

_REPLY = "reply"
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}


class ChatCompletions(Adapter):
    provider = LOCAL
    sdk = openai
    path = "/chat/completions"
    # A processor can spend this long on a queue of prompts before its first word.
    stall_seconds = 1800

    def __init__(self, access: Access) -> None:
        def own_headers_only(request: httpx2.Request) -> None:
            """The SDK adds what it finds in the OPENAI_ variables, none of which is this server's."""
            for name in set(request.headers) - _HEADERS:
                del request.headers[name]
            if access.key:
                request.headers["Authorization"] = f"Bearer {access.key}"

        # The paper goes to the server that was named: through no proxy, and after no redirect.
        transport = httpx2.HTTPTransport(limits=httpx2.Limits(max_connections=None))
        http = httpx2.Client(transport=transport, event_hooks={"request": [own_headers_only]})
        options = self.client_options()
        self.client = openai.OpenAI(base_url=access.url, api_key="unused", http_client=http, **options)
        self._contexts: dict[str, int] = {}

    def look_up(self, name: str) -> Json:
        """llama.cpp answers to any name, so one that is not listed is no error."""
        found = next((model for model in self.listed() if model.get("id") == name), {})
        if isinstance(context := found.get("max_model_len"), int):
            self._contexts[name] = context
        return found

    def objection(self, settings: Settings, description: Json) -> str | None:
        return None

    def count_tokens(self, prompt: Prompt) -> int:
        """This API has no endpoint for it."""
        return prompt.tokens

    def body(self, prompt: Prompt) -> Json:
        # These servers enforce the schema without showing it to the model.
        system = f"{prompt.system}\n\nReply in JSON with this schema: {compact(wire_schema(prompt.shape))}"
        messages: list[Json] = [{"role": "system", "content": system}]
        for turn in prompt.turns:
            if isinstance(turn, Answer):
                messages += turn.items
            elif any(part.result_of for part in turn):
                messages += [{"role": "tool", "tool_call_id": p.result_of, "content": p.text} for p in turn]
            else:
                messages.append({"role": "user", "content": "\n\n".join(part.text for part in turn)})
        name, limit = bare_name(prompt.settings.model), prompt.settings.max_tokens
        body: Json = {"model": name, "messages": messages, "stream_options": {"include_usage": True}}
        # vLLM refuses a limit that overruns its context, and without one stops at the context's end.
        if name not in self._contexts or 2 * prompt.tokens + limit <= self._contexts[name]:
            body["max_tokens"] = limit
        if prompt.tools and not prompt.must_answer:
            # A response format would leave the model no way to call a tool, so replying is one more tool.
            tools = (*prompt.tools, Tool(_REPLY, "Give your reply, when you are ready.", prompt.shape, str))
            declared = [{"type": "function", "function": function(tool)} for tool in tools]
            return body | {"tools": declared, "tool_choice": "required"}
        return body | {"response_format": {"type": "json_schema", "json_schema": output_format(prompt)}}

    def read(self, events: Iterator[Json], meter: Meter) -> Answer:
        deltas: list[Json] = []
        ending = None
        for event in events:
            if usage := event.get("usage"):
                cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
                meter.reported = Tokens(int(usage["prompt_tokens"]), int(usage["completion_tokens"]), cached)
            for choice in event.get("choices") or ():
                deltas.append(choice.get("delta") or {})
                meter.characters += len(deltas[-1].get("content") or "")
                ending = choice.get("finish_reason") or ending
        if refusal := _joined(deltas, "refusal"):
            raise refused(refusal)
        if ending not in ("stop", "tool_calls"):
            raise cut_off() if ending == "length" else ended_early(ending)
        return _answer(deltas)


def _joined(deltas: list[Json], field: str) -> str:
    return "".join(delta.get(field) or "" for delta in deltas)


def _answer(deltas: list[Json]) -> Answer:
    pieces: dict[int, list[Json]] = {}
    for delta in deltas:
        for piece in delta.get("tool_calls") or ():
            pieces.setdefault(piece.get("index", 0), []).append(piece | (piece.get("function") or {}))
    calls = tuple(
        ToolCall(parts[0].get("id") or f"call_{index}", _joined(parts, "name"), _joined(parts, "arguments"))
        for index, parts in pieces.items()
    )
    text = next((call.arguments for call in calls if call.name == _REPLY), _joined(deltas, "content"))
    calls = tuple(call for call in calls if call.name != _REPLY)
    message: Json = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in calls
        ]
    return Answer(text, calls, (message,))
