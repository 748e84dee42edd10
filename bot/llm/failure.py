"""Why an attempt failed, and whether another could succeed."""

import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Literal

from bot.llm.secrets import redact

Kind = Literal["busy", "broken", "cut_off", "quota", "final"]

_QUOTA = ("insufficient_quota", "billing_error", "billing_hard_limit", "credit balance", "usage limits")
_BUSY = ("rate_limit", "overloaded", "slow_down")
_BROKEN = ("api_error", "server_error", "timeout")


class AttemptError(Exception):
    """The message completes a sentence that starts with the provider's name."""

    def __init__(self, kind: Kind, what: str, detail: str = "", status: int = 0, wait: float = 0) -> None:
        # Redacted before it is shortened, or half a key could survive.
        self.detail = "".join(filter(str.isprintable, " ".join(redact(detail).split())))[:300].rstrip(".")
        super().__init__(f"{what} ({self.detail})" if self.detail else what)
        self.kind, self.status, self.wait = kind, status, wait


def cut_off() -> AttemptError:
    return AttemptError("cut_off", "cut off its reply at the token limit; raise max_tokens")


def refused(detail: str) -> AttemptError:
    return AttemptError("final", "refused to answer", detail)


def ended_early(reason: str | None) -> AttemptError:
    if reason:
        return AttemptError("final", "stopped without a usable reply", reason)
    return AttemptError("broken", "closed the stream before the reply was complete")


def reported(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> AttemptError:
    """An error that the provider sent, as a response or, under status 200, as an event."""
    error = body.get("error", body) if isinstance(body, dict) else None
    fields = error if isinstance(error, dict) else {"message": error}
    message = str(fields.get("message") or fields.get("error_description") or "")
    signs = f"{fields.get('type')} {fields.get('code')} {message}".lower()
    kind: Kind
    if status == 402 or any(sign in signs for sign in _QUOTA):
        kind, what = "quota", "says that the account's credit or quota is used up"
    elif status in (429, 503, 529) or (status == 200 and any(sign in signs for sign in _BUSY)):
        kind, what = "busy", "is overloaded or limiting the rate of calls"
    elif status >= 500 or status in (408, 409) or (status == 200 and any(sign in signs for sign in _BROKEN)):
        kind, what = "broken", "had a server error"
    else:
        kind, what = "final", "rejected the credentials" if status == 401 else "rejected the request"
    detail = message or (f"status {status}" if status != 200 else "")
    return AttemptError(kind, what, detail, status, _retry_after(headers or {}))


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "0")
    try:
        if "retry-after-ms" in headers:
            return max(0, float(headers["retry-after-ms"]) / 1000)
        return max(
            0, parsedate_to_datetime(value).timestamp() - time.time() if ":" in value else float(value)
        )
    except ValueError:
        return 0
