"""One request to GitHub, tried again only where that cannot do anything twice."""

import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import github
import requests

from bot.github.runner import Runner
from bot.llm.providers import number, variable

_ATTEMPTS = 6
_FIRST_BACKOFF = 0.25


class GitHubError(Exception):
    """GitHub did not do what was asked."""


class RefusedError(GitHubError):
    """It understood and said no, so asking again is no use."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Transport:
    def __init__(self, runner: Runner) -> None:
        self.patience = number("LEMMATA_RETRY_SECONDS", 180)
        self._requester = github.Github(
            auth=github.Auth.Token(runner.token),
            base_url=runner.api,
            user_agent="lemmata",
            timeout=math.ceil(min(30, number("LEMMATA_TIMEOUT_SECONDS", 30, least=0.01))),
            # By default PyGithub resends a POST that may have succeeded, and sleeps between requests.
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def send(self, verb: str, url: str, body: object = None, landed: Callable[[], Any] = lambda: None) -> Any:
        """A write that must not happen twice gives `landed`, which looks for its effect."""
        return self._exchange(verb, url, body, landed)[1]

    def pages(self, url: str) -> Iterator[Any]:
        following: str | None = f"{url}{'&' if '?' in url else '?'}per_page=100"
        while following:
            headers, items = self._exchange("GET", following, None, lambda: None)
            yield from items
            link = re.search(r'<([^>]+)>; *rel="next"', headers.get("link", ""))
            following = link[1] if link else None

    def graphql(self, query: str, **variables: object) -> Any:
        url = variable("GITHUB_GRAPHQL_URL") or self._requester.graphql_url
        reply = self.send("POST", url, {"query": query, "variables": variables})
        if errors := reply.get("errors"):
            said = f"GitHub refused a query: {errors[0].get('message')}"
            # GraphQL reports throttling with status 200.
            raise GitHubError(said) if "RATE_LIMIT" in errors[0].get("type", "") else RefusedError(said, 400)
        return reply["data"]

    def _exchange(
        self, verb: str, url: str, body: object, landed: Callable[[], Any]
    ) -> tuple[Mapping[str, str], Any]:
        request = f"{verb} {url.partition('?')[0]}"
        deadline = time.monotonic() + self.patience
        for attempt in range(_ATTEMPTS):
            wait = _FIRST_BACKOFF * 2**attempt
            try:
                return self._requester.requestJsonAndCheck(verb, url, input=body)
            except github.GithubException as error:
                cause = _described(error)
                if (throttled := _throttled_for(error)) is not None:
                    wait = max(wait, throttled)
                elif error.status < 500:
                    raise RefusedError(f"GitHub refused {request}: {cause}", error.status) from None
            except (requests.RequestException, ValueError) as error:  # ValueError: a reply cut short
                cause = type(error).__name__
            hopeless = attempt == _ATTEMPTS - 1 or time.monotonic() + wait > deadline
            time.sleep(0 if hopeless else wait)
            if found := landed():
                return {}, found
            if hopeless:
                break
        raise GitHubError(f"GitHub did not answer {request} ({cause}); run the job again")


def _described(error: github.GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    details = (each.get("message") if isinstance(each, dict) else each for each in data.get("errors") or ())
    return " ".join(str(part) for part in (error.status, data.get("message"), *details) if part)[:300]


def _throttled_for(error: github.GithubException) -> float | None:
    """Throttling comes as 403 or 429. These are the waits that GitHub documents, in its order."""
    headers = error.headers or {}
    if error.status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdigit():
        return float(after)
    if headers.get("x-ratelimit-remaining") == "0":
        return float(headers.get("x-ratelimit-reset", 0)) - time.time() + 1
    return 60 if error.status == 429 or isinstance(error, github.RateLimitExceededException) else None
