"""The reviewers: the built-in ones, and those that a repository adds."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import cache, cached_property
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Literal

from bot.config import Config, Tier
from bot.errors import InputError
from bot.hashing import fingerprint
from bot.latex.paper import Block
from bot.llm.protocol import Effort, Settings
from bot.source.text import decode
from bot.source.tree import Tree

Scope = Literal["blocks", "paper", "findings"]
FORMAL, SKEPTIC, EXPOSITION = "FormalVerifier", "AdversarialSkeptic", "ExpositionReferee"
NOTATION, CLAIMS, OPINION, REFEREE = "NotationAuditor", "ClaimAuditor", "SecondOpinion", "FinalReferee"
DEEP = "DeepVerifier"
# The two proof readers must agree in model and effort, or they cannot share a cache entry.
_BUILT_IN: dict[str, tuple[Tier, Effort, Scope]] = {
    FORMAL: ("strong", "high", "blocks"),
    SKEPTIC: ("strong", "high", "blocks"),
    EXPOSITION: ("fast", "low", "blocks"),
    NOTATION: ("fast", "medium", "paper"),
    CLAIMS: ("strong", "medium", "paper"),
    OPINION: ("strong", "high", "findings"),
    REFEREE: ("strong", "low", "findings"),
}
# Characters. The hosted models take about a million tokens, and mathematics runs to 2.5 a token.
_HOSTED_ROOM = 2_000_000


@cache
def prompt(name: str) -> str:
    return decode(files("bot.prompts").joinpath(f"{name}.md").read_bytes()).strip()


def instructions(name: str, config: Config) -> str:
    """A system prompt, asking for the configured language."""
    if config.language.lower() == "english":
        return prompt(name)
    return f"{prompt(name)}\n\nWrite for the authors in {config.language}. Keep quotes as they stand."


def settings_for(config: Config, model: str, effort: Effort) -> Settings:
    limit = config.local_context // 4 if model.startswith("local:") else config.max_tokens
    return Settings(model, config.effort or effort, min(config.max_tokens, limit))


def room_for(config: Config, settings: Settings) -> int:
    local = settings.model.startswith("local:")
    return int((config.local_context - settings.max_tokens) * 2.5) if local else _HOSTED_ROOM


@dataclass(frozen=True)
class Trigger:
    """Which blocks call for a reviewer or a piece of guidance. Empty means all."""

    words: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    def matches(self, block: Block) -> bool:
        if not self.words and not self.paths:
            return True
        text, file = " ".join(block.text.lower().split()), block.file.lower()
        return any(word in text for word in self.words) or any(
            fnmatch(file, path) or file.startswith(path.rstrip("/") + "/") for path in self.paths
        )


@dataclass(frozen=True)
class Role:
    name: str
    scope: Scope
    settings: Settings
    system: str
    lane: str
    room: int  # the characters that fit in one request
    trigger: Trigger = Trigger()

    @cached_property
    def signature(self) -> str:
        # max_tokens is left out: it decides whether a reply finishes, not what a finished one says.
        return fingerprint(self.name, self.settings.model, self.settings.effort, self.system, self.lane)


@dataclass(frozen=True)
class Panel:
    roles: dict[str, Role]
    guidance: tuple[tuple[Trigger, str], ...]

    def scoped(self, scope: Scope) -> list[Role]:
        return [role for role in self.roles.values() if role.scope == scope]

    def guidance_for(self, block: Block) -> list[str]:
        return [text for trigger, text in self.guidance if trigger.matches(block)]


def load_panel(config: Config, policy: Tree) -> Panel:
    def role(name: str, tier: Tier, effort: Effort, scope: Scope, lane: str | None = None) -> Role:
        settings = settings_for(config, config.model(tier), effort)
        room = room_for(config, settings)
        file = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
        if scope == "findings":
            return Role(name, scope, settings, instructions(file, config), "", room)
        return Role(name, scope, settings, instructions("protocol", config), lane or prompt(file), room)

    roles = {name: role(name, *traits) for name, traits in _BUILT_IN.items()}
    for path, fields, text in _documents(policy, "reviewers", ("tier", "scope", "words", "paths")):
        name = PurePosixPath(path).stem
        if name in roles:
            raise InputError(f"{path}: there is already a reviewer called {name}; rename the file")
        tier: Tier = "fast" if _choice(path, fields, "tier", "strong", "fast") else "strong"
        scope: Scope = "paper" if _choice(path, fields, "scope", "blocks", "paper") else "blocks"
        added = role(name, tier, "high" if tier == "strong" else "medium", scope, f"Your lane:\n\n{text}")
        roles[name] = replace(added, trigger=_trigger(fields))
    guidance = _documents(policy, "guidance", ("words", "paths"))
    return Panel(roles, tuple((_trigger(fields), text) for _, fields, text in guidance))


def _documents(tree: Tree, folder: str, keys: tuple[str, ...]) -> list[tuple[str, dict[str, str], str]]:
    documents = []
    for path in tree.files():
        if not fnmatch(path.lower(), f".lemmata/{folder}/*.md"):
            continue
        text = decode(tree.read(path) or b"").strip()
        fields: dict[str, str] = {}
        if header := re.match(r"---[ \t]*\n(.*?)^---[ \t]*$", text, re.DOTALL | re.MULTILINE):
            text = text[header.end() :].strip()
            for line in filter(str.strip, re.sub(r"\n\s*- ", ",", header[1].lower()).splitlines()):
                key, _, value = line.partition(":")
                if key.strip() not in keys:
                    raise InputError(f"{path}: unknown key {key.strip()!r}; the keys are {', '.join(keys)}")
                fields[key.strip()] = value.strip()
        if not text:
            raise InputError(f"{path}: there are no instructions in it")
        documents.append((path, fields, text))
    return documents


def _choice(path: str, fields: dict[str, str], key: str, default: str, other: str) -> bool:
    """Whether the file asks for the other of two values."""
    value = fields.get(key, default).strip("\"'")
    if value not in (default, other):
        raise InputError(f"{path}: {key} is {value!r}; it must be {default} or {other}")
    return value == other


def _trigger(fields: dict[str, str]) -> Trigger:
    def listed(key: str) -> tuple[str, ...]:
        return tuple(filter(None, (item.strip(" \"'[]") for item in fields.get(key, "").split(","))))

    return Trigger(listed("words"), listed("paths"))
