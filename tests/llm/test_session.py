import pytest

from bot.llm.protocol import CallError, Usage
from tests.llm.asking import (
    LOCAL,
    OPUS,
    SOL,
    Remark,
    ask_all,
    every_api,
    in_turn,
    paid_apis,
    request,
    session,
    wait_until,
)
from tests.standins.models import Fault


@every_api
def test_a_reply_is_parsed_into_the_shape_asked_for(server, model):
    server.answer = lambda call: {"findings": [{"title": "Größe ≤ 0", "severity": "major", "line": 3}]}
    models = session()
    models.prepare([request(model).settings])
    reply = models.ask(request(model))
    assert reply.value.findings == [Remark(title="Größe ≤ 0", severity="major", confidence=0, line=3)]
    [call] = server.calls
    assert call.text.index("You referee.") < call.text.index("Let $x > 0$.") < call.text.index("Check it.")
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (call.input_tokens, call.output_tokens)
    assert models.spent == reply.usage
    assert {path.split("/")[1] for _, path in server.requests} == {model.partition(":")[0]}


@pytest.mark.parametrize(("model", "dollars_in", "dollars_out"), [(OPUS, 4, 20), (SOL, 2, 10), (LOCAL, 0, 0)])
def test_the_bill_follows_the_price_list_and_is_reported_as_it_grows(server, model, dollars_in, dollars_out):
    totals = []
    models = session(on_spend=totals.append)
    models.ask(request(model))
    models.ask(request(model))
    each = (server.calls[0].input_tokens * dollars_in + server.calls[0].output_tokens * dollars_out) / 1e6
    assert [total.dollars for total in totals] == pytest.approx([each, 2 * each])
    assert totals[-1] == models.spent
    assert models.spent.priced


@every_api
@pytest.mark.parametrize(
    "kind", ["server_error", "rate_limit", "overload", "broken_stream", "early_close", "error_event"]
)
def test_a_passing_fault_is_retried(server, model, kind):
    server.answer = in_turn(Fault(kind), {"findings": [{"title": "Gap"}]})
    assert session().ask(request(model)).value.findings[0].title == "Gap"
    assert len(server.calls) == 2


@every_api
@pytest.mark.parametrize("kind", ["stall", "timeout"])
def test_a_silent_server_is_given_up_on(server, monkeypatch, model, kind):
    monkeypatch.setenv("LEMMATA_TIMEOUT_SECONDS", "0.1")
    monkeypatch.setenv("LEMMATA_RETRY_SECONDS", "0.3")
    server.answer = lambda call: Fault(kind)
    with pytest.raises(CallError, match="did not answer in time"):
        session().ask(request(model))
    wait_until(lambda: len(server.calls) >= 2)


@every_api
@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Fault("refusal"), "refused to answer"),
        (Fault("prose"), "not JSON"),
        ("", "not JSON"),
        ("{}", "findings: Field required"),
        ("[]", "the whole"),
        ({"findings": [{"confidence": 7}]}, "findings.0.confidence"),
    ],
)
def test_an_unusable_reply_is_an_error_that_is_paid_for_once(server, model, reply, reason):
    server.answer = lambda call: reply
    models = session()
    with pytest.raises(CallError, match=reason):
        models.ask(request(model))
    assert models.spent.calls == len(server.calls) == 1


@paid_apis
def test_a_cut_off_reply_is_asked_for_again_at_lower_effort(server, model):
    server.answer = in_turn(Fault("cut_off"), {})
    usage = session().ask(request(model)).usage
    assert [call.effort for call in server.calls] == ["high", "medium"]
    assert usage.calls == 2
    assert usage.output_tokens > 64_000


@every_api
def test_a_reply_cut_off_twice_says_what_to_change(server, model):
    server.answer = in_turn(Fault("cut_off"), Fault("server_error"), Fault("cut_off"))
    with pytest.raises(CallError, match="raise max_tokens"):
        session().ask(request(model))
    assert len(server.calls) == 3


@paid_apis
def test_a_broken_stream_is_billed_and_a_rejection_is_not(server, monkeypatch, model):
    monkeypatch.setenv("LEMMATA_RETRY_SECONDS", "0")
    server.answer = in_turn(Fault("rate_limit"), Fault("broken_stream"))
    models = session()
    ask_all(models, [request(model)])
    assert models.spent == Usage()
    ask_all(models, [request(model)])
    assert models.spent.input_tokens == pytest.approx(server.calls[1].input_tokens, abs=2)
    assert models.spent.output_tokens > 0


def test_retry_after_is_obeyed(server):
    server.answer = in_turn(Fault("rate_limit", retry_after=0.6), {})
    session().ask(request())
    assert server.calls[1].started - server.calls[0].ended >= 0.6


@pytest.mark.parametrize("wait", [3600, "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_wait_beyond_the_deadline_fails_at_once_and_holds_up_no_other_call(server, wait):
    server.answer = in_turn(Fault("rate_limit", retry_after=wait), {})
    models = session()
    with pytest.raises(CallError, match="Anthropic is overloaded or limiting"):
        models.ask(request())
    assert models.ask(request()).value.findings == []


@pytest.mark.parametrize(("model", "other"), [(OPUS, SOL), (SOL, OPUS)])
def test_an_exhausted_quota_stops_calls_to_that_provider_alone(server, model, other):
    server.answer = in_turn(Fault("quota"), {})
    models = session(jobs=1)
    errors = ask_all(models, [request(model)] * 5)
    assert all("credit or quota is used up" in str(error) for error in errors)
    assert len(server.calls) == 1
    assert models.ask(request(other)).value.findings == []


@every_api
def test_text_that_cannot_be_encoded_or_is_blank_does_not_sink_a_call(server, model):
    session().ask(request(model, material=" \n", task="caf\udce9"))
    assert server.calls[0].last == "caf?"


@paid_apis
def test_the_provider_counts_tokens_without_a_paid_call(server, model):
    models = session()
    count = models.count_tokens(request(model))
    assert not server.calls
    assert count == models.ask(request(model)).usage.input_tokens
