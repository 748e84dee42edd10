"""A conversation in which the model may call tools."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic

from bot.llm.prompt import Answer, Part, Prompt, ToolCall
from bot.llm.protocol import CallError, Reply, Shape, Usage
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
        prompt, usage = self._history, Usage()
        parts = [Part(text)]
        for spent_rounds in range(TOOL_ROUNDS + 1):
            prompt = replace(_extended(prompt, parts), must_answer=spent_rounds == TOOL_ROUNDS)
            answer, used = self._send(prompt)
            prompt, usage = replace(prompt, turns=(*prompt.turns, answer)), usage + used
            if not answer.tool_calls:
                value = understood(self._shape, answer, prompt.settings.model)
                self._history = prompt
                return Reply(value, usage)
            if not prompt.must_answer:
                parts = [Part(self._run(call), result_of=call.id) for call in answer.tool_calls]
        raise CallError(f"{prompt.settings.model} was still calling tools after {TOOL_ROUNDS} rounds")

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
