"""Keys, models and settings: what is refused before anything is spent, and what stays secret."""

import subprocess
import sys
import traceback

import pytest

from bot.errors import InputError
from bot.llm.protocol import CallError
from bot.llm.secrets import redact
from tests.llm.asking import LOCAL, OPUS, SOL, every_api, paid_apis, request, session, settings
from tests.standins.models import IDENTITY, KEYS, Fault

KEY = {OPUS: "ANTHROPIC_API_KEY", SOL: "OPENAI_API_KEY", LOCAL: "LEMMATA_LOCAL_KEY"}
NAME = {OPUS: "Anthropic", SOL: "OpenAI", LOCAL: "the local server"}


def set_all(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def sdks_loaded_by(code):
    program = f"{code}\nimport sys; print(*sorted({{'anthropic', 'openai'}} & set(sys.modules)))"
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


def test_preparing_again_asks_nothing_more(server):
    models = session()
    for effort in ("high", "low"):
        models.prepare([settings(OPUS, effort), settings(SOL, effort)])
    assert [method for method, _ in server.requests] == ["GET", "GET"]


@every_api
def test_a_bad_key_is_refused_by_name_and_not_repeated(server, monkeypatch, model):
    server.keys["local"] = "the-right-key"
    monkeypatch.setenv(KEY[model], "hunter2-hunter2")
    with pytest.raises(InputError, match=f"{NAME[model]} rejected the credentials.*{KEY[model]}") as error:
        session().prepare([settings(model)])
    assert "hunter2" not in "".join(traceback.format_exception(error.value))


@paid_apis
@pytest.mark.parametrize("value", ["", " \n"])
def test_an_empty_key_is_a_missing_key(server, monkeypatch, model, value):
    monkeypatch.setenv(KEY[model], value)
    with pytest.raises(CallError, match=f"set {KEY[model]}"):
        session().prepare([settings(OPUS), settings(SOL)])
    assert not server.requests


@paid_apis
def test_whitespace_around_a_key_and_empty_variables_are_harmless(server, monkeypatch, model):
    monkeypatch.setenv(KEY[model], f" {server.env[KEY[model]]}\r\n")
    set_all(monkeypatch, dict.fromkeys(["OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"], ""))
    session().ask(request(model))
    assert all(server.calls[0].headers.values())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ANTHROPIC_API_KEY", "sk-ant-first\nsecond"),
        ("ANTHROPIC_API_KEY", "“sk-ant-first”"),
        ("ANTHROPIC_BASE_URL", "127.0.0.1:first"),
        ("ANTHROPIC_BASE_URL", "http://127.0.0.1:first"),
        ("LEMMATA_RETRY_SECONDS", "soon"),
        ("LEMMATA_TIMEOUT_SECONDS", "-1"),
    ],
)
def test_a_malformed_variable_is_named(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name) as error:
        session().prepare([settings()])
    assert "first" not in str(error.value)


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (settings("anthropic:claude-opus-5.6"), "Anthropic has no model .* did you mean 'claude-opus-5-6'"),
        (settings("openai:gpt-6.2-soul"), "OpenAI has no model .* did you mean 'gpt-6.2-sol'"),
        (settings(OPUS, max_tokens=500_000), "Anthropic: .* at most 128000"),
        (settings(SOL, max_tokens=500_000), "OpenAI: .* to 128000"),
        (settings(OPUS, "xhigh"), "Anthropic: .* no effort 'xhigh'"),
        (settings("anthropic:claude-opus-5-5"), "retired"),
        (settings("anthropic:claude-haiku-5-5"), "adaptive thinking"),
    ],
)
def test_an_unknown_model_or_impossible_setting_is_refused_for_free(server, wanted, message):
    no = {"supported": False}
    server.models["claude-opus-5-6"]["capabilities"]["effort"]["xhigh"] = no
    server.models["claude-opus-5-5"]["lifecycle"] = "retired"
    server.models["claude-haiku-5-5"]["capabilities"]["thinking"]["types"]["adaptive"] = no
    with pytest.raises(InputError, match=message):
        session().prepare([wanted])
    assert not server.calls


@every_api
@pytest.mark.parametrize("known", [None, {"claude-opus-5-6": {"capabilities": None}, "gpt-6.2-sol": {}}])
def test_a_gateway_that_says_little_about_its_models_is_tolerated(server, model, known):
    server.models = known
    models = session()
    models.prepare([settings(model)])
    assert models.ask(request(model)).value.findings == []


def test_a_provider_that_is_down_is_no_configuration_error(server, monkeypatch):
    monkeypatch.setenv("LEMMATA_RETRY_SECONDS", "0")
    server.__exit__()
    models = session()
    models.prepare([settings()])
    with pytest.raises(CallError, match="Anthropic could not be reached"):
        models.ask(request())


def test_only_the_selected_sdk_is_loaded_and_none_without_a_key_or_for_an_estimate(server, monkeypatch):
    start = "from tests.llm.asking import *; from bot.llm.cost import *\n"
    assert sdks_loaded_by(start + "session().ask(request(SOL))") == ["openai"]
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    offline = "estimate([request()]), recipient(OPUS)\n"
    offline += "with pytest.raises(CallError): session().prepare([settings()])"
    assert sdks_loaded_by(start + offline) == []


