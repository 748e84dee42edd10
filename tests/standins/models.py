"""A stand-in for Anthropic, OpenAI and a local Chat Completions server. It knows nothing of our prompts.

with ModelServer() as server:
    server.answer = lambda call: {"findings": [...]} if "1+1=3" in call.text else {}
    subprocess.run([...], env=os.environ | server.env)
"""

import json
import select
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from tests.standins import models_requests as requests
from tests.standins.models_calls import FAULTS, Cache, Call, Fault, ToolUse, completed, depth, tokens
from tests.standins.models_requests import EFFORTS, MAX_TOKENS, Rejected, require
from tests.standins.models_streams import ERROR_EVENTS, STREAMS

__all__ = ["FAULTS", "KEYS", "Call", "Fault", "ModelServer", "ToolUse", "depth"]

KEYS = {"anthropic": "sk-ant-standin-0123456789", "openai": "sk-proj-standin-0123456789", "local": ""}
JOB_TOKEN, RULE = "job-token-0123456789", "fdrl_1"
IDENTITY = "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJyZXBvIn0.c2lnbmF0dXJl"
_CLAUDES = ("fable-5-2", "opus-5-6", "opus-5-5", "sonnet-5-6", "sonnet-5-5", "haiku-5-5")
_GPTS = ("6.3-astra", "6.2-sol", "6.1-terra", "6-luna")


def _description():
    yes = {"supported": True}
    capabilities = {
        "structured_outputs": yes,
        "thinking": yes | {"types": {"adaptive": yes}},
        "effort": yes | dict.fromkeys(EFFORTS, yes),
    }
    return {"lifecycle": "active", "max_tokens": MAX_TOKENS, "capabilities": capabilities}


