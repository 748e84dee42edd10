"""Many calls at once: concurrency, shared caches and the cost cap."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.llm.cost import estimate, recipient
from bot.llm.protocol import CallError, Reply
from tests.llm.asking import LOCAL, OPUS, SOL, ask_all, in_turn, paid_apis, request, session, wait_until
from tests.standins.models import Fault, depth

PACKET = "Let $x$ be a point of $X$. " * 1040  # about 8,000 tokens


def twins(model, material=PACKET):
    return [request(model, material, task, shared=True) for task in ("Verify.", "Doubt.")]


def together(count):
    """A script under which calls are answered only `count` at a time."""
    barrier = threading.Barrier(count, timeout=30)
    return lambda call: (barrier.wait(), {})[1]


def answered(results):
    return sum(isinstance(result, Reply) for result in results)


@pytest.mark.parametrize(("model", "jobs", "most"), [(OPUS, 3, 3), (LOCAL, 48, 4)])
def test_as_many_calls_run_at_once_as_are_allowed(server, model, jobs, most):
    server.answer = together(most)
    assert answered(ask_all(session(jobs), [request(model)] * 12)) == 12
    assert server.peak == most


def test_concurrency_backs_off_under_a_rate_limit_and_recovers(server):
    server.delay, server.max_concurrent = 0.05, 3
    models = session(16)
    assert answered(ask_all(models, [request()] * 40)) == 40
    assert 0 < len(server.rejected) < 50
    server.delay, server.max_concurrent = 0, None
    ask_all(models, [request()] * 30)
    server.answer = together(16)
    assert answered(ask_all(models, [request()] * 16)) == 16


def test_a_rate_limit_that_lets_some_calls_through_fails_none(server, monkeypatch):
    monkeypatch.setenv("LEMMATA_RETRY_SECONDS", "1.5")
    server.delay, server.max_concurrent = 0.1, 1
    assert answered(ask_all(session(8), [request()] * 25)) == 25


def test_stopping_turns_away_waiting_and_new_calls_and_keeps_the_one_in_flight(server):
    release = threading.Event()
    server.answer = lambda call: (release.wait(30), {})[1]
    models = session(jobs=1)
    with ThreadPoolExecutor(3) as pool:
        first = pool.submit(models.ask, twins(OPUS)[0])
        wait_until(lambda: server.calls)
        waiting = [pool.submit(models.ask, each) for each in (twins(OPUS)[1], request())]
        models.stop()
        assert all("stopped" in str(future.exception(10)) for future in waiting)
        release.set()
        assert first.result().value.findings == []
    with pytest.raises(CallError, match="stopped"):
        models.ask(request())
    assert len(server.calls) == 1


@paid_apis
def test_two_reviewers_of_one_packet_share_a_cache_entry_without_taking_turns(server, model):
    server.delay_before, server.delay = 0.05, 1
    models = session()
    ask_all(models, twins(model))
    writer, reader = server.calls
    assert writer.written_tokens == reader.cached_tokens == models.spent.cached_tokens > 8000
    assert reader.written_tokens == 0
    assert depth(server.calls) == 1
    assert not server.cache.unread


def test_a_reader_goes_next_after_its_writer_however_long_the_queue(server):
    release = threading.Event()
    server.answer = lambda call: (release.wait(30), {})[1]
    server.delay = 0.2
    models = session(jobs=1)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(models.ask, twins(OPUS)[0])
        wait_until(lambda: server.calls)
        pool.submit(ask_all, models, [request(), request(), twins(OPUS)[1]])
        threading.Timer(0.2, release.set).start()
    assert server.calls[1].cached_tokens


@paid_apis
def test_nothing_is_cached_that_nothing_will_read(server, model):
    ask_all(session(), [request(model, PACKET), *twins(model, "Too short to cache.")])
    assert [call.written_tokens for call in server.calls] == [0, 0, 0]


@pytest.mark.parametrize("fault", ["server_error", "cut_off", "refusal"])
def test_a_twin_that_fails_holds_up_nobody_and_strands_no_entry(server, fault):
    server.answer = in_turn(Fault(fault), {})
    assert answered(ask_all(session(), twins(OPUS))) == (1 if fault == "refusal" else 2)
    assert not server.cache.unread


def test_a_first_review_of_a_long_paper_runs_all_at_once_under_the_default_cap(server):
    # 200 KB make about eleven packets, each with two strong readers.
    server.answer = together(24)
    assert answered(ask_all(session(), [request(OPUS, PACKET)] * 24)) == 24


def test_replies_nearly_three_times_as_long_as_guessed_stay_under_the_cap(server):
    server.delay, server.thinking_tokens = 0.1, 17_000
    models = session()
    assert 0 < answered(ask_all(models, [request(OPUS, PACKET)] * 48)) < 48
    assert models.spent.dollars < 10 + 0.4  # one call


@pytest.mark.parametrize(("thinking", "most"), [(0, 1.0), (6_000, 1.1), (12_000, 1.7)])
def test_the_cap_stops_new_calls_and_most_of_it_is_used(server, thinking, most):
    server.thinking_tokens = thinking
    models = session(max_cost=1)
    results = ask_all(models, [request(OPUS, PACKET)] * 40)
    assert 0.9 < models.spent.dollars <= most
    assert answered(results) == len(server.calls)
    errors = {str(result) for result in results if isinstance(result, CallError)}
    assert errors == {"the cost cap of $1.00 was reached; run again to go on"}


def test_reservations_grow_with_the_replies_seen(server):
    server.thinking_tokens = 30_000
    models = session(max_cost=3)
    models.ask(request())
    ask_all(models, [request()] * 20)
    assert len(server.calls) == 5
    assert models.spent.dollars < 3.1


def test_a_cap_below_one_call_says_that_running_again_is_not_enough(server):
    with pytest.raises(CallError, match=r"cap of \$0.005 was reached.*raise it"):
        session(max_cost=0.005).ask(request())
    assert not server.calls


def test_a_model_without_a_price_is_capped_but_shows_no_dollars(server):
    server.models["claude-new"] = {}
    models = session(max_cost=1)
    assert 0 < answered(ask_all(models, [request("anthropic:claude-new", PACKET)] * 40)) < 16
    assert (models.spent.dollars, models.spent.priced) == (0, False)


def test_a_local_model_is_free(server):
    assert session(max_cost=0).ask(request(LOCAL, PACKET)).usage.dollars == 0


@paid_apis
def test_the_estimate_brackets_the_bill_and_sends_nothing(server, model):
    requests = [*twins(model), request(model, PACKET)]
    guess = estimate(iter(requests))
    assert not server.requests
    server.thinking_tokens = 4000
    models = session()
    ask_all(models, requests)
    assert (guess.calls, guess.input_tokens) == (3, models.spent.input_tokens)
    assert guess.low < models.spent.dollars < guess.high


def test_an_estimate_takes_the_providers_counts_and_invents_no_price():
    assert estimate([request()], tokens=[10**5]).low > estimate([request()]).high
    unknown = estimate([request(), request("openai:unheard-of")], tokens=[5, 7])
    assert (unknown.calls, unknown.input_tokens, unknown.low, unknown.high) == (2, 12, None, None)
    assert (estimate([]).high, estimate([request(LOCAL)]).high) == (0, 0)


def test_the_recipient_is_named_with_any_host_that_stands_between(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://me:password@gateway.example:8443/v1")
    assert [recipient(OPUS), recipient(SOL)] == ["Anthropic", "OpenAI at gateway.example:8443"]
