import os

import pytest

from tests.standins.models import ModelServer


@pytest.fixture
def server(monkeypatch):
    """The stand-in, with this process's environment pointing at it and at nothing else."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "LEMMATA_LOCAL_", "ACTIONS_ID_")):
            monkeypatch.delenv(name)
    with ModelServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
