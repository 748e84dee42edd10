import time
from pathlib import Path

import pytest
import requests
import responses

from bot.github.runner import Runner
from bot.github.transport import GitHubError, RefusedError, Transport

API = "http://127.0.0.1:1/api/v3"
URL = f"{API}/thing"


@pytest.fixture
def transport(monkeypatch):
    monkeypatch.setenv("LEMMATA_RETRY_SECONDS", "3")
    return Transport(Runner("example/paper", "http://127.0.0.1:1", API, "token", Path()))


@pytest.fixture
def wire():
    with responses.RequestsMock() as mock:
        yield mock


@pytest.mark.parametrize(
    "failure",
    [
        {"status": 502, "body": "<html>Bad Gateway</html>"},
        {"body": requests.ReadTimeout()},
        {"body": requests.ConnectionError()},
        {"status": 201, "body": '{"id": '},
    ],
)
@pytest.mark.parametrize("landed", [None, {"id": 1}])
def test_a_write_of_unknown_fate_is_sent_again_only_if_it_did_not_land(transport, wire, failure, landed):
    wire.post(URL, **failure)
    if not landed:
        wire.post(URL, json={"id": 1})
    assert transport.send("POST", "/thing", {}, lambda: landed) == {"id": 1}
    assert len(wire.calls) == (1 if landed else 2)


@pytest.mark.parametrize("status", [403, 429])
def test_throttling_is_waited_out_for_as_long_as_github_asks(transport, wire, status):
    wire.get(URL, status=status, headers={"Retry-After": "1"}, json={"message": "Slow down"})
    wire.get(URL, json=[])
    start = time.monotonic()
    assert transport.send("GET", "/thing") == []
    assert time.monotonic() - start >= 1


@pytest.mark.parametrize(
    ("status", "headers"),
    [(429, {}), (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "9999999999"})],
)
def test_a_wait_beyond_our_patience_fails_at_once_and_is_not_taken_for_a_refusal(
    transport, wire, status, headers
):
    wire.get(URL, status=status, headers=headers, json={"message": "API rate limit exceeded"})
    with pytest.raises(GitHubError, match="rate limit") as failure:
        transport.send("GET", "/thing")
    assert len(wire.calls) == 1 and not isinstance(failure.value, RefusedError)


def test_a_refusal_is_not_repeated_and_gives_githubs_reasons(transport, wire):
    wire.post(
        URL, status=422, json={"message": "Unprocessable", "errors": ["No line", {"message": "No path"}]}
    )
    with pytest.raises(RefusedError, match="422 Unprocessable No line No path"):
        transport.send("POST", "/thing", {})
    assert len(wire.calls) == 1


def test_writes_are_not_spaced_out(transport, wire):
    wire.post(URL, json={})
    start = time.monotonic()
    for _ in range(5):
        transport.send("POST", "/thing", {})
    assert time.monotonic() - start < 3


def test_a_throttled_query_is_not_taken_for_a_refusal(transport, wire):
    wire.post(
        "http://127.0.0.1:1/api/graphql", json={"errors": [{"type": "RATE_LIMITED", "message": "Wait"}]}
    )
    with pytest.raises(GitHubError, match="Wait") as failure:
        transport.graphql("query { viewer { login } }")
    assert not isinstance(failure.value, RefusedError)
