import time
from itertools import pairwise

import pytest

from bot.checks.run import run_checks
from bot.errors import InputError
from tests.latex.sources import lemma, read, text_of

LETTERS = "abcdefghijklmnopqrstuvwxyz"
DOUBLING_MACROS = "".join(rf"\def\m{a}{{\m{b}\m{b}}}" for a, b in pairwise(LETTERS))


def chain(count, line, last="x"):
    return {f"f{n}.tex": line.replace("N", str(n + 1)) for n in range(count)} | {f"f{count}.tex": last}


@pytest.mark.parametrize(
    ("body", "files", "message"),
    [
        (r"\def\a{\a}\a", {}, r"main.tex:4: \\a expands"),
        (r"\newcommand{\a}{x\b}\newcommand{\b}{\a\a}\a", {}, "main.tex:4: .* expands"),
        (r"\def\a#1{\a{#1#1}}\a{x}", {}, r"main.tex:4: \\a takes too much"),
        (DOUBLING_MACROS + r"\def\mz{\label{x}}\ma", {}, r"main.tex:4: \\ma takes too much"),
        (r"\input{f0}", chain(25, r"\input{fN}\input{fN}"), r"f\d+.tex:1: more than 10,000 inputs"),
        (r"\input{f0}", chain(12, r"\input{fN}\input{fN}", r"\label{a}" * 9_000), r"f\d+.tex:1: more than"),
        (r"\input{f0}", chain(40, r"\input{fN}"), r"f\d+.tex:1: inputs nest"),
        (r"\begin{center}" * 300, {}, "main.tex:4: environments nest"),
        (r"\ifdef{\pdfoutput}{" * 300 + "}{}" * 300, {}, "main.tex:4: .* nest"),
        (r"\section{" * 20_000 + "}" * 20_000, {}, "main.tex:4: "),
    ],
    ids=range(10),
)
def test_what_would_never_end_is_refused_quickly_with_its_place(body, files, message):
    start = time.process_time()
    with pytest.raises(InputError, match=message):
        read(body, files=files)
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    "preamble",
    [
        r"\def\a#1{\ifx#1\stop\else\label{#1}\expandafter\a\fi{#1}}",
        r"\newcommand{\a}[1]{#1\index{\a{#1}}}",
        r"\let\old\a\renewcommand{\a}[1]{\old{#1}}",
        r"\def\a{}\edef\a{\a x}",
    ],
)
def test_recursion_that_tex_would_end_is_no_error(preamble):
    assert text_of(read(r"\a{x} Kept.", preamble)) == r"\a{x} Kept."


@pytest.mark.parametrize(
    "unit",
    [
        "\\label{",
        "\\cite[",
        "\\verb|a",
        "\\emph{a ",
        "% c\nx\n",
        "\\ref{N} ",
        "\\label{a} ",
        "We call it \\emph{odd}. ",
        "\\emph{Proof.} x\n\n",
        "\\def\\x{N}$\\x$\n\n",
        lemma("N", proof="By \\ref{1}."),
    ],
    ids=range(11),
)
def test_time_grows_in_step_with_the_text(unit):
    def seconds(count):
        body, start = "".join(unit.replace("N", str(n)) for n in range(count)), time.process_time()
        run_checks([read(body)], None)
        return time.process_time() - start

    assert seconds(4_000) < 25 * seconds(400) + 0.2