class ModelServer:
    """`answer` gives a dict, a ToolUse, a list of them, a Fault, or a string to send as it is."""

    def __init__(self, answer=lambda call: {}, *, delay=0.0, max_concurrent=None):
        self.answer = answer
        self.delay = delay  # seconds a call, spent after its first event
        self.delay_before = 0.0  # and before it
        self.max_concurrent = max_concurrent
        self.thinking_tokens = 0  # added to the output that each reply reports
        self.keys = dict(KEYS)
        # None stands for a gateway without the models endpoint. A local server answers to any name.
        self.models = {f"claude-{name}": _description() for name in _CLAUDES} | {
            f"gpt-{n}": {} for n in _GPTS
        }
        self.calls: list[Call] = []  # those that reached `answer`
        self.requests = []  # the method and path of everything
        self.rejected = []  # the status and message of each refusal that was not scripted
        self.audiences = []  # of the identity tokens given out
        self.peak = 0  # the most calls in flight at once
        self.cache = Cache()
        self._running = 0
        self._errors = []
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.models = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()
        if self._errors:
            raise self._errors[0]

    @property
    def env(self):
        return {
            "ANTHROPIC_BASE_URL": f"{self.url}/anthropic",
            "ANTHROPIC_API_KEY": KEYS["anthropic"],
            "OPENAI_BASE_URL": f"{self.url}/openai/v1",
            "OPENAI_API_KEY": KEYS["openai"],
            "LEMMATA_LOCAL_URL": f"{self.url}/local/v1",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    @property
    def keyless_env(self):
        """On top of `env`: a job that signs in to Anthropic by its identity token."""
        return {
            "ANTHROPIC_API_KEY": "",
            "ANTHROPIC_FEDERATION_RULE_ID": RULE,
            "ANTHROPIC_ORGANIZATION_ID": "00000000-0000-0000-0000-000000000001",
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{self.url}/github/v1/identity?api-version=2.0",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": JOB_TOKEN,
        }


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, address):
        """A failed assertion in a script must fail its test, not pass for a dropped connection."""
        if not isinstance(sys.exception(), ConnectionError):
            self.models._errors.append(sys.exception())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        self.models = self.server.models
        length = int(self.headers.get("Content-Length", 0))
        content = self.rfile.read(length)
        if len(content) < length:
            raise ConnectionError
        self.provider, _, path = urlsplit(self.path).path[1:].partition("/v1/")
        self.models.requests.append((self.command, self.path))
        try:
            if path in ("identity", "oauth/token"):
                self._sign_in(path, content)
                return
            self._authenticate()
            require(
                not content or self.headers["Content-Type"] == "application/json", "the body must be JSON"
            )
            self._route(path, json.loads(content or "{}"))
        except Rejected as rejection:
            self.models.rejected.append((rejection.status, str(rejection)))
            self._reject(rejection)

    do_GET = do_POST

    def _sign_in(self, path, content):
        """GitHub's identity token for a job, and Anthropic's exchange of it for access."""
        if path == "identity":
            if self.headers["Authorization"] != f"Bearer {JOB_TOKEN}":
                raise Rejected(403, "forbidden", "no such job")
            self.models.audiences += parse_qs(urlsplit(self.path).query)["audience"]
            return self._json(200, {"value": IDENTITY})
        asked = json.loads(content)
        if (asked["assertion"], asked["federation_rule_id"]) != (IDENTITY, RULE):
            raise Rejected(401, "authentication_error", f"no rule matches {asked['assertion']}")
        return self._json(200, {"access_token": KEYS["anthropic"], "token_type": "Bearer", "expires_in": 600})

    def _authenticate(self):
        key, given = self.models.keys.get(self.provider), self.headers.get("Authorization", "")
        if key and given != f"Bearer {key}":
            raise Rejected(401, "authentication_error", f"Incorrect API key provided: {given[7:]}")

    def _route(self, path, body):
        known = self.models.models
        match self.command, self.provider, path.split("/"):
            case "GET", _, ["models"] if known is not None:
                self._json(200, {"data": [{"id": name} | entry for name, entry in known.items()]})
            case "GET", "anthropic" | "openai", ["models", name] if known is not None:
                self._json(200, {"id": name} | self._model(unquote(name)))
            case "POST", "anthropic", ["messages", "count_tokens"]:
                self._json(200, {"input_tokens": requests.messages(body, counting=True).input_tokens})
            case "POST", "openai", ["responses", "input_tokens"]:
                self._json(200, {"input_tokens": requests.responses(body, counting=True).input_tokens})
            case "POST", "anthropic", ["messages"]:
                self._serve(requests.messages(body))
            case "POST", "openai", ["responses"]:
                self._serve(requests.responses(body))
            case "POST", "local", ["chat", "completions"]:
                self._serve(requests.chat(body))
            case _:
                raise Rejected(404, "not_found_error", f"No route for {self.path}")

    def _model(self, name):
        known = self.models.models
        if known is None or self.provider == "local":
            return {}
        if name not in known or name.startswith("gpt" if self.provider == "anthropic" else "claude"):
            said = f"model: {name}" if self.provider == "anthropic" else f"The model '{name}' does not exist"
            raise Rejected(404, "not_found_error", said)
        return known[name]

    def _serve(self, call):
        models = self.models
        self._model(call.model)
        require(call.body.get("stream"), "the stand-in only streams")
        call.headers = {name.lower(): value for name, value in self.headers.items()}
        with models._lock:
            if models.max_concurrent is not None and models._running >= models.max_concurrent:
                raise Rejected(429, "rate_limit_error", "Too many concurrent requests")
            models._running += 1
            models.peak = max(models.peak, models._running)
            call.started = time.monotonic()
            models.calls.append(call)
        try:
            finish = self._reply(call)
        finally:
            # Before the last bytes, or the client's next call could seem to overlap this one.
            with models._lock:
                models._running -= 1
                call.ended = time.monotonic()
        finish()

    def _reply(self, call):
        models = self.models
        reply = call.reply = models.answer(call)
        fault = reply.kind if isinstance(reply, Fault) else None
        if rejection := _rejection(reply, call.provider):
            return lambda: self._reject(rejection)
        if fault == "timeout":
            return self._stall
        with models._lock:
            entries = models.cache.look_up(call)
        text, uses = _content(reply, call)
        limit = call.body.get("max_tokens") or call.body.get("max_output_tokens") or MAX_TOKENS
        written = tokens(len(text) + sum(len(arguments) for _, arguments in uses))
        call.output_tokens = limit if fault == "cut_off" else min(limit, written + models.thinking_tokens)
        ending = fault if fault in ("cut_off", "refusal") else "done"
        first, *rest = STREAMS[call.provider](call, text, uses, ending)
        models._closing.wait(models.delay_before)
        with models._lock:
            models.cache.store(call, *entries)
        self._head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self.wfile.write(_chunk([first]))
        if fault == "stall":
            return self._stall
        models._closing.wait(models.delay)
        if fault in ("broken_stream", "early_close", "error_event"):
            # All of the text arrives: only the missing ending shows that the reply is not to be trusted.
            rest = rest[: -1 if call.provider == "openai" else -2]
            rest += [ERROR_EVENTS[call.provider]] if fault == "error_event" else []
        self.close_connection = fault == "broken_stream"
        done = "data: [DONE]\n\n" if call.provider == "local" and not fault else ""
        return lambda: self.wfile.write(_chunk(rest, done) + (b"" if self.close_connection else b"0\r\n\r\n"))

    def _stall(self):
        self.close_connection = True
        while not self.models._closing.is_set() and not select.select([self.connection], [], [], 0.05)[0]:
            pass

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _json(self, status, value, headers=()):
        content = json.dumps(value).encode()
        self._head(
            status, {"Content-Type": "application/json", "Content-Length": len(content)} | dict(headers)
        )
        self.wfile.write(content)

    def _reject(self, rejection):
        error = {"type": rejection.kind, "message": str(rejection)}
        body = {"type": "error", "error": error} if self.provider == "anthropic" else {"error": error}
        wait = {} if rejection.retry_after is None else {"retry-after": rejection.retry_after}
        self._json(rejection.status, body, wait)


def _rejection(reply, provider):
    anthropic = provider == "anthropic"
    statuses = {
        "server_error": (500, "api_error" if anthropic else "server_error"),
        "rate_limit": (429, "rate_limit_error"),
        "overload": (529, "overloaded_error") if anthropic else (503, "server_error"),
        "quota": (402, "billing_error") if anthropic else (429, "insufficient_quota"),
    }
    if isinstance(reply, Fault) and reply.kind in statuses:
        return Rejected(*statuses[reply.kind], reply.message, reply.retry_after)
    return None


def _content(reply, call):
    """The reply's text, and its tool calls."""
    if isinstance(reply, str):
        return reply, []
    if isinstance(reply, dict) and call.body.get("tool_choice") == "required":
        return "", [("reply", json.dumps(completed(reply, call.schema or {})))]
    if isinstance(reply, dict):
        return json.dumps(completed(reply, call.schema or {})), []
    if isinstance(reply, Fault):
        clean = json.dumps(completed({}, call.schema or {}))
        said = {"prose": "The proof looks fine to me.", "refusal": "I cannot help.", "cut_off": clean[:-2]}
        return said.get(reply.kind, clean), []
    return "", [
        (use.name, use.arguments)
        if isinstance(use.arguments, str)
        else (use.name, json.dumps(completed(use.arguments, call.tools.get(use.name, {}))))
        for use in (reply if isinstance(reply, list) else [reply])
    ]


def _chunk(events, tail=""):
    lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
    data = ("".join(lines) + tail).encode()
    return b"%x\r\n%s\r\n" % (len(data), data)
