import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.llm.schema import parse, wire_schema
from tests.llm.asking import Review


def title(raw):
    return parse(Review, f'{{"findings": [{{"title": "{raw}"}}]}}').findings[0].title


def test_the_schema_requires_every_field_and_carries_no_padding():
    assert wire_schema(Review)["properties"]["findings"]["items"] == {
        "type": "object",
        "properties": {
            "title": {"type": "string", "description": "One line"},
            "severity": {"type": "string", "enum": ["major", "minor"]},
            "confidence": {"type": "number"},
            "line": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        },
        "required": ["title", "severity", "confidence", "line"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    "latex",
    [
        r"$\frac{\beta}{\theta} \times \rho \to \text{x}$",
        r"$x \notin A$, $a \neq b$, $\nabla f$, $\nu_1$, $\tau$",
        r"\begin{proof} \ref{a} \bar{x} \forall \right) \tilde{x}",
    ],
)
def test_commands_whose_backslash_json_swallowed_are_restored(latex):
    assert title(latex) == latex
    assert title(json.dumps(latex)[1:-1]) == latex


@pytest.mark.parametrize(
    "text",
    ["so\nequality holds", "see\neq. (3)", "$$\nu_1 = 0", "a\tand\tone\textra", "$x$\nu is", "one\r\ntwo"],
)
def test_real_newlines_and_tabs_are_left_alone(text):
    assert title(json.dumps(text)[1:-1]) == text


def test_characters_that_cannot_be_written_are_dropped():
    assert title(r"a\ud800b\u0000c\ud835\udd3d") == "abc𝔽"


def test_an_enum_is_read_in_any_letter_case():
    assert (
        parse(Review, '{"findings": [{"title": "Major", "severity": "Major"}]}').findings[0].severity
        == "major"
    )


@pytest.mark.parametrize("text", ["[" * 100_000, '{"findings": [{"title": "", "confidence": NaN}]}'], ids=len)
def test_what_only_python_would_read_is_not_json(text):
    with pytest.raises(ValueError, match="not JSON"):
        parse(Review, text)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=())))
def test_any_string_comes_out_fit_to_store(text):
    assert b"\0" not in title(json.dumps(text)[1:-1]).encode()
