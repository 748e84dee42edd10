import ipaddress
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bot.cli.main import main
from tests.papers import Draft
from tests.scripted import Script
from tests.standins.models import ModelServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def _refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost") and not ipaddress.ip_address(host).is_loopback:
        raise ValueError(f"tests may only reach loopback, not {host}")


sys.addaudithook(_refuse_other_hosts)


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path_factory):
    """No real key, git setting or record reaches a test, and a child process finds no other host."""
    for name in list(os.environ):
        ours = name.startswith(("ANTHROPIC_", "OPENAI_", "GITHUB_", "ACTIONS_", "GIT_", "LEMMATA_"))
        if (ours and not name.startswith("LEMMATA_TEST_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    identity = {"NAME": "Test", "EMAIL": "test@example.invalid"}
    variables = {
        **{f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in identity.items()},
        **dict.fromkeys(("http_proxy", "https_proxy"), "http://127.0.0.1:9"),
        "no_proxy": "127.0.0.1,localhost",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "XDG_STATE_HOME": str(tmp_path_factory.mktemp("state")),
        "LEMMATA_RETRY_SECONDS": "1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("LEMMATA_TEST_DATA")
    if not folder:
        pytest.skip("set LEMMATA_TEST_DATA to the folder of real papers to run this test")
    return Path(folder).resolve()


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def models(script, monkeypatch):
    """The stand-in model, answering by `script`, with this process and its children pointed at it."""
    with ModelServer(script) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def lemmata(monkeypatch, capsys):
    """Runs the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lemmata", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def draft(tmp_path, lemmata, models):
    return Draft(tmp_path / "my paper", lemmata, models)
