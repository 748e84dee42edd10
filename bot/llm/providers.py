"""Where each provider is and how to sign in, from the environment. Nothing here imports an SDK."""

import math
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from bot.errors import InputError
from bot.llm.protocol import CallError


def variable(name: str) -> str:
    """Actions passes a missing secret as an empty one, and pasted keys bring whitespace."""
    return os.environ.get(name, "").strip()


def number(name: str, default: float, *, least: float = 0) -> float:
    try:
        value = float(variable(name) or default)
    except ValueError:
        value = math.nan
    if not least <= value <= 86_400:
        raise InputError(f"{name}: {variable(name)!r} is not a number from {least:g} to 86400")
    return value


@dataclass(frozen=True, slots=True)
class Access:
    url: str
    key: str = field(repr=False)  # empty for keyless sign-in, or a local server that wants none


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    url_variable: str
    home: str
    key_variables: tuple[str, ...]
    keyless_variables: tuple[str, ...] = ()

    @property
    def host(self) -> str:
        """The host that the user chose, without any password; empty for the provider's own."""
        return re.sub(r"^\w+://|[/?#].*", "", variable(self.url_variable)).rpartition("@")[2]

    @property
    def key_variable(self) -> str:
        return next(filter(variable, self.key_variables), self.key_variables[0])

    def access(self) -> Access:
        key = variable(self.key_variable)
        if not re.fullmatch(r"[!-~]*", key):
            raise InputError(
                f"{self.name}: {self.key_variable} holds a space or a character that no key has; "
                "paste the key again"
            )
        if not key and self.keyless_variables:
            self._require_keyless()
        return Access(self._url(), key)

    def _require_keyless(self) -> None:
        missing = [name for name in self.keyless_variables if not variable(name)]
        if len(missing) == len(self.keyless_variables):
            raise CallError(
                f"there is no {self.name} key; set {self.key_variable} in the environment "
                "(on GitHub, add it as a repository secret and pass it to the Action)"
            )
        if missing:
            raise InputError(f"{self.name}: keyless sign-in also needs {' and '.join(missing)}")
        if not variable("ACTIONS_ID_TOKEN_REQUEST_URL"):
            raise CallError(
                f"keyless sign-in to {self.name} needs a GitHub Actions job with the permission "
                f"`id-token: write`; grant that, or set {self.key_variable}"
            )

    def _url(self) -> str:
        url = variable(self.url_variable).rstrip("/") or self.home
        if not url:
            raise CallError(
                f"no local server is named; set {self.url_variable} to its address, "
                "such as http://127.0.0.1:8080/v1"
            )
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or re.search(r"\s", url):
            raise InputError(f"{self.url_variable} is not an address of the form http(s)://host[:port]/path")
        if self is not LOCAL:
            return url
        if parts.hostname in (urlsplit(paid.home).hostname for paid in (ANTHROPIC, OPENAI)):
            raise InputError(f"{self.url_variable}: {parts.hostname} is not local; name its provider instead")
        return url if parts.path else f"{url}/v1"


ANTHROPIC = Provider(
    "Anthropic",
    "ANTHROPIC_BASE_URL",
    "https://api.anthropic.com",
    ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ("ANTHROPIC_FEDERATION_RULE_ID", "ANTHROPIC_ORGANIZATION_ID"),
)
OPENAI = Provider(
    "OpenAI",
    "OPENAI_BASE_URL",
    "https://api.openai.com/v1",
    ("OPENAI_API_KEY",),
    ("OPENAI_IDENTITY_PROVIDER_ID", "OPENAI_SERVICE_ACCOUNT_ID"),
)
LOCAL = Provider("the local server", "LEMMATA_LOCAL_URL", "", ("LEMMATA_LOCAL_KEY",))


def provider_of(model: str) -> Provider:
    return {"anthropic": ANTHROPIC, "openai": OPENAI, "local": LOCAL}[model.partition(":")[0]]


def bare_name(model: str) -> str:
    return model.partition(":")[2]
