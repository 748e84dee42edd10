import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.review.anchor import locate

TEXT = "Hence\n  $\\frac{\\beta}{2} \\le \\theta + \\nu$ for all\nlarge $n$, by convexity of the norm."


@pytest.mark.parametrize(
    ("quote", "first", "last"),
    [
        ("for all large $n$", "for", "n"),
        ("$for all large n$", "for", "n"),
        (r"\(\frac{\beta}{2}\le\theta\)", "\\frac", "theta"),
        (json.loads(r'"\frac{\beta}{2} \\le \theta + \nu"'), "\\frac", "nu"),
        ("by the convexity of the norm", "", "norm"),
    ],
)
def test_a_quote_is_found_as_models_copy_it(quote, first, last):
    found = TEXT[slice(*locate(quote, TEXT))]
    assert found.startswith(first) and found.rstrip(".").endswith(last)


@pytest.mark.parametrize("quote", ["", " $ ", "by compactness of the interval"])
def test_a_quote_that_is_not_there_is_not_found(quote):
    assert locate(quote, TEXT) is None


@given(st.text(), st.text())
def test_a_found_quote_lies_inside_the_text(quote, text):
    span = locate(quote, text)
    assert span is None or 0 <= span[0] < span[1] <= len(text)
