import pytest


@pytest.fixture
def server(models, monkeypatch):
    """The stand-in with no script, and patience enough for a busy machine."""
    monkeypatch.setenv("LEMMATA_RETRY_SECONDS", "30")
    models.answer = lambda call: {}
    return models
