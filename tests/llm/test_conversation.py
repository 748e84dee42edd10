import pytest
from pydantic import BaseModel

from bot.llm.conversation import TOOL_ROUNDS
from bot.llm.protocol import CallError, Tool
from tests.llm.asking import LOCAL, Review, every_api, in_turn, paid_apis, session, settings
from tests.standins.models import Fault, ToolUse


class Number(BaseModel):
    x: int


SQUARE = Tool("square", "Squares x.", Number, lambda number: f"gives {number.x**2}")
LONG = "Consider the following proof. " * 300


def conversation(model, tools=(SQUARE,), **options):
    return session(**options).converse("Verifier", settings(model), "You verify.", Review, tools)


@every_api
def test_tools_are_run_and_the_history_is_kept_across_turns(server, model):
    server.answer = in_turn(
        [ToolUse("square", {"x": 12}), ToolUse("square", {"x": 5})], {"findings": [{"title": "Wrong"}]}, {}
    )
    talk = conversation(model)
    reply = talk.say("Is 12 squared 142?")
    assert (reply.value.findings[0].title, reply.usage.calls) == ("Wrong", 2)
    assert talk.say("Are you sure?").usage.calls == 1
    assert [call.last for call in server.calls] == [
        "Is 12 squared 142?",
        "gives 144\ngives 25",
        "Are you sure?",
    ]
    assert all(said in server.calls[2].text for said in ("142", "gives 144", "Wrong"))


@every_api
@pytest.mark.parametrize(
    ("use", "complaint"),
    [
        (ToolUse("square", {"x": "twelve"}), "Invalid arguments (x: "),
        (ToolUse("square", '{"x": '), "Invalid arguments (not JSON)"),
        (ToolUse("square", "[1]"), "Invalid arguments"),
        (ToolUse("cube", {}), "The tools are: square"),
    ],
)
def test_a_bad_tool_call_is_explained_to_the_model(server, model, use, complaint):
    server.answer = in_turn(use, {})
    conversation(model).say("Go.")
    assert complaint in server.calls[1].last


@every_api
def test_a_model_is_made_to_answer_after_a_bounded_number_of_rounds(server, model):
    def answer(call):
        forbidden = call.body.get("tool_choice") in (None, "none", {"type": "none"})
        return {} if forbidden else ToolUse("square", {"x": 2})

    server.answer = answer
    talk = conversation(model)
    assert [talk.say(text).usage.calls for text in ("Go.", "Again.")] == [TOOL_ROUNDS + 1] * 2
    server.answer = lambda call: ToolUse("square", {"x": 2})
    with pytest.raises(CallError, match="went on calling tools"):
        talk.say("Once more.")


@every_api
def test_a_failed_turn_is_forgotten(server, model):
    server.answer = in_turn({}, ToolUse("square", {"x": 9}), Fault("refusal"), {})
    talk = conversation(model)
    talk.say("First.")
    with pytest.raises(CallError, match="refused"):
        talk.say("Second.")
    talk.say("Third.")
    assert "First." in server.calls[-1].text
    assert "Second." not in server.calls[-1].text


def test_a_local_model_that_answers_in_prose_is_held_to_the_schema(server):
    server.answer = in_turn(Fault("prose"), {}, Fault("prose"))
    talk = conversation(LOCAL)
    assert talk.say("Go.").value.findings == []
    assert ["response_format" in call.body for call in server.calls] == [False, True]
    with pytest.raises(CallError, match="not JSON"):
        talk.say("Again.")


@paid_apis
def test_each_round_reads_the_one_before_from_the_cache(server, model):
    server.answer = in_turn(*[ToolUse("square", {"x": 3})] * 6, {})
    conversation(model).say(LONG)
    assert [call.cached_tokens for call in server.calls[1:]] == [
        call.input_tokens for call in server.calls[:-1]
    ]


@paid_apis
def test_a_conversation_without_tools_is_cached_only_once_it_has_gone_on(server, model):
    talk = conversation(model, tools=())
    for text in (LONG, "Why?", "And then?"):
        talk.say(text)
    assert server.calls[0].written_tokens == 0
    assert server.calls[2].cached_tokens == server.calls[1].input_tokens


def test_the_cap_ends_a_conversation(server):
    server.thinking_tokens = 5000
    server.answer = lambda call: ToolUse("square", {"x": 2})
    with pytest.raises(CallError, match="cost cap"):
        conversation("anthropic:claude-opus-5-6", max_cost=0.3).say("Go.")
    assert len(server.calls) == 3
