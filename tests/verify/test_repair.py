from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.finding import Finding
from bot.verify.repair import MisfitError, Suggestion, spliced, suggestion


def suggested(data, quote, replacement, line=1, end_line=1, opinion="confirmed"):
    words = dict.fromkeys(("id", "reviewer", "title", "analysis", "suggested_fix", "type", "file"), "")
    place = {"line": line, "end_line": end_line, "quote": quote, "replacement": replacement}
    finding = Finding(**words, **place, severity="major", confidence=1, opinion=opinion)
    return suggestion(finding, SimpleNamespace(read=lambda path: data))


def test_a_suggestion_is_whole_lines_with_their_comments():
    data = b"First.\n  So $a < b$ here. % check $a < b$\nLast.\n"
    assert suggested(data, "$a < b$", r"$a \le b$", 2, 2) == Suggestion(
        2, 2, r"  So $a \le b$ here. % check $a < b$"
    )


def test_a_wrapped_quote_keeps_its_wrapping_and_suggests_only_the_line_that_changes():
    data = b"The sum % mine\r\nis even\r\nand small.\r\n"
    assert suggested(data, "sum is even and", "sum is odd and", 1, 3) == Suggestion(2, 2, "is odd")


def test_a_comment_inside_rewritten_words_survives_with_the_files_line_ends():
    data = b"Let a b % mine\r\nc d.\r\nNext.\r\n"
    assert suggested(data, "b c", "x y", 1, 2) == Suggestion(1, 2, "Let a % mine\r\nx y d.")


@pytest.mark.parametrize(
    ("data", "quote", "replacement"),
    [
        (b"$x$ and $x$", "$x$", "$y$"),
        (b"so $a + b$", "a+b", "a-b"),
        (b"so $x < 10$", "x < 1", "x < 2"),
        (rb"so $x \in A$", "in", "ni"),
        (b"other\nso $a$", "$a$", "$b$"),
        (b"text % so $a$", "$a$", "$b$"),
        (b"so $a$", "$a$", "$b"),
        (b"so $a$", "$a$", "$b}{$"),
        (b"so $a$", "a", r"\left( a"),
        (b"so $a$", "$a$", r"\begin{align} a \end{gather}"),
        (b"so $a$ holds", "$a$", "$b$ % fixed"),
        (b"so $a$", "$a$", " $a$"),
        (b"so $a$", "$a$", ""),
        (b"so $a$", "", "$b$"),
        (b"so $a$", "$a$", "line\n" * 20),
        (b"caf\xe9 $a$", "$a$", "$b$"),
        (b"so $a$\rnext", "$a$", "$b$"),
    ],
)
def test_nothing_is_suggested_unless_it_is_exact_small_and_sound(data, quote, replacement):
    assert suggested(data, quote, replacement) is None


def test_a_command_does_not_run_into_the_letter_beside_it():
    assert suggested(b"$a+b$", "a+", r"a\cdot").text == r"$a\cdot b$"
    assert suggested(rb"$\alpha+b$", "+b", "c").text == r"$\alpha c$"


def test_nothing_is_suggested_for_a_question():
    assert suggested(b"so $a$", "$a$", "$b$", opinion="unsettled") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encoding_mark_and_line_ends_survive_an_edit(encoding, end):
    def saved(words):
        return f"Où 5\\% {words} là. % né\nFin".replace("\n", end).encode(encoding)

    assert spliced(saved("est borné"), 1, 1, "est borné", "est un\nfermé") == saved("est un\nfermé")


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(MisfitError, match="encoding"):
        spliced(b"caf\xe9 a", 1, 1, "a", "α")


@given(
    st.lists(st.sampled_from([" ", "\n", " % c\n", "\n% c\n  "]), min_size=6, max_size=6),
    st.integers(0, 5),
    st.integers(1, 6),
    st.lists(st.sampled_from(["w1", "w2", "w3", "new"]), min_size=1, max_size=5),
)
def test_an_edit_changes_the_words_asked_for_and_loses_no_comment(gaps, start, length, new):
    words = [f"w{number}" for number in range(6)]
    old = words[start : start + length]
    if old != new:
        text = "".join(word + gap for word, gap in zip(words, gaps, strict=True))
        edited = spliced(text.encode(), 1, 20, " ".join(old), " ".join(new)).decode()
        assert edited.replace("% c\n", "").split() == words[:start] + new + words[start + length :]
        assert edited.count("% c\n") == text.count("% c\n") and "\n\n" not in edited
