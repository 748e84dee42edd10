"""A stand-in for GitHub: one repository, with its REST and GraphQL APIs and git over HTTP.

with GitHubServer(bare_repository) as github:
    github.fault = lambda request: "lost_reply" if request.path.endswith("/reviews") else None
"""

import base64
import gzip
import json
import os
import select
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.standins.github_api import Api, Refusal, Token
from tests.standins.github_repository import NAME, Repository

__all__ = ["FAULTS", "NAME", "GitHubServer", "Token"]

FAULTS = (
    "error",  # 503
    "rate_limit",
    "timeout",
    "broken",  # the request is served, and the reply is cut short
    "lost_reply",  # the request is served, and the reply is a 502
)


@dataclass
class Request:
    verb: str
    path: str  # below the API's root, or "git:SERVICE"
    query: dict = field(default_factory=dict)
    body: object = None

    @property
    def writes(self):
        if self.path == "/graphql":
            return self.body["query"].startswith("mutation")
        return self.verb != "GET" and self.path != "git:upload-pack"


class GitHubServer:
    """Its API lies under /api/v3, as that of an Enterprise server does."""

    def __init__(self, bare, contract=None):
        self.bare, self.contract = bare, contract
        self.tokens = {}
        self.fault = lambda request: None  # is called before each request is served
        self.requests = []
        self.page_size = 100
        self._errors = []
        self._serving = set()
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.github = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.repository = Repository(self.bare, self.url)
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()
        if self._errors:
            raise self._errors[0]

    def settle(self):
        """Wait for the requests of a client that has died."""
        while self._serving:
            time.sleep(0.01)

    @property
    def env(self):
        return {
            "GITHUB_REPOSITORY": NAME,
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
        }


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, address):
        """Traffic that breaks the contract must fail its test, not pass for a dropped connection."""
        if not isinstance(sys.exception(), ConnectionError):
            self.github._errors.append(sys.exception())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.github = self.server.github
        self.github._serving.add(self)
        try:
            self._answer(self.github)
        finally:
            self.github._serving.remove(self)

    do_POST = do_PATCH = do_DELETE = do_GET

    def _answer(self, github):
        url, content = urlsplit(self.path), self._content()
        query = dict(parse_qsl(url.query))
        if url.path.startswith("/api/"):
            path = url.path.removeprefix("/api").removeprefix("/v3")
            request, serve = Request(self.command, path, query, json.loads(content or "null")), self._api
        else:
            service = query.get("service") or url.path.rpartition("/")[2]
            request, serve = Request(self.command, service.replace("-", ":", 1), query, content), self._git
        github.requests.append(request)
        fault = github.fault(request)
        assert fault is None or fault in FAULTS or isinstance(fault, Refusal)
        if fault == "timeout":
            self.close_connection = True
            # git would wait for minutes, so its connection is dropped as a proxy would drop it.
            while serve == self._api and not github._closing.is_set():
                if select.select([self.connection], [], [], 0.05)[0]:
                    break
            return
        try:
            if isinstance(fault, Refusal):
                raise fault
            if fault == "error":
                raise Refusal(503, "Service Unavailable")
            if fault == "rate_limit":
                raise Refusal(403, "You have exceeded a secondary rate limit", {"Retry-After": 0})
            status, headers, reply = serve(request)
            if fault == "lost_reply":
                raise Refusal(502, "Bad Gateway")
        except Refusal as refusal:
            status, reply = refusal.status, json.dumps({"message": str(refusal)}).encode()
            headers = {"Content-Type": "application/json"} | refusal.headers
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(reply)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.close_connection = fault == "broken"
        self.wfile.write(reply[: len(reply) // 2] if fault == "broken" else reply)

    def _content(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers["Transfer-Encoding"] == "chunked":
            size = int(self.rfile.readline() or "0", 16)
            content += self.rfile.read(size + 2)[:size]
            if not size:
                break
        return gzip.decompress(content) if self.headers["Content-Encoding"] == "gzip" else content

    def _token(self):
        given = self.headers.get_all("Authorization", [])
        if len(given) > 1:
            raise Refusal(400, "Duplicate header: Authorization")
        scheme, _, secret = "".join(given).partition(" ")
        if scheme.lower() == "basic":
            secret = base64.b64decode(secret).decode().partition(":")[2]
        if secret not in self.github.tokens:
            raise Refusal(401, "Bad credentials")
        return self.github.tokens[secret]

    def _api(self, request):
        github, headers = self.github, {"Content-Type": "application/json"}
        with github._lock:
            status, value = Api(github.repository, self._token(), github.page_size).serve(request)
        if isinstance(value, list):
            size = min(int(request.query.get("per_page", 30)), github.page_size)
            page = int(request.query.get("page", 1))
            if value[page * size :]:
                following = urlencode(request.query | {"page": page + 1})
                headers["Link"] = f'<{github.url}/api/v3{request.path}?{following}>; rel="next"'
            value = value[(page - 1) * size : page * size]
        if github.contract:
            github.contract.check(request, status, value)
        return status, headers, json.dumps(value).encode()

    def _git(self, request):
        service = request.path.removeprefix("git:")
        self._token().require("contents", write=service == "receive-pack")
        listing = request.verb == "GET"
        protocol = self.headers.get("Git-Protocol", "")
        command = ["git", service, "--stateless-rpc", *["--advertise-refs"] * listing, self.github.bare]
        environment = {"PATH": os.environ["PATH"], "GIT_PROTOCOL": protocol}
        reply = subprocess.run(command, input=request.body, env=environment, capture_output=True).stdout
        if listing and not (protocol == "version=2" and service == "upload-pack"):
            banner = f"# service=git-{service}\n"
            reply = f"{len(banner) + 4:04x}{banner}0000".encode() + reply
        kind = "advertisement" if listing else "result"
        return 200, {"Content-Type": f"application/x-git-{service}-{kind}"}, reply
