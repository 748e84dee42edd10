"""Keeps keys and tokens out of messages."""

import os
import re

_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "OPENAI_API_KEY",
    "OPENAI_ADMIN_KEY",
    "LEMMATA_LOCAL_KEY",
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
)
# What we never hold: tokens minted inside an SDK, a key echoed half masked, a password in a URL.
_SHAPES = re.compile(
    r"(?<![\w-])(?:sk-(?:ant|proj|svcacct|admin)-[\w*-]{8,}|sk-[\w-]*\*{3}[\w*-]*|sk-\w{32,}"
    r"|gh[pousr]_\w{20,}|github_pat_\w{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
    r"|(?<=Bearer )[\w.~+/=-]{16,}|(?<=://)[^\s/@:]*:[^\s/@]+(?=@)"
)
# A placeholder such as "x" or "none" is no secret, and hiding it would garble ordinary words.
_SHORTEST = 6
_MARK = "[redacted]"


def redact(text: str) -> str:
    values = (os.environ.get(name, "").strip() for name in _VARIABLES)
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _SHORTEST:
            text = text.replace(value, _MARK)
    return _SHAPES.sub(_MARK, text)
