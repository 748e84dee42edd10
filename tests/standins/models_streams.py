"""A reply as each API's events. `ending` is "done", "cut_off" or "refusal"; `uses` are (name, JSON)."""

from tests.standins.models_requests import seal


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def messages(call, text, uses, ending):
    usage = {
        "input_tokens": call.input_tokens - call.cached_tokens - call.written_tokens,
        "cache_read_input_tokens": call.cached_tokens,
        "cache_creation_input_tokens": call.written_tokens,
        "output_tokens": 1,
    }
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": call.model, "content": []}
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}}
    blocks = [
        ({"type": "thinking", "thinking": "", "signature": ""}, "signature_delta", "signature", [seal(call)])
    ]
    if text:
        blocks.append(({"type": "text", "text": ""}, "text_delta", "text", _halves(text)))
    for number, (name, arguments) in enumerate(uses):
        start = {"type": "tool_use", "id": f"toolu_{len(call.segments)}_{number}", "name": name, "input": {}}
        blocks.append((start, "input_json_delta", "partial_json", _halves(arguments)))
    for index, (start, kind, field, pieces) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for piece in pieces:
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, field: piece}}
        yield {"type": "content_block_stop", "index": index}
    delta = {
        "done": {"stop_reason": "tool_use" if uses else "end_turn"},
        "cut_off": {"stop_reason": "max_tokens"},
        "refusal": {
            "stop_reason": "refusal",
            "stop_details": {"type": "refusal", "category": "cryptanalysis"},
        },
    }[ending]
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": call.output_tokens}}
    yield {"type": "message_stop"}


def responses(call, text, uses, ending):
    response = {"id": "resp_1", "object": "response", "model": call.model, "output": []}
    yield {"type": "response.created", "response": response | {"status": "in_progress"}}

    def message(phase, part):
        return {"type": "message", "id": "msg_1", "role": "assistant", "phase": phase, "content": [part]}

    output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": seal(call)}]
    if ending == "refusal":
        output.append(message("final_answer", {"type": "refusal", "refusal": text}))
    elif text:
        output.append(message("commentary", {"type": "output_text", "text": "Reading.", "annotations": []}))
        output.append(message("final_answer", {"type": "output_text", "text": text, "annotations": []}))
    for number, (name, arguments) in enumerate(uses):
        identity = f"call_{len(call.segments)}_{number}"
        output.append({"type": "function_call", "call_id": identity, "name": name, "arguments": arguments})
    for piece in _halves(text):
        yield {"type": "response.output_text.delta", "delta": piece}
    for index, item in enumerate(output):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {
        "input_tokens": call.input_tokens,
        "input_tokens_details": {
            "cached_tokens": call.cached_tokens,
            "cache_write_tokens": call.written_tokens,
        },
        "output_tokens": call.output_tokens,
    }
    status, details = (
        ("incomplete", {"reason": "max_output_tokens"}) if ending == "cut_off" else ("completed", None)
    )
    response |= {"status": status, "incomplete_details": details, "output": output, "usage": usage}
    yield {"type": f"response.{status}", "response": response}


def chat(call, text, uses, ending):
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "chat_1", "object": "chat.completion.chunk", "model": call.model, "choices": [choice]}

    yield chunk({"role": "assistant", "content": None})
    for piece in _halves(text):
        yield chunk({"refusal" if ending == "refusal" else "content": piece})
    for index, (name, arguments) in enumerate(uses):
        start = {"index": index, "id": f"call_{len(call.segments)}_{index}", "function": {"name": name}}
        yield chunk({"tool_calls": [start]})
        for piece in _halves(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, "length" if ending == "cut_off" else "tool_calls" if uses else "stop")
    usage = {"prompt_tokens": call.input_tokens, "completion_tokens": call.output_tokens}
    yield chunk({}) | {"choices": [], "usage": usage}


STREAMS = {"anthropic": messages, "openai": responses, "local": chat}
ERROR_EVENTS = {
    "anthropic": {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}},
    "openai": {"type": "error", "code": "server_error", "message": "Something went wrong", "param": None},
    "local": {"error": {"type": "server_error", "message": "Something went wrong"}},
}
