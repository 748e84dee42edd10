import csv
import re
import time
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.latex.paper import Paper
from bot.render.edition import Edition
from bot.render.html import html_report
from tests.render.samples import example_review, finding, finding_at, outcome, paper_with, read

OURS = re.compile(r"span|div|br|a|i|b|code|pre|details|summary|table|tr|td|m[a-z]+")


class Fragment(HTMLParser):
    """Asserts that a fragment is well nested and holds only tags that we write."""

    def __init__(self, html):
        super().__init__()
        self.open, self.text = [], ""
        self.feed(str.__str__(html))
        self.close()
        assert not self.open

    def handle_starttag(self, tag, attrs):
        assert OURS.fullmatch(tag)
        assert tag not in ("meta", "marquee")
        for name, value in attrs:
            assert not name.startswith(("on", "src"))
            assert name != "href" or value.startswith("#")
        self.open += [tag] * (tag != "br")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data


def edition(**macros):
    return Edition(Paper("main.tex", "", {}, (), {}, macros, ()), 0)


PARTS = [
    *'{}$&~[]\\\n"<>%#^_x ',
    *(
        r"\[",
        r"\]",
        "\\\\",
        r"\item",
        r"\item[",
        r"\emph{",
        r"\bf ",
        r"\text{",
        r"\ref{",
        r"\cite{",
        r"\verb|",
        "|",
    ),
    *(
        r"\url{",
        r"\href{javascript:x}{",
        r"\color{",
        r"\tag{",
        r"\operatorname{",
        r"\loop",
        r"\sly",
        r"\'",
        "`",
    ),
    *(
        rf"\{side}{{{name}}}"
        for side in ("begin", "end")
        for name in ("itemize", "tabular", "align", "tikzcd", "a")
    ),
    *(
        "<script>",
        "<img src=x onerror=y>",
        '" onclick="x',
        "</math>",
        "\U000f0000",
        "\U000f0001",
        r"\hspace{",
    ),
]


@settings(derandomize=True, max_examples=1000, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_any_source_becomes_well_nested_html_of_our_own_tags(text):
    paper = edition(loop=r"\def\loop#1{\loop{#1#1}}", sly=r"\def\sly{<img src=x>}")
    for html in (paper.tex(text), paper.prose(text), paper.tex(f"${text}$")):
        assert not Fragment(html).open


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"Erd\H{o}s, G\"odel, 1931--36, ``yes''---50\%", "Erdős, Gödel, 1931–36, “yes”—50%"),
        (r"\emph{a {\bf b}}\index{c}\label{d} \cite[p.~3]{K}", "a  b [K, p. 3]"),
        (r"\begin{enumerate}[(i)]\item a\item b\end{enumerate}", "(i) a(ii) b"),
        (r"\begin{enumerate}[label=\Alph*.]\item a\item b\end{enumerate}", "A. aB. b"),
        (r"\begin{enumerate}[noitemsep]\item a\item b\end{enumerate}", "1. a2. b"),
        (r"$\text{if $x<y$}$", "if\xa0x<y"),
        (r"\begin{tikzcd}A \ar[r] & B\end{tikzcd}", r"tikzcd (source)A \ar[r] & B"),
        (r"$\infer{A}{B}$", r"\infer{A}{B}"),
        (r"\begin{align} never closed", "never closed"),
    ],
)
def test_text_reads_as_it_would_in_print(source, text):
    assert Fragment(edition().tex(source)).text == text


@pytest.mark.parametrize(
    "unit", ["{", r"\emph{", r"\item[", r"\begin{align}", r"\text{", r"\sqrt ", "x^", r"\["]
)
def test_deep_or_unclosed_source_is_quick(unit):
    start = time.process_time()
    for size in (1500, 20_000):
        edition().tex(unit * size)
        edition().tex(f"${unit * size}$")
    assert time.process_time() - start < 10


def test_macros_that_stand_for_environments_are_typeset_with_the_papers_numbers(tmp_path):
    preamble = r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}}"
    paper = paper_with(tmp_path, r"\be x \ee and \be y \label{e}\ee so \eqref{e}.", preamble)
    html = html_report(outcome(paper), [paper])
    assert html.count('<math display="block">') == 2
    assert re.findall(r"<mtext>(.*?)</mtext>", html) == ["(2)"]
    assert '">(2)</a>' in html


def test_a_quote_that_ends_inside_a_macros_call_leaves_the_formula_whole(tmp_path):
    paper = paper_with(tmp_path, r"So $a + \set x$ holds.", r"\newcommand{\set}[1]{\{#1\}}")
    html = html_report(outcome(paper, [finding_at(paper, r"+ \set")]), [paper])
    assert Fragment(re.search(r"<mark.*</mark>", html)[0]).text == "a+{x}"


def test_a_highlight_does_not_spread_to_the_display_before_it(tmp_path):
    paper = paper_with(tmp_path, "Thus\n\\[ a = b \\]\nSo it holds. Done.")
    html = html_report(outcome(paper, [finding_at(paper, "So it holds.")]), [paper])
    assert Fragment(re.search(r"(?s)<mark.*</mark>", html)[0]).text == "So it holds."


def test_a_formula_that_cannot_be_typeset_is_shown_as_the_author_typed_it():
    html = edition(R=r"\def\R{\mathbb{R}}").tex(r"\[ \xymatrix{\R} \]")
    assert Fragment(html).text == r"\xymatrix{\R}"


def test_findings_with_no_block_are_kept_and_refuted_ones_left_out():
    html = html_report(outcome(findings=[finding("Homeless"), finding("Wrong", state="refuted")]), [])
    assert ("Homeless" in html, "Wrong" in html) == (True, False)


def test_the_page_is_the_same_each_time():
    (paper, reviewed), (again, reviewed_again) = example_review(), example_review()
    assert html_report(reviewed, [paper]) == html_report(reviewed_again, [again])


def test_most_formulas_of_real_papers_are_typeset(shared):
    rows = (shared / "papers/SOURCES.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(rows, delimiter="\t"):
        paper = read(shared / "papers" / row["name"], row["root"])
        start = time.process_time()
        html = html_report(outcome(paper), [paper])
        seconds, size = time.process_time() - start, sum(len(block.text) for block in paper.blocks)
        typeset = re.findall(r"(?s)<math.*?</math>", html)
        total = len(typeset) + html.count('class="untypeset')
        whole = sum('class="unknown"' not in formula for formula in typeset)
        print(
            f"{row['name']}: {size // 1000} KB in {seconds:.2f} s; {total} formulas, "
            f"{whole / total:.1%} typeset in full, {(len(typeset) - whole) / total:.1%} in part"
        )
        assert len(typeset) / total > 0.9
