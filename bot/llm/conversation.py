"""A conversation in which the model may call tools."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic

from bot.llm.prompt import Answer, Part, Prompt, ToolCall
from bot.llm.protocol import CallError, Reply, Shape, Usage
from bot.llm.providers import LOCAL, provider_of
from bot.llm.schema import parse

TOOL_ROUNDS = 12


def understood(shape: type[Shape], answer: Answer, model: str) -> Shape:
    try:
        return parse(shape, answer.text)
    except ValueError as error:
        raise CallError(f"{model} did not reply in the form asked for ({error})") from None


class ToolConversation(Generic[Shape]):
    """For one thread. A turn that fails leaves no trace in the history."""

    def __init__(
        self, opening: Prompt, shape: type[Shape], send: Callable[[Prompt], tuple[Answer, Usage]]
    ) -> None:
        self._history, self._shape, self._send = opening, shape, send

    def say(self, text: str) -> Reply[Shape]:
        model = self._history.settings.model
        prompt, usage, rounds = _extended(self._history, [Part(text)]), Usage(), 0
        while True:
            answer, used = self._send(prompt)
            usage, rounds = usage + used, rounds + 1
            answered = replace(prompt, turns=(*prompt.turns, answer), must_answer=rounds == TOOL_ROUNDS)
            if answer.tool_calls:
                if prompt.must_answer:
                    raise CallError(f"{model} went on calling tools when it had to answer")
                results = [Part(self._run(call), result_of=call.id) for call in answer.tool_calls]
                prompt = _extended(answered, results)
                continue
            try:
                value = understood(self._shape, answer, model)
            except CallError:
                # A local server enforces the schema only when no tool is on offer.
                if provider_of(model) is not LOCAL or not prompt.tools or prompt.must_answer:
                    raise
                prompt = replace(prompt, must_answer=True)
            else:
                self._history = replace(answered, must_answer=False)
                return Reply(value, usage)

    def _run(self, call: ToolCall) -> str:
        tools = {tool.name: tool for tool in self._history.tools}
        if call.name not in tools:
            return f"There is no tool of that name. The tools are: {', '.join(tools) or 'none'}."
        try:
            arguments = parse(tools[call.name].arguments, call.arguments)
        except ValueError as error:
            return f"Invalid arguments ({error}). The tool did not run."
        return tools[call.name].run(arguments)


def _extended(prompt: Prompt, parts: list[Part]) -> Prompt:
    # The APIs refuse a blank text block.
    *earlier, last = (part if part.text.strip() else replace(part, text="(nothing)") for part in parts)
    plain = replace(prompt, turns=(*prompt.turns, (*earlier, last)))
    # A write costs a quarter more, so it is made only where another round or turn is likely.
    if plain.cacheable and (prompt.tools or prompt.turns):
        return replace(prompt, turns=(*prompt.turns, (*earlier, replace(last, cached=True))))
    return plain