def test_a_local_server_is_sent_nothing_that_belongs_to_openai(server, monkeypatch):
    ambient = {"OPENAI_ORG_ID": "org-private", "OPENAI_CUSTOM_HEADERS": "X-Gateway: private"}
    set_all(monkeypatch, ambient | {"LEMMATA_LOCAL_URL": f"{server.url}/local/v1/"})
    session().ask(request(LOCAL))
    monkeypatch.setenv("LEMMATA_LOCAL_KEY", "own-key")
    session().ask(request(LOCAL))
    assert [call.headers.get("authorization") for call in server.calls] == [None, "Bearer own-key"]
    assert not any("private" in value for call in server.calls for value in call.headers.values())


def test_a_local_server_is_reached_directly_whatever_the_proxy(server, monkeypatch):
    set_all(monkeypatch, {"http_proxy": server.url, "no_proxy": "", "NO_PROXY": ""})
    session().ask(request(LOCAL))
    assert server.requests == [("POST", "/local/v1/chat/completions")]  # a proxy is sent the whole URL


def test_a_local_model_needs_an_address(server, monkeypatch):
    monkeypatch.delenv("LEMMATA_LOCAL_URL")
    with pytest.raises(CallError, match="set LEMMATA_LOCAL_URL"):
        session().prepare([settings(LOCAL)])
    assert not server.requests


def test_a_limit_that_overruns_a_local_context_is_left_to_the_server(server):
    server.models["small"] = {"max_model_len": 8192}
    models = session()
    models.prepare([settings(LOCAL)])
    models.ask(request(LOCAL, max_tokens=2048))
    models.ask(request(LOCAL, max_tokens=8192))
    assert [call.body.get("max_tokens") for call in server.calls] == [2048, None]


def test_a_job_signs_in_to_anthropic_once_with_its_identity_token(server, monkeypatch):
    set_all(monkeypatch, server.keyless_env)
    models = session()
    models.prepare([settings()])
    assert models.ask(request()).value.findings == []
    assert server.audiences == ["https://api.anthropic.com"]


def test_a_refused_exchange_names_the_variables_and_hides_the_token(server, monkeypatch):
    set_all(monkeypatch, server.keyless_env | {"ANTHROPIC_FEDERATION_RULE_ID": "fdrl_2"})
    with pytest.raises(InputError, match=r"keyless sign-in.*ANTHROPIC_FEDERATION_RULE_ID") as error:
        session().prepare([settings()])
    assert IDENTITY not in str(error.value)


@paid_apis
def test_a_job_that_github_gives_no_identity_token_is_told_so(server, monkeypatch, model):
    # Sign-in stops at the stand-in's refusal, so OpenAI's exchange, whose host is fixed, is never begun.
    keyless = {"OPENAI_API_KEY": "", "OPENAI_IDENTITY_PROVIDER_ID": "idp", "OPENAI_SERVICE_ACCOUNT_ID": "sa"}
    set_all(monkeypatch, server.keyless_env | keyless | {"ACTIONS_ID_TOKEN_REQUEST_TOKEN": "expired"})
    with pytest.raises(CallError, match=r"GitHub gave no identity token \(status 403\)"):
        session().ask(request(model))
    assert not server.calls


@pytest.mark.parametrize(
    ("unset", "error", "advice"),
    [
        ("ACTIONS_ID_TOKEN_REQUEST_URL", CallError, "id-token: write"),
        ("ANTHROPIC_ORGANIZATION_ID", InputError, "also needs ANTHROPIC_ORGANIZATION_ID"),
    ],
)
def test_half_a_keyless_setup_says_what_is_missing(server, monkeypatch, unset, error, advice):
    set_all(monkeypatch, server.keyless_env | {unset: ""})
    with pytest.raises(error, match=advice):
        session().prepare([settings()])


def test_an_error_that_echoes_a_key_is_one_clean_line(server):
    server.answer = lambda call: Fault("quota", message=f"\x1b[2J{'x' * 280}\n{KEYS['anthropic']} is spent")
    with pytest.raises(CallError) as error:
        session().ask(request())
    assert "sk-ant" not in str(error.value)
    assert str(error.value).isprintable()


@pytest.mark.parametrize(
    "secret", ["plain-token-value", IDENTITY, "sk-ant-oat01-abcdefgh", "sk-proj-****wxyz", "ghs_" + "a" * 36]
)
def test_known_and_recognisable_secrets_are_redacted(monkeypatch, secret):
    monkeypatch.setenv("GITHUB_TOKEN", "plain-token-value\n")
    assert redact(f"sent {secret}, https://me:pw@host/") == "sent [redacted], https://[redacted]@host/"


def test_mathematics_is_not_redacted(monkeypatch):
    monkeypatch.setenv("LEMMATA_LOCAL_KEY", "x")
    text = r"the disk-projection of $sk-1$ in \ref{sk-approximation} at x: http://host:80/a@b"
    assert redact(text) == text
