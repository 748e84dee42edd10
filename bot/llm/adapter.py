"""What the three APIs have in common. The two SDKs are built alike, so one piece of code drives both."""

import difflib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar
from urllib.parse import quote

from bot.errors import InputError
from bot.llm.cost import Tokens
from bot.llm.failure import AttemptError, reported
from bot.llm.prompt import Answer, Prompt, tokens_in
from bot.llm.protocol import Settings
from bot.llm.providers import Provider, bare_name, number
from bot.llm.schema import Json, compact

_CONNECT_SECONDS = 10
_LOOKUP_SECONDS = 10


@dataclass(slots=True)
class Meter:
    """What one attempt has used so far. It outlives a broken stream, which is billed all the same."""

    on_start: Callable[[], None]
    started: bool = False
    characters: int = 0
    reported: Tokens | None = None

    def tokens(self, prompt: Prompt) -> Tokens:
        known = self.reported or Tokens()
        output = known.output or tokens_in(self.characters)
        return Tokens(known.input or prompt.tokens, output, known.cached, known.written)


class Adapter(ABC):
    """Requests and events stay plain JSON: the SDKs' typed layer is slow to load and hides endings."""

    provider: ClassVar[Provider]
    sdk: ModuleType
    sign_in_errors: ClassVar[tuple[type[Exception], ...]] = ()
    path: ClassVar[str]
    models_path: ClassVar[str] = "/models"
    stall_seconds: ClassVar[float] = 300
    client: Any

    @abstractmethod
    def body(self, prompt: Prompt) -> Json: ...

    @abstractmethod
    def read(self, events: Iterator[Json], meter: Meter) -> Answer: ...

    @abstractmethod
    def count_tokens(self, prompt: Prompt) -> int: ...

    @abstractmethod
    def objection(self, settings: Settings, description: Json) -> str | None:
        """Why the model that `describe` found cannot run with these settings."""

    def client_options(self) -> Json:
        stall = number("LEMMATA_TIMEOUT_SECONDS", self.stall_seconds, least=0.01)
        return {"max_retries": 0, "timeout": self.sdk.Timeout(stall, connect=_CONNECT_SECONDS)}

    def send(self, prompt: Prompt, meter: Meter) -> Answer:
        body = self.body(prompt) | {"stream": True}
        with self.failures(), self.post(self.path, body, stream=True) as stream:
            return self.read(_metered(stream, meter), meter)

    def post(self, path: str, body: Json, *, stream: bool = False) -> Any:
        # A lone surrogate, as from a badly encoded argument, must not sink the call.
        content = compact(body).encode(errors="replace")
        return self.client.post(
            path, cast_to=object, content=content, stream=stream, stream_cls=self.sdk.Stream[object]
        )

    def get(self, path: str) -> Json:
        with self.failures():
            found = self.client.get(path, cast_to=object, options={"timeout": _LOOKUP_SECONDS})
        return found if isinstance(found, dict) else {}

    def describe(self, model: str) -> Json:
        """The provider's entry for a model; empty if it cannot say. A gateway may lack the endpoint."""
        name = bare_name(model)
        try:
            return self.look_up(name)
        except AttemptError as error:
            said = error.detail.lower()
            # A key may be allowed to call models, yet lack the scope to list them.
            denied = error.status == 401 or (error.status == 403 and "key" in said)
            if denied and "missing scope" not in said:
                raise InputError(f"{self.provider.name} {error}; check {self._signed_in_by()}") from None
            if error.status == 404 and re.search(r"(?<!/)\bmodel\b", said):
                advice = self._nearest(name)
                raise InputError(f"{self.provider.name} has no model {name!r}; {advice}") from None
            return {}

    def look_up(self, name: str) -> Json:
        return self.get(f"{self.models_path}/{quote(name, safe='')}")

    def _signed_in_by(self) -> str:
        key, keyless = self.provider.key_variable, self.provider.keyless_variables
        return " and ".join(keyless) if keyless and not self.provider.access().key else key

    def listed(self, query: str = "") -> list[Json]:
        models = self.get(self.models_path + query).get("data")
        return [model for model in models if isinstance(model, dict)] if isinstance(models, list) else []

    def _nearest(self, name: str) -> str:
        try:
            near = difflib.get_close_matches(name.lower(), [str(model.get("id")) for model in self.listed()])
        except AttemptError:
            near = []
        return f"did you mean {near[0]!r}?" if near else "check its name, and that your key may use it"

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Causes are dropped, since an SDK's exception holds the request and so the key."""
        try:
            yield
        except self.sdk.APITimeoutError:
            raise AttemptError("broken", "did not answer in time") from None
        except self.sdk.APIConnectionError as error:
            if isinstance(error.__cause__, AttemptError):
                raise error.__cause__ from None
            detail = str(error.__cause__ or "")
            raise AttemptError("broken", "could not be reached, or dropped the connection", detail) from None
        except self.sdk.APIStatusError as error:
            # OpenAI's token exchange raises this class for a 400 or a 403 too.
            status = 401 if isinstance(error, self.sdk.AuthenticationError) else error.status_code
            raise reported(error.body, status, error.response.headers) from None
        except self.sdk.APIError as error:
            raise reported(error.body) from None
        except self.sign_in_errors as error:
            status = getattr(error, "status_code", None) or 0
            if 400 <= status < 500 and status != 429:
                raise AttemptError("final", "rejected the keyless sign-in", str(error), 401) from None
            raise AttemptError("broken", "could not complete the keyless sign-in", str(error)) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # Gateways and local servers send all sorts of things in place of the documented events.
            raise AttemptError("broken", "sent something that is not its API's format", repr(error)) from None


def _metered(events: Iterator[Json], meter: Meter) -> Iterator[Json]:
    for event in events:
        if not meter.started:
            meter.started = True
            meter.on_start()
        yield event
