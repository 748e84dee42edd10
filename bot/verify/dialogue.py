"""A verifier and a challenger take turns until the work is convincing."""

import re
from collections.abc import Callable, Sequence
from typing import Generic

from bot.config import Config
from bot.llm.protocol import CallError, Models, Settings, Shape, Tool, Usage
from bot.records.schema import Turn, Unfinished
from bot.review.page import paragraphs
from bot.review.roles import DEEP, instructions, prompt, room_for, settings_for
from bot.verify.desk import Desk
from bot.verify.question import Question
from bot.verify.replies import Challenge, Report

MOST_TURNS = 15
CHALLENGER = "Challenger"
# Nobody's words may pass for the heading of another's.
_HEADING = re.compile(r"<(?=<\s*(?:author|verifier|challenger|tool|rules|B\d))", re.IGNORECASE)


def speakers(config: Config) -> dict[str, Settings]:
    strong = config.model("strong")
    models = {DEEP: strong, CHALLENGER: config.challenger_model or strong}
    return {role: settings_for(config, model, "high") for role, model in models.items()}


def briefings(config: Config) -> dict[str, str]:
    return {
        DEEP: paragraphs(prompt("protocol"), instructions("deep_verifier", config)),
        CHALLENGER: instructions("challenger", config),
    }


class Party(Generic[Shape]):
    """One model's side of a conversation."""

    def __init__(
        self,
        models: Models,
        config: Config,
        role: str,
        settings: Settings,
        system: str,
        shape: type[Shape],
        tools: Sequence[Tool],
    ) -> None:
        self._conversation = models.converse(role, settings, system, shape, tools)
        self._model, self._room = settings.model, room_for(config, settings) - len(system)
        self.usage = Usage()
        self.heard = 0  # how many turns it knows of

    def say(self, text: str) -> Shape:
        # Some local servers drop the start of a long prompt and answer all the same.
        if len(text) > self._room:
            raise CallError(f"it is too long for the context of {self._model}")
        reply = self._conversation.say(text)
        self._room -= len(text) + len(reply.value.model_dump_json())
        self.usage += reply.usage
        return reply.value


class Dialogue:
    """`desk.turns` holds the earlier conversations on this target, and receives this one."""

    def __init__(
        self, question: Question, desk: Desk, config: Config, models: Models, begun: Unfinished | None
    ) -> None:
        self._question, self._desk, self._start = question, desk, len(desk.turns)
        settings, system, tools = speakers(config), briefings(config), desk.tools()
        self._verifier = Party(models, config, DEEP, settings[DEEP], system[DEEP], Report, tools)
        self._challenger = Party(
            models, config, CHALLENGER, settings[CHALLENGER], system[CHALLENGER], Challenge, tools
        )
        self._paid = begun.usage if begun else Usage()
        self.report = Report.model_validate_json(begun.report) if begun and begun.report else None
        desk.turns += begun.conversation if begun else [Turn(speaker="author", text=question.worded())]

    @property
    def conversation(self) -> tuple[Turn, ...]:
        return tuple(self._desk.turns[self._start :])

    @property
    def turns(self) -> int:
        return sum(turn.speaker == "verifier" for turn in self.conversation)

    @property
    def usage(self) -> Usage:
        return self._paid + self._verifier.usage + self._challenger.usage

    def hold(self, keep: Callable[[], None]) -> tuple[Report, list[str]]:
        """The last report, and the objections that stand against it. `keep` is called between turns."""
        spoken = [turn.speaker for turn in self.conversation if turn.speaker != "tool"]
        unexamined = self.report if spoken[-1] == "verifier" else None
        last = None
        while True:
            report = self.report = unexamined or self._reported()
            exchange, unexamined = (report, self._examined(report)), None
            # When both sides repeat themselves word for word, more turns would only cost money.
            if not exchange[1] or exchange == last or self.turns >= MOST_TURNS:
                return exchange
            last = exchange
            keep()

    def _reported(self) -> Report:
        report = self._verifier.say(self._news(self._verifier.heard, "Give your whole report."))
        self._verifier.heard = self._add(Turn(speaker="verifier", text=report.worded()))
        return report

    def _examined(self, report: Report) -> list[str]:
        if lacking := list(self._question.lacks(report, self._desk.decided())):
            self._add(Turn(speaker="rules", text=paragraphs(*lacking)))
            return lacking
        challenge = self._challenger.say(self._news(self._challenger.heard, "Examine the last report."))
        objections = challenge.standing()
        text = paragraphs(*objections) or f"Convinced. {challenge.reason}".strip()
        self._challenger.heard = self._add(Turn(speaker="challenger", text=text))
        return objections

    def _add(self, turn: Turn) -> int:
        self._desk.turns.append(turn)
        return len(self._desk.turns)

    def _news(self, heard: int, task: str) -> str:
        """The turns that a party has missed, less the reports that a later one replaced."""
        told: list[str] = []
        replaced = False
        for index in reversed(range(heard, len(self._desk.turns))):
            turn = self._desk.turns[index]
            if turn.speaker in ("author", "tool") or not replaced:
                when = ", in an earlier conversation, perhaps on older text" if index < self._start else ""
                text = _HEADING.sub("< ", self._desk.in_full.get(index, turn.text))
                told.append(f"<<{turn.speaker.capitalize()}{when}>>\n{text}")
            replaced = turn.speaker == "verifier" or (replaced and turn.speaker != "author")
        opening = () if heard else (self._question.material, self._desk.catalogue())
        return paragraphs(*opening, *reversed(told), task)
