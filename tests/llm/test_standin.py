"""The stand-in is only evidence if it refuses what the real APIs refuse."""

import httpx2
import pytest

from tests.llm.asking import OPUS, SOL, Review, session, settings
from tests.standins.models import KEYS

PATHS = {OPUS: "/anthropic/v1/messages", SOL: "/openai/v1/responses"}


@pytest.mark.parametrize(
    ("model", "spoil", "complaint"),
    [
        (OPUS, lambda body: body.update(temperature=0), "temperature"),
        (OPUS, lambda body: body.update(thinking={"type": "disabled"}), "adaptive"),
        (OPUS, lambda body: body["messages"][1]["content"].pop(0), "thinking was dropped"),
        (OPUS, lambda body: body.update(system="Changed."), "altered"),
        (OPUS, lambda body: body["output_config"]["format"]["schema"].update(required=[]), "required"),
        (SOL, lambda body: body.pop("store"), "store"),
        (SOL, lambda body: body["input"].pop(2), "reasoning item"),
        (SOL, lambda body: body["text"]["format"]["schema"].pop("additionalProperties"), "additional"),
    ],
)
def test_a_good_request_with_one_thing_broken_is_rejected(server, model, spoil, complaint):
    talk = session().converse("Verifier", settings(model), "You verify.", Review)
    talk.say("One.")
    talk.say("Two.")
    body = server.calls[1].body
    spoil(body)
    headers = {"Authorization": f"Bearer {KEYS[model.partition(':')[0]]}"}
    response = httpx2.post(server.url + PATHS[model], json=body, headers=headers)
    assert response.status_code == 400
    assert complaint in response.text
