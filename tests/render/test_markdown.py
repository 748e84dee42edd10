import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.render.markdown import clip, code, fence, inline, prose

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MACROS = {
    "R": r"\newcommand{\R}{\mathbb{R}}",
    "norm": r"\newcommand{\norm}[2][2]{\|#2\|_{#1}}",
    "Hom": r"\DeclareMathOperator{\Hom}{Hom}",
    "pair": r"\def\pair#1,#2;{\langle #1, #2\rangle}",
    "abs": r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}",
    "set": r"\NewDocumentCommand{\set}{m o}{\{#1\IfValueTF{#2}{\mid #2}{}\}}",
    "oldphi": r"\let\oldphi\phi",
    "phi": r"\renewcommand{\phi}{\hat\oldphi}",
    "loop": r"\def\loop#1{\loop{#1#1}}",
    "sly": r"\def\sly{`$ @someone <!-- lemmata x -->}",
}
FRAGMENTS = [
    *"`$\\\n\r\t |*_~#@&;:<>[]()!-+=.{}xa1\x1b\u202e\u2028",
    *(
        "```",
        "$$",
        "\n\n",
        "    ",
        "\\[",
        "\\]",
        "\\(",
        "\\)",
        "``",
        "''",
        "$`",
        "`$",
        "- ",
        "1. ",
        "---",
        "~~~",
    ),
    *(
        "@someone",
        "#12",
        "GH-7",
        "a/b#3",
        "https://example.org/x",
        "www.example.org",
        "a@example.org",
        "&#64;",
    ),
    *("![i](x.png)", "[a](b)", "[a]: b", "<img src=x>", "<!-- lemmata x -->", "/lemmata approve", ":tada:"),
    *("0123abcd", r"\R", r"\sly", r"\href{x}{y}", "```math\n", "\n```\n", "```suggestion\n", "|-|-|", "[^1]"),
]
hostile = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
seeded = settings(derandomize=True, max_examples=700, deadline=None, database=None)
LIVE = re.compile(r"@|#\d|GH-\d|://|www\.|/lemmata|\b0123abcd\b|:tada:")
HARMLESS = re.compile(r"(paragraph|bullet_list|ordered_list|list_item)_(open|close)|inline|fence")


def assert_only_text(children):
    assert {child.type for child in children} <= {"text", "code_inline", "softbreak"}
    assert not any(LIVE.search(child.content) for child in children if child.type == "text")


def assert_no_imitation(markdown):
    assert "<!--" not in markdown
    assert not re.search(r"(?m)^\s*/lemmata|[\x1b\u202e\r]", markdown)


@seeded
@given(hostile)
def test_prose_holds_only_text_code_and_lists_and_ends_where_it_should(text):
    markdown = prose(text, MACROS)
    *tokens, _, after, _ = PARSER.parse(f"{markdown}\n\n# After")
    assert after.content == "After"
    assert_no_imitation(markdown)
    for token in tokens:
        assert HARMLESS.fullmatch(token.type)
        assert token.info in ("latex", "math") or token.type != "fence"
        assert_only_text(token.children or [])


@seeded
@given(hostile)
def test_inline_text_and_code_stay_in_their_table_cell(text):
    for markdown in (inline(text, MACROS), code(text)):
        table = PARSER.parse(f"| a | b |\n|-|-|\n| {markdown} | end |")
        *_, cell, last = (token for token in table if token.type == "inline")
        assert last.content == "end"
        assert_only_text(cell.children)
        assert_no_imitation(markdown)


@seeded
@given(hostile)
def test_nothing_leaves_a_fence(text):
    tokens = PARSER.parse(f"{fence(text)}\nafter")
    assert [token.type for token in tokens] == ["fence", "paragraph_open", "inline", "paragraph_close"]
    assert_no_imitation(fence(text))


@seeded
@given(st.lists(hostile, min_size=1, max_size=5), st.integers(45, 200))
def test_a_clipped_body_fits_wakes_nothing_and_ends_in_its_link(texts, limit):
    body = "\n\n".join(prose(text, MACROS) + "\n\n" + fence(text) for text in texts)
    clipped = clip(body, limit, "https://example.org/r")
    assert len(clipped.encode()) <= limit
    if clipped != body:
        *tokens, link, _ = PARSER.parse(clipped)
        assert link.children[1].attrs == {"href": "https://example.org/r"}
        for token in tokens:
            assert_only_text(token.children or [])


def test_clipping_closes_a_fold_and_drops_half_a_suggestion():
    body = "<details>\n\nWhy\n\n" + fence("line\n" * 100, "suggestion") + "\n\n</details>"
    assert clip(body, 120, "u") == "<details>\n\nWhy\n\n</details>\n\n… [Read the rest](u)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Take $x \in \R^n$.", r"Take $`x \in \mathbb{R}^n`$."),
        (r"\(\norm{x} \le \norm[1]{x}\)", r"$`\|x\|_{2} \le \|x\|_{1}`$"),
        (r"$\Hom(A)$", r"$`\mathop{\mathrm{Hom}}\nolimits (A)`$"),
        (r"$\pair a,b;$", r"$`\langle a, b\rangle`$"),
        (r"$\abs*{x}$", r"$`\left\lvert{x}\right\rvert`$"),
        (r"$\set{x}[P] \set{y}$", r"$`\{x\mid P\} \{y\}`$"),
        (r"$\phi$", r"$`\hat\phi`$"),
        (r"So \[\{a\} \\ b\] holds", "So\n\n```math\n\\{a\\} \\\\ b\n```\n\nholds"),
        (r"$\frobnicate{x}$", r"`$\frobnicate{x}$`"),
        (r"$\href{x}{y}$", r"`$\href{x}{y}$`"),
        (r"$\loop{x}$", r"`$\loop{x}$`"),
        (r"$\frac{a}{b$", r"`$\frac{a}{b$`"),
        ("Two cases:\n- one\n- two", "Two cases:\n- one\n- two"),
        ("A well-known fact (see Lemma 2.1), then.", "A well-known fact (see Lemma 2.1), then."),
    ],
)
def test_mathematics_takes_the_forms_that_github_renders_or_else_is_code(text, expected):
    assert prose(text, MACROS) == expected


def test_bars_in_a_cell_stay_mathematics():
    assert inline(r"$|x| \le \|y\|$", {}) == r"$`\vert x\vert  \le \Vert y\Vert`$"


@pytest.mark.parametrize("unit", ["\\[", "$x", "`", "@", "\\loop{x}$ $", ":a", "(", "```\n"])
def test_long_repetitive_text_is_quick(unit):
    start = time.process_time()
    clip(prose(unit * (10_000 // len(unit)), MACROS), 5000, "u")
    assert time.process_time() - start < 5
