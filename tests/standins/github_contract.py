"""Checks the stand-in's REST traffic against GitHub's OpenAPI description.

A request must be valid in full. A reply may leave fields out, but each that it has must be described.
"""

import json
import os
import re
from functools import cache
from pathlib import Path

from jsonschema import Draft4Validator

# The description is an excerpt, without these.
_UNDESCRIBED = ("/graphql", "/user")


@cache
def published_contract():
    folder = os.environ.get("LEMMATA_TEST_DATA")
    file = Path(folder or "", "github", "openapi.json")
    return Contract(json.loads(file.read_bytes())) if folder and file.is_file() else None


class Contract:
    def __init__(self, description):
        self._description = description
        # Where a fixed word and a parameter both fit, the word wins.
        templates = sorted(description["paths"], key=lambda template: template.count("{"))
        self._templates = {re.compile(re.sub(r"\{\w+\}", "[^/]+", each)): each for each in templates}

    def check(self, request, status, reply):
        if request.path in _UNDESCRIBED:
            return
        template = next(each for pattern, each in self._templates.items() if pattern.fullmatch(request.path))
        operation = self._description["paths"][template][request.verb.lower()]
        assert request.query.keys() <= {self._resolved(each)["name"] for each in operation["parameters"]}
        verb = request.verb.lower()
        if request.body is not None:
            self._validator(template, verb, None).validate(request.body)
        self._validator(template, verb, status).validate(reply)

    @cache  # noqa: B019  (there is one contract)
    def _validator(self, template, verb, status):
        operation = self._description["paths"][template][verb]
        message = operation["responses"][str(status)] if status else operation["requestBody"]
        schema = self._resolved(message)["content"]["application/json"]["schema"]
        return Draft4Validator(self._strict(schema, partial=bool(status)))

    def _resolved(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self._description["components"][kind][name]

    def _strict(self, node, *, partial):
        schema = dict(self._resolved(node))
        if "properties" in schema:
            fields = schema["properties"].items()
            schema["properties"] = {name: self._strict(inner, partial=partial) for name, inner in fields}
            schema["additionalProperties"] = False
        if "items" in schema:
            schema["items"] = self._strict(schema["items"], partial=partial)
        if partial:
            schema.pop("required", None)
        return {"anyOf": [{"type": "null"}, schema]} if schema.get("nullable") else schema
