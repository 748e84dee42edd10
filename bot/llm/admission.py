"""Which calls may start: within the number of jobs, the provider's patience, and the cost cap."""

import threading
import time
from bisect import insort
from collections import defaultdict
from dataclasses import dataclass, field

from bot.llm.cost import Tokens, charge, usual_output
from bot.llm.prompt import Prompt
from bot.llm.protocol import CallError, Settings
from bot.llm.providers import LOCAL, Provider, number, provider_of

# Output that the last call under the cap must be able to afford.
_ALLOWANCE = 2_000
# How many observed replies the first guess at their length is worth.
_GUESS_WEIGHT = 2
# Until replies come in, each call reserves this many times the guess: waiting beats a surprise bill.
_CAUTION = 3
_STOPPED = "the run was stopped"


@dataclass(slots=True)
class _Lane:
    """One model's traffic, since rate limits are set by model."""

    ceiling: float
    width: float
    running: int = 0
    narrowed_at: float = 0
    paused_until: float = 0
    answered_at: float = 0


@dataclass(slots=True, eq=False)
class Ticket:
    place: int
    settings: Settings
    input_cost: float
    output_rate: float
    started_at: float = 0
    refusal: str = ""
    decided: threading.Event = field(default_factory=threading.Event)


class Admission:
    def __init__(self, jobs: int, max_cost: float) -> None:
        self._jobs, self._max_cost = jobs, max_cost
        self._local_jobs = min(jobs, number("LEMMATA_LOCAL_JOBS", 4, least=1))
        self._lock = threading.Lock()
        self._waiting: list[Ticket] = []
        self._running: set[Ticket] = set()
        self._lanes: dict[str, _Lane] = {}
        self._outputs: dict[Settings, tuple[int, int]] = defaultdict(lambda: (0, 0))
        self._closed: dict[Provider, str] = {}
        self._charged = 0.0
        self._stopped = threading.Event()

    def enter(self, prompt: Prompt, place: int) -> Ticket:
        """Wait for a turn, lowest `place` first. Every ticket given must be handed to `leave`."""
        model, tokens = prompt.settings.model, prompt.tokens
        input_cost = charge(model, Tokens(tokens))
        rate = (charge(model, Tokens(tokens, _ALLOWANCE)) - input_cost) / _ALLOWANCE
        ticket = Ticket(place, prompt.settings, input_cost, rate)
        with self._lock:
            ceiling = self._local_jobs if provider_of(model) is LOCAL else self._jobs
            lane = self._lanes.setdefault(model, _Lane(ceiling, ceiling))
            insort(self._waiting, ticket, key=lambda ticket: ticket.place)
            self._dispatch()
        ticket.decided.wait()
        with self._lock:
            if ticket not in self._running:
                raise CallError(ticket.refusal or _STOPPED)
        while (pause := lane.paused_until - time.monotonic()) > 0 and not self._stopped.wait(pause):
            pass
        if refusal := self._refusal(ticket):
            self.leave(ticket, None, answered=False)
            raise CallError(refusal)
        return ticket

    def leave(self, ticket: Ticket, used: Tokens | None, *, answered: bool) -> None:
        dollars = charge(ticket.settings.model, used) if used else 0
        with self._lock:
            lane = self._lanes[ticket.settings.model]
            lane.running -= 1
            self._running.remove(ticket)
            self._charged += dollars
            if used and (answered or used.output > self._expected_output(ticket.settings)):
                replies, total = self._outputs[ticket.settings]
                self._outputs[ticket.settings] = replies + 1, total + used.output
            if answered:
                lane.width, lane.answered_at = min(lane.ceiling, lane.width + 0.5), time.monotonic()
            self._dispatch()

    def back_off(self, ticket: Ticket, pause: float) -> None:
        with self._lock:
            lane, now = self._lanes[ticket.settings.model], time.monotonic()
            lane.paused_until = max(lane.paused_until, now + pause)
            # Calls that were sent together and turned away together are one signal.
            if ticket.started_at >= lane.narrowed_at:
                lane.width, lane.narrowed_at = max(1, lane.width / 2), now

    def answered_at(self, model: str) -> float:
        return self._lanes[model].answered_at if model in self._lanes else 0

    def close(self, provider: Provider, reason: str) -> None:
        with self._lock:
            self._closed[provider] = reason
            for ticket in [ticket for ticket in self._waiting if self._refusal(ticket)]:
                self._decide(ticket, self._refusal(ticket))

    def stop(self) -> None:
        """Takes no lock, as a signal handler may have interrupted its holder."""
        self._stopped.set()
        for ticket in list(self._waiting):
            ticket.decided.set()

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise CallError(_STOPPED)

    def _refusal(self, ticket: Ticket) -> str:
        return (
            _STOPPED if self._stopped.is_set() else self._closed.get(provider_of(ticket.settings.model), "")
        )

    def _decide(self, ticket: Ticket, refusal: str) -> None:
        self._waiting.remove(ticket)
        ticket.refusal = refusal
        ticket.decided.set()

    def _expected_output(self, settings: Settings) -> float:
        replies, total = self._outputs[settings]
        first = min(_CAUTION * usual_output(settings), settings.max_tokens)
        guess = (total + _GUESS_WEIGHT * first) / (replies + _GUESS_WEIGHT)
        # Short replies come back first, so the guess gives way slowly downwards, and at once upwards.
        return max(guess, total / replies) if replies else guess

    def _reservation(self, ticket: Ticket, most: float = float("inf")) -> float:
        return ticket.input_cost + ticket.output_rate * min(most, self._expected_output(ticket.settings))

    def _dispatch(self) -> None:
        room = self._max_cost - self._charged - sum(map(self._reservation, self._running))
        for ticket in list(self._waiting):
            if refusal := self._refusal(ticket):
                self._decide(ticket, refusal)
                continue
            if len(self._running) >= self._jobs:
                return
            lane = self._lanes[ticket.settings.model]
            if lane.running + 1 > lane.width:
                continue
            need = self._reservation(ticket) if self._running else self._reservation(ticket, _ALLOWANCE)
            if need == 0 or need <= room:
                room -= self._reservation(ticket)
                lane.running += 1
                self._running.add(ticket)
                ticket.started_at = time.monotonic()
                self._decide(ticket, "")
            elif not self._running:
                self._decide(ticket, self._capped(need))

    def _capped(self, need: float) -> str:
        cap = f"{self._max_cost:.2f}" if round(self._max_cost, 2) == self._max_cost else self._max_cost
        first = "one call may cost more than that, so raise it and " if need > self._max_cost else ""
        return f"the cost cap of ${cap} was reached; {first}run again to go on"
