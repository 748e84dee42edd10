"""The models of one run: connections, retries, shared caches and the bill."""

import itertools
import random
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from bot.errors import InputError
from bot.llm.adapter import Adapter, Meter
from bot.llm.admission import Admission
from bot.llm.conversation import ToolConversation, understood
from bot.llm.cost import Tokens, price
from bot.llm.failure import AttemptError
from bot.llm.prompt import Answer, Prompt, prompt_for, shared_prefix
from bot.llm.protocol import CallError, Conversation, Effort, Reply, Request, Settings, Shape, Tool, Usage
from bot.llm.providers import ANTHROPIC, OPENAI, Provider, bare_name, number, provider_of
from bot.llm.schema import Json

Result = TypeVar("Result")

# Not every model has "xhigh". At "low" a second try still helps, as a runaway reply is mostly bad luck.
_LOWER: dict[Effort, Effort] = {
    "max": "high",
    "xhigh": "high",
    "high": "medium",
    "medium": "low",
    "low": "low",
}
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.25, 30
# Unlike a rate limit, a broken stream is billed, and a dead server is not worth minutes of waiting.
_MOST_BREAKS = 6


@dataclass(frozen=True, slots=True)
class _Writer:
    """The first of two requests with one prefix. Its cache entry exists once its reply begins."""

    place: int
    begun: threading.Event = field(default_factory=threading.Event)


