"""`lemmata.toml`: what to read, with which models, and what blocks a merge."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from bot.errors import InputError
from bot.finding import Severity
from bot.llm.protocol import Effort
from bot.source.text import decode
from bot.source.tree import Tree

FILE_NAME = "lemmata.toml"
Tier = Literal["strong", "fast"]
Preset = Literal["opus-sonnet", "sol-luna"]
PRESETS: dict[Preset, dict[Tier, str]] = {
    "opus-sonnet": {"strong": "anthropic:claude-opus-5-6", "fast": "anthropic:claude-sonnet-5-6"},
    "sol-luna": {"strong": "openai:gpt-6.2-sol", "fast": "openai:gpt-6-luna"},
}


def _model_name(name: str) -> str:
    match = re.fullmatch(r"(anthropic|openai|local):\s*(\S+)", name.strip(), re.IGNORECASE)
    if not match:
        raise ValueError(f"{name!r} is not provider:model, with provider anthropic, openai or local")
    return f"{match[1].lower()}:{match[2]}"


ModelName = Annotated[str, AfterValidator(_model_name)]
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Strings = Annotated[tuple[str, ...], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Focus(_Table):
    """How closely to read one section or result, and what the author doubts in it."""

    target: str
    depth: Annotated[Literal["deep", "normal", "light"], AnyCase] = "normal"
    concerns: Strings = ()


class Config(_Table):
    roots: Strings = ()
    exclude: Strings = ()
    disable_checks: Strings = ()
    fail_on: Annotated[Literal[Severity, "never"], AnyCase] = "moderate"
    require_approval: bool = False
    independent_dismissals: bool = False
    preset: Annotated[Preset, AnyCase] = "opus-sonnet"
    strong_model: ModelName | None = None
    fast_model: ModelName | None = None
    challenger_model: ModelName | None = None
    effort: Annotated[Effort | None, AnyCase] = None
    max_tokens: int = Field(64_000, ge=1)
    max_cost: float = Field(10.0, ge=0)
    jobs: int = Field(48, ge=1, le=256)
    local_context: int = Field(32_768, ge=4_096)
    language: str = "English"
    artifacts: Strings = ()
    focus: tuple[Focus, ...] = ()

    def model(self, tier: Tier) -> str:
        return (self.strong_model if tier == "strong" else self.fast_model) or PRESETS[self.preset][tier]

    def overridden(self, **options: object) -> "Config":
        """This configuration under the options that were given; None means not given."""
        given = {key: value for key, value in options.items() if value is not None}
        if "preset" in given:
            given = {"strong_model": None, "fast_model": None, "challenger_model": None} | given
        return _validated(self.model_dump() | given, "options")


def load_config(tree: Tree) -> Config:
    name = next((path for path in tree.files() if path.lower() == FILE_NAME), FILE_NAME)
    # Text copied from a web page or a PDF brings non-breaking spaces.
    text = decode(tree.read(name) or b"").replace("\u00a0", " ")
    try:
        return _validated(tomllib.loads(text), name)
    except tomllib.TOMLDecodeError as error:
        advice = "; use straight quotes, not curly ones" if re.search("[“”‘’]", text) else ""
        raise InputError(f"{name}: not valid TOML: {error}{advice}") from error


def _validated(values: Mapping[str, object], origin: str) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = str(error["loc"][-1] if error["type"] == "extra_forbidden" else error["loc"][0])
        if error["type"] != "extra_forbidden":
            raise InputError(f"{origin}: {key}: {error['msg'].removeprefix('Value error, ')}") from invalid
        known = Focus.model_fields if len(error["loc"]) > 1 else Config.model_fields
        near = difflib.get_close_matches(key.lower(), known, n=1)
        advice = f"did you mean {near[0]!r}?" if near else f"the keys are {', '.join(known)}"
        raise InputError(f"{origin}: unknown key {key!r}; {advice}") from invalid
