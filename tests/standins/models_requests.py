"""Reads a request in each API's format, and rejects what that API is documented to reject."""

from tests.standins.models_calls import Call, Segment, compact

EFFORTS = ("low", "medium", "high", "xhigh", "max")
MAX_TOKENS = 128_000
_KEYWORDS = {
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "anyOf",
    "description",
}


class Rejected(Exception):
    def __init__(self, status, kind, message, retry_after=None):
        super().__init__(message)
        self.status, self.kind, self.retry_after = status, kind, retry_after


def require(condition, message):
    if not condition:
        raise Rejected(400, "invalid_request_error", message)


def _strict(schema):
    require(schema.keys() <= _KEYWORDS, f"unsupported in a schema: {schema.keys() - _KEYWORDS}")
    require("type" in schema or "anyOf" in schema, "a schema needs a type")
    if schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, "additionalProperties must be false")
        require(set(schema["required"]) == set(schema["properties"]), "every property must be required")
    require(schema.get("type") != "array" or "items" in schema, "an array needs items")
    for inner in (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items")):
        if inner is not None:
            _strict(inner)
    return schema


def _only(body, names):
    unknown = body.keys() - set(names.split())
    require(not unknown, f"unsupported parameters: {sorted(unknown)}")


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def seal(call):
    """Stands for the signature that binds thinking to all that came before it."""
    return _seal(call.body.get("tools"), call.segments)


def _seal(tools, segments):
    return f"sealed{hash((compact(tools), *((s.role, s.text) for s in segments)))}"


def messages(body, counting=False):
    generation = "" if counting else "max_tokens stream"
    _only(body, f"model messages system thinking output_config tools tool_choice {generation}")
    require(counting or 0 < body.get("max_tokens", 0) <= MAX_TOKENS, "max_tokens is out of range")
    require(body.get("thinking", {"type": "adaptive"}) == {"type": "adaptive"}, "thinking must be adaptive")
    require(body.get("tool_choice", {}).get("type") in (None, "auto", "none"), "tools cannot be forced")
    config = body.get("output_config", {})
    require(config.get("effort", "medium") in EFFORTS, "unknown effort")
    segments = [Segment("system", b["text"], "cache_control" in b) for b in _blocks(body.get("system", []))]
    pending = set()
    for message in body["messages"]:
        role, blocks = message["role"], _blocks(message["content"])
        require(blocks, "a message needs content")
        require({b["tool_use_id"] for b in blocks if "tool_use_id" in b} == pending, "unmatched tool_result")
        pending = {block["id"] for block in blocks if block["type"] == "tool_use"}
        if role == "assistant":
            signature = blocks[0].get("signature")
            require(signature == _seal(body.get("tools"), segments), "thinking was dropped or altered")
        for block in blocks:
            marked = "cache_control" in block
            if block["type"] == "text":
                require(block["text"].strip(), "text blocks must not be blank")
                segments.append(Segment(role, block["text"], marked))
            elif block["type"] == "tool_result":
                segments.append(
                    Segment("tool", "".join(b["text"] for b in _blocks(block["content"])), marked)
                )
            elif block["type"] == "tool_use":
                _only(block, "type id name input caller")
                require(isinstance(block["input"], dict), "a tool's input must be an object")
                segments.append(Segment(role, compact(block["input"])))
    require(body["messages"][-1]["role"] == "user", "the last message must be the user's")
    require(sum(segment.breakpoint for segment in segments) <= 4, "at most 4 blocks may have cache_control")
    schema = _strict(config["format"]["schema"]) if "format" in config else None
    tools = {tool["name"]: _strict(tool["input_schema"]) for tool in body.get("tools", ())}
    return Call("anthropic", body["model"], config.get("effort"), schema, tools, segments, body)


def responses(body, counting=False):
    generation = "" if counting else "max_output_tokens stream store prompt_cache_options"
    _only(body, f"model input reasoning text tools tool_choice {generation}")
    # The real API would accept this, and keep the paper for a month.
    require(counting or body.get("store") is False, "store must be false")
    require(16 <= body.get("max_output_tokens", 16) <= MAX_TOKENS, "max_output_tokens is out of range")
    effort = body.get("reasoning", {}).get("effort")
    require(effort in EFFORTS, "unknown effort")
    segments, pending, reasoned = [], set(), False
    for item in body["input"]:
        kind = item.get("type", "message")
        role = {"developer": "system", None: "tool"}.get(item.get("role"), item.get("role"))
        if kind == "reasoning":
            reasoned = item.get("encrypted_content") == _seal(body.get("tools"), segments)
            continue
        if kind == "function_call" or role == "assistant":
            require(reasoned, "an output item was sent without its reasoning item")
        else:
            reasoned = False
        if kind == "function_call":
            pending.add(item["call_id"])
            segments.append(Segment("assistant", item["arguments"]))
            continue
        if kind == "function_call_output":
            require(item["call_id"] in pending, "no function call has this call_id")
            pending.remove(item["call_id"])
        for part in _blocks(item.get("content", item.get("output"))):
            segments.append(Segment(role, part["text"], "prompt_cache_breakpoint" in part))
    require(not pending, "a function call has no output")
    form = body.get("text", {}).get("format")
    require(not form or (form.get("strict") and form.get("name")), "the format must be named and strict")
    tools = {tool["name"]: _strict(tool["parameters"]) for tool in body.get("tools", ())}
    return Call("openai", body["model"], effort, form and _strict(form["schema"]), tools, segments, body)


def chat(body):
    _only(body, "model messages max_tokens stream stream_options response_format tools tool_choice")
    segments, pending = [], set()
    for message in body["messages"]:
        if message["role"] == "tool":
            require(message["tool_call_id"] in pending, "no tool call has this id")
            pending.remove(message["tool_call_id"])
        require(isinstance(message["content"], str), "content must be a string")
        segments.append(Segment(message["role"], message["content"]))
        for call in message.get("tool_calls", ()):
            pending.add(call["id"])
            segments.append(Segment("assistant", call["function"]["arguments"]))
    require(not pending, "a tool call has no result")
    form = body.get("response_format")
    tools = {
        tool["function"]["name"]: _strict(tool["function"]["parameters"]) for tool in body.get("tools", ())
    }
    require(not (form and tools), "a response format leaves no way to call a tool")
    # With tools on offer, the only way to ask this API for a shaped reply is to make it one of them.
    schema = _strict(form["json_schema"]["schema"]) if form else tools.pop("reply", None)
    return Call("local", body["model"], None, schema, tools, segments, body)
