"""A pydantic model as a schema on the wire, and a model's JSON as an instance of it."""

import json
import re
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

from bot.llm.protocol import Shape

Json = dict[str, Any]

# With a single backslash, `\frac`, `\beta`, `\theta`, `\rho` and `\nabla` are valid JSON. Tabs and
# newlines also occur in earnest, so they are restored only before what could be no English word.
_SWALLOWED = re.compile(
    r"[\f\b](?=[a-zA-Z])|\r(?=[a-z])"
    r"|\t(?=(?:heta|au|imes|ilde|frac|binom|o|op|anh|ag|ensor|herefore|hicksim|woheadrightarrow"
    r"|ext(?:bf|it|rm|sf|tt|sc|up|style|normal|color)?|riangle[a-z]*)(?![a-zA-Z])|an[(\\^])"
    r"|\n(?=(?:abla|otin|leq|geq|subseteq|supseteq|onumber|oindent|olimits|ewcommand|ewtheorem"
    r"|rightarrow|Rightarrow|cong)(?![a-zA-Z])|eq(?![a-zA-Z.:]))"
    r"|(?<=\$)(?<!\$\$)\n(?=u[$_^])"
)
_ESCAPES = {"\f": r"\f", "\b": r"\b", "\r": r"\r", "\t": r"\t", "\n": r"\n"}
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@cache
def wire_schema(shape: type[BaseModel]) -> Json:
    """The strict subset that every provider takes. It is paid for on each call, so it has no padding."""
    schema = shape.model_json_schema()
    return _portable(schema, schema.get("$defs", {}))


def _portable(node: Json, definitions: Json) -> Json:
    if "$ref" in node:
        portable = _portable(definitions[node["$ref"].rpartition("/")[2]], definitions)
    elif "properties" in node:
        fields = {name: _portable(field, definitions) for name, field in node["properties"].items()}
        # The description here would be the class's docstring, which is written for programmers.
        return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
    elif options := node.get("anyOf") or node.get("oneOf"):
        portable = {"anyOf": [_portable(option, definitions) for option in options]}
    elif "items" in node:
        portable = {"type": "array", "items": _portable(node["items"], definitions)}
    else:
        portable = {key: node[key] for key in ("type", "enum") if key in node}
        if "const" in node:
            portable["enum"] = [node["const"]]
    return portable | {key: node[key] for key in ("description",) if key in node}


def parse(shape: type[Shape], text: str) -> Shape:
    """Raises ValueError, with a reason that repeats none of the text's values."""
    try:
        return shape.model_validate(_mended(json.loads(text, parse_constant=_refuse), wire_schema(shape)))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise ValueError(f"{'.'.join(map(str, error['loc'])) or 'the whole'}: {error['msg']}") from None
    except (ValueError, RecursionError):
        raise ValueError("not JSON") from None


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _mended(value: object, schema: Json) -> object:
    for option in schema.get("anyOf", ()):
        schema = option | schema
    if isinstance(value, dict):
        return {key: _mended(item, schema.get("properties", {}).get(key, {})) for key, item in value.items()}
    if isinstance(value, list):
        return [_mended(item, schema.get("items", {})) for item in value]
    if not isinstance(value, str):
        return value
    # Anthropic does not promise to keep the letter case of an enum.
    if (choices := schema.get("enum")) and value not in choices:
        return next((choice for choice in choices if str(choice).lower() == value.lower()), value)
    return _SWALLOWED.sub(lambda match: _ESCAPES[match[0]], _UNWRITABLE.sub("", value))
