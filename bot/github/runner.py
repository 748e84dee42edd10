"""What the Actions runner tells us, and what we tell it."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote

from pydantic import ValidationError

from bot.errors import InputError
from bot.finding import Finding
from bot.github.payloads import Event
from bot.llm.providers import variable
from bot.llm.secrets import redact
from bot.records.branch import BRANCH
from bot.render.markdown import clip
from bot.render.plain import printable

# The runner drops a step's whole summary when it passes 1 MiB.
_SUMMARY_BYTES = 1_000_000


@dataclass(frozen=True)
class Runner:
    repository: str
    server: str
    api: str
    token: str = field(repr=False)
    workspace: Path

    @classmethod
    def from_environment(cls) -> Self:
        return cls(
            _required("GITHUB_REPOSITORY"),
            (variable("GITHUB_SERVER_URL") or "https://github.com").rstrip("/"),
            (variable("GITHUB_API_URL") or "https://api.github.com").rstrip("/"),
            _required("GITHUB_TOKEN"),
            Path(variable("GITHUB_WORKSPACE") or "."),
        )

    @property
    def home(self) -> str:
        return f"{self.server}/{self.repository}"

    @property
    def log_link(self) -> str:
        run = variable("GITHUB_RUN_ID")
        return f"{self.home}/actions{run and f'/runs/{run}'}"

    def record_link(self, path: str) -> str:
        return f"{self.home}/blob/{BRANCH}/{quote(path)}"

    def permalink(self, commit: str, finding: Finding) -> str:
        lines = f"L{finding.line}" + (f"-L{finding.end_line}" if finding.end_line > finding.line else "")
        return f"{self.home}/blob/{commit}/{quote(os.fsencode(finding.file))}#{lines}"


def read_event() -> tuple[str, Event]:
    name, path = _required("GITHUB_EVENT_NAME"), _required("GITHUB_EVENT_PATH")
    try:
        return name, Event.model_validate(json.loads(Path(path).read_bytes()))
    except ValidationError as invalid:
        where = ".".join(map(str, invalid.errors()[0]["loc"]))
        raise InputError(f"{path}: not the payload of a {name} event; see its field {where!r}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: GITHUB_EVENT_PATH must name the event's JSON file: {error}") from None


def log(text: str) -> None:
    print(printable(redact(text)), flush=True)


def add_job_summary(markdown: str, more_link: str = "") -> None:
    _append("GITHUB_STEP_SUMMARY", clip(redact(markdown), _SUMMARY_BYTES, more_link) + "\n\n")


def set_outputs(outputs: Mapping[str, object]) -> None:
    """The values are ours and of one line, so they need no delimiter."""
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))


def _append(name: str, text: str) -> None:
    if path := variable(name):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)


def _required(name: str) -> str:
    if value := variable(name):
        return value
    raise InputError(f"{name} is not set: `lemmata action` runs in GitHub Actions; try `lemmata review`")