class Session:
    """Implements `Models`. After each billed attempt, `on_spend` is given the total so far."""

    def __init__(
        self, *, jobs: int, max_cost: float, on_spend: Callable[[Usage], None] | None = None
    ) -> None:
        self._admission = Admission(jobs, max_cost)
        self._patience = number("LEMMATA_RETRY_SECONDS", 180)
        self._on_spend = on_spend
        self._spent = Usage()
        self._places = itertools.count()
        self._adapters: dict[Provider, Adapter] = {}
        self._descriptions: dict[str, Json] = {}
        self._writers: dict[Prompt, _Writer] = {}
        self._setting_up, self._billing, self._pairing = threading.RLock(), threading.Lock(), threading.Lock()

    @property
    def spent(self) -> Usage:
        return self._spent

    def stop(self) -> None:
        """Waiting and new calls raise CallError. Those in flight are paid for, so they may finish."""
        self._admission.stop()

    def prepare(self, settings: Iterable[Settings]) -> None:
        wanted = list(dict.fromkeys(settings))
        for each in wanted:
            provider_of(each.model).access()
        with self._setting_up:
            adapters = {each.model: self._adapter(each.model) for each in wanted}
            if new := [model for model in adapters if model not in self._descriptions]:
                with ThreadPoolExecutor(len(new)) as pool:
                    found = pool.map(lambda model: adapters[model].describe(model), new)
                    price(new[0], Tokens())  # loads the price table while the providers answer
                    self._descriptions.update(zip(new, found, strict=True))
        for each in wanted:
            if objection := adapters[each.model].objection(each, self._descriptions[each.model]):
                raise InputError(f"{provider_of(each.model).name}: {bare_name(each.model)} {objection}")

    def count_tokens(self, request: Request[Any]) -> int:
        """The provider's own count. This sends it the text."""
        model = request.settings.model
        return self._retried(model, lambda: self._adapter(model).count_tokens(prompt_for(request)))

    def ask(self, request: Request[Shape]) -> Reply[Shape]:
        own = writer = _Writer(next(self._places))
        if prefix := shared_prefix(request):
            with self._pairing:
                writer = self._writers.setdefault(prefix, own)
                if writer is not own:
                    del self._writers[prefix]
        while writer is not own and not writer.begun.wait(0.1):
            self._admission.sleep(0)
        try:
            # The reader takes the writer's place in the queue, or the entry could expire before its turn.
            prompt = prompt_for(request, cached=prefix is not None)
            answer, usage = self._send(prompt, writer.place, own.begun.set, prompt_for(request))
        finally:
            own.begun.set()
        return Reply(understood(request.shape, answer, request.settings.model), usage)

    def converse(
        self, role: str, settings: Settings, system: str, shape: type[Shape], tools: Sequence[Tool] = ()
    ) -> Conversation[Shape]:
        # One place for all turns: under the cap, a finished conversation is worth more than two begun.
        place = next(self._places)
        opening = Prompt(settings, system, shape, (), tuple(tools))
        return ToolConversation(
            opening, shape, lambda prompt: self._send(prompt, place, lambda: None, prompt)
        )

    def _adapter(self, model: str) -> Adapter:
        provider = provider_of(model)
        if provider not in self._adapters:
            with self._setting_up:
                self._adapters[provider] = self._adapters.get(provider) or _connect(provider)
        return self._adapters[provider]

    def _send(
        self, prompt: Prompt, place: int, on_start: Callable[[], None], uncached: Prompt
    ) -> tuple[Answer, Usage]:
        settings = prompt.settings
        bills: list[Usage] = []
        second_try = replace(uncached, settings=replace(settings, effort=_LOWER[settings.effort]))

        def attempt() -> Answer:
            nonlocal prompt
            try:
                return self._attempt(prompt, place, Meter(on_start), bills)
            except AttemptError as error:
                on_start()
                if error.kind != "cut_off" or prompt is second_try:
                    raise
            prompt = second_try
            return attempt()

        return self._retried(settings.model, attempt), sum(bills, Usage())

    def _attempt(self, prompt: Prompt, place: int, meter: Meter, bills: list[Usage]) -> Answer:
        model = prompt.settings.model
        adapter = self._adapter(model)
        ticket = self._admission.enter(prompt, place)
        answer = None
        try:
            answer = adapter.send(prompt, meter)
            return answer
        except AttemptError as error:
            # Before the slot is given up, so that the next in line is not sent into the same wall.
            if error.kind == "busy":
                self._admission.back_off(ticket, error.wait if error.wait <= self._patience else 0)
            elif error.kind == "quota":
                self._admission.close(adapter.provider, f"{adapter.provider.name} {error}")
            raise
        finally:
            used = meter.tokens(prompt) if meter.started else None
            self._admission.leave(ticket, used, answered=answer is not None)
            if used:
                bills.append(self._bill(model, used))

    def _bill(self, model: str, used: Tokens) -> Usage:
        dollars = price(model, used)
        usage = Usage(1, used.input, used.cached, used.output, dollars or 0.0, dollars is not None)
        with self._billing:
            self._spent += usage
            if self._on_spend:
                self._on_spend(self._spent)
        return usage

    def _retried(self, model: str, attempt: Callable[[], Result]) -> Result:
        since, breaks, backoff = 0.0, 0, _FIRST_BACKOFF
        while True:
            self._admission.sleep(0)
            try:
                return attempt()
            except AttemptError as error:
                now = time.monotonic()
                since = since or now
                if error.kind == "busy":
                    # While other calls get through, a low rate limit makes for a slow run, not a failed one.
                    since = max(since, self._admission.answered_at(model))
                breaks += error.kind == "broken"
                wait = max(error.wait, backoff * random.uniform(0.5, 1))
                backoff = min(2 * backoff, _LONGEST_BACKOFF, max(_FIRST_BACKOFF, self._patience / 4))
                hopeless = error.kind not in ("busy", "broken") or breaks == _MOST_BREAKS
                if hopeless or now + wait > since + self._patience:
                    raise CallError(f"{provider_of(model).name} {error}") from None
            self._admission.sleep(wait)


def _connect(provider: Provider) -> Adapter:
    access = provider.access()
    if provider is ANTHROPIC:
        from bot.llm.anthropic_messages import AnthropicMessages

        return AnthropicMessages(access)
    if provider is OPENAI:
        from bot.llm.openai_responses import OpenAIResponses

        return OpenAIResponses(access)
    from bot.llm.chat_completions import ChatCompletions

    return ChatCompletions(access)
