"""Requests for the tests of the model layer."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from bot.llm.protocol import CallError, Request, Settings
from bot.llm.session import Session

OPUS, SOL, LOCAL = "anthropic:claude-opus-5-6", "openai:gpt-6.2-sol", "local:small"
every_api = pytest.mark.parametrize("model", [OPUS, SOL, LOCAL])
paid_apis = pytest.mark.parametrize("model", [OPUS, SOL])


class Remark(BaseModel):
    """A docstring for programmers."""

    title: str = Field(description="One line")
    severity: Literal["major", "minor"] = "minor"
    confidence: float = Field(0.5, ge=0, le=1)
    line: int | None = None


class Review(BaseModel):
    findings: list[Remark]


def settings(model=OPUS, effort="high", max_tokens=64_000):
    return Settings(model, effort, max_tokens)


def request(model=OPUS, material="Let $x > 0$.", task="Check it.", shared=False, **options):
    return Request("Verifier", settings(model, **options), "You referee.", material, task, Review, shared)


def session(jobs=48, max_cost=10, **options):
    return Session(jobs=jobs, max_cost=max_cost, **options)


def in_turn(*replies):
    """A script that gives these replies, then repeats the last."""
    queue = list(replies)
    return lambda call: queue.pop(0) if len(queue) > 1 else queue[0]


def ask_all(models, requests):
    """Each request's reply or CallError."""

    def ask(request):
        try:
            return models.ask(request)
        except CallError as error:
            return error

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(ask, requests))


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
