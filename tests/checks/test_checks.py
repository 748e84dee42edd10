from pathlib import Path

import pytest

from bot.checks.run import CHECK_IDS, run_checks
from bot.errors import InputError
from bot.latex.reader import read_papers
from tests.latex.sources import MemoryTree, document, lemma

A = lemma("a", proof="Clear.")
BIB = {"refs.bib": "@string{x = {y}}\n@Book{ Gauss , title = {D}, ids = {old}}"}


def findings(body, preamble="", files=(), disabled=()):
    tree = MemoryTree({"main.tex": document(body, preamble), **dict(files)})
    return run_checks(read_papers(tree), tree, disabled)


def circle(first, second):
    return lemma("a", proof=first) + lemma("b", proof=second)


@pytest.mark.parametrize(
    ("body", "check", "certain"),
    [
        (r"\ref{b}" + A, "undefined-reference", True),
        (r"\cref{a, b}" + A, "undefined-reference", True),
        (r"\hyperref[b]{there} $\mathbb{b}$", "undefined-reference", True),
        (r"\newcommand{\lemref}[1]{\ref{lem:#1}} \lemref{b}", "undefined-reference", True),
        (r"\newcommand{\figureref}[1]{\ref{fig:#1}} \figureref{b}", "undefined-reference", True),
        ("% \\label{b}\n\\eqref{b}", "undefined-reference", True),
        (r"\input{version}\input{figures/plot}\ref{lem:b}", "undefined-reference", True),
        (r"\externaldocument[X-]{x}\ref{b}", "undefined-reference", True),
        (r"\ifpdf\ref{b}\fi", "undefined-reference", False),
        (A + A, "duplicate-label", True),
        (r"\cite[p.~2]{gauss, euler}\bibliography{refs}", "missing-citation", True),
        (
            r"\cite{Euc}\begin{thebibliography}{9}\bibitem[Euc]{e} E\end{thebibliography}",
            "missing-citation",
            True,
        ),
        (r"\cite{a} \cite{b}", "missing-citation", False),
        (circle(r"By Lemma~\ref{b}.", r"This follows from \cref{a}."), "circular-proof", True),
        (circle(r"\uses{b}", r"Lemma~\ref{a} implies it."), "circular-proof", True),
        (
            circle(r"Apply Lemma \ref{b}.", r"Use \ref{c}.") + lemma("c", proof=r"By \ref{a}."),
            "circular-proof",
            True,
        ),
        (circle(r"By induction, using \ref{b}.", r"By \ref{a}."), "circular-proof", False),
        (circle(r"Lemma \ref{b}.", r"Lemma \ref{a}."), "circular-proof", False),
        (lemma("a", proof=r"By Lemma~\ref{a}."), "circular-proof", False),
        (A + r"Theorem~\ref{a}", "wrong-reference-word", False),
        (A + r"\newcommand{\thmref}[1]{Thm.~\ref{#1}} \thmref{a}", "wrong-reference-word", False),
        (lemma("a", kind="theorem") + "We move on.", "missing-proof", False),
        (r"\begin{theorem}[Main theorem] X\end{theorem}" + A, "missing-proof", False),
        ("TODO: finish", "leftover-todo", False),
        (r"\todo{TODO finish}", "leftover-todo", False),
        (r"\begin{center} x", "unbalanced-environment", True),
        (r"x \end{center}", "unbalanced-environment", True),
        (r"\begin{align} x \end{align*}", "unbalanced-environment", True),
        (r"\begin{equation} x \ee", "unbalanced-environment", False),
    ],
)
def test_a_fault_is_reported_once_and_is_confirmed_only_when_certain(body, check, certain):
    [finding] = findings(body, files=BIB)
    assert (finding.type, finding.opinion == "confirmed", finding.severity != "minor") == (
        check,
        certain,
        certain,
    )


@pytest.mark.parametrize(
    ("body", "files"),
    [
        (r"\externaldocument[X-]{x}\ref{X-b}", {}),
        (r"\input{gone}\ref{b}\cite{c}", {}),
        (r"\input{tables/times}\ref{tab:times}", {}),
        (r"\unknownfigure{plot.png}{fig:plot} \ref{fig:plot} \pageref{LastPage}", {}),
        (r"\def\mk(#1){\label{eq:#1}} \mk(sum) \ref{eq:sum}", {}),
        (r"\label{\prefix:a} \ref{one:a}", {}),
        (A + r"\cref{{a}}", {}),
        (r"\lemlabel{a} \ref{lem:a}", {}),
        ("\\includeimage\n  {cat} \\ref{img:cat}", {}),
        (r"\begin{warning}{Title}{a} x\end{warning} \ref{wa-a}", {}),
        (r"\def\clip(#1){\refstepcounter{clip}\label{clip\theclip}} \clip(a) \ref{clip1}", {}),
        (A + r"\begin{smallverbatim}\label{a}\ref{b}\end{smallverbatim}", {}),
        (r"\string\ref{b}", {}),
        (r"\cite{o}\bibliography{refs}", {"refs.bib": "@Style-options{o, x = {y}}"}),
        (r"\ifpdf\label{a}\else\label{a}\fi", {}),
        (r"\ifpdf\begin{center}\else\begin{flushleft}\fi x \ifpdf\end{center}\else\end{flushleft}\fi", {}),
        (r"\cite{gauss,old}\nocite{*}\bibliography{refs}", BIB),
        (r"\cite{euler}\bibliography{refs,elsewhere}", BIB),
        (r"\cite{e}\bibliography{gone}", {"main.bbl": "\\bibitem[{Euler(1750)}]%\n{e}"}),
        (circle(r"See also Lemma~\ref{b}.", r"By \ref{a}."), {}),
        (circle(r"This will be improved by Lemma~\ref{b}.", r"By \ref{a}."), {}),
        (circle(r"By \eqref{e}.", r"\begin{equation}\label{e}x\end{equation} By \ref{a}."), {}),
        (lemma("a", proof=r"This proves Lemma~\ref{a}."), {}),
        (A + r"Lemmas~\ref{a}, the claim \ref{a}, a theorem. \ref{a}", {}),
        (lemma("a", r"See \cite{gauss}.") + r"\bibliography{refs}", BIB),
        (r"\begin{theorem}[Gauss] X\end{theorem}", {}),
        (lemma("a") + "The proof is left to the reader.", {}),
        ("% TODO\n\\verb|TODO| \\newcommand{\\todo}[1]{} \\todo{hidden} Mastodon", {}),
    ],
)
def test_what_is_right_or_unknown_is_not_reported(body, files):
    assert findings(body, files=files) == []


def test_a_label_in_an_uncalled_macro_is_unknown_only_if_the_class_may_call_it():
    assert findings(r"\ref{a}", r"\renewcommand{\glossarypreamble}{\label{a}}") == []
    [finding] = findings(r"\ref{a}", r"\newcommand{\unused}{\label{a}}")
    assert finding.type == "undefined-reference"


def test_an_environment_that_hooks_put_around_the_body_is_balanced():
    assert findings("Text.", r"\AtBeginDocument{\begin{CJK}{UTF8}{min}}\AtEndDocument{\end{CJK}}") == []


def test_a_finding_quotes_the_faulty_command_and_offers_a_likely_name():
    [finding] = findings(lemma("lem:even", proof="One.\n  See \\ref{lem:evn}. % secret"))
    assert (finding.line, finding.quote, finding.block) == (9, r"\ref{lem:evn}", "proof:lem:even")
    assert "`lem:even`" in finding.suggested_fix


def test_ids_are_distinct_and_survive_moving_and_rewrapping():
    before = findings("One \\ref{x} and \\ref{x}.\n\nTwo \\ref{x}, \\ref{y}.")
    after = findings(
        "New.\n\n\\input{b}", files={"b.tex": "One\n\\ref{x} and\n\\ref{x}.\n\nTwo \\ref{x},\n\\ref{y}."}
    )
    assert [f.id for f in before] == [f.id for f in after] and len({f.id for f in before}) == 3


def test_a_fault_in_text_that_two_roots_share_is_reported_once():
    files = {"other.tex": document(r"\section{B}\input{b}"), "b.tex": r"\ref{x}"}
    assert len(findings(r"\section{A}\input{b}", files=files)) == 1


def test_a_check_can_be_switched_off_by_its_id_alone():
    assert findings(r"\ref{x}", disabled=["Undefined_Reference"]) == []
    with pytest.raises(InputError, match="did you mean 'undefined-reference'"):
        findings("x", disabled=["undefined-ref"])


def test_every_check_has_an_entry_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "checks.md").read_text()
    assert all(f"\n## {check}\n" in manual for check in CHECK_IDS)


@pytest.mark.parametrize(
    "body",
    [
        r"\newcommand{\eq}[1][]{\label{#1}} \eq \eq",
        r"\newcommand{\cref}[1]{Corollary~\ref{cor:#1}} \label{cor:a} \cref{a}",
        r"\newcommand{\eq}{\label{e}} \eq, {\renewcommand{\label}[1]{}\eq}",
        r"\NewEnviron{eq}[1]{\BODY\label{#1}} \begin{eq}{a}x\end{eq} \ref{a}",
        r"\ctable[caption=A,label=t]{c}{}{} \ref{t}",
        r"\providecommand{\proves}{\vdash} $a \proves{b}$",
        r"\iflanguage{french}{\label{a}}{\label{a}} \opt{long}{\label{b}}\opt{short}{\label{b}}",
        r"\cite{*[See ][, p.~2]gauss}\bibliography{refs}",
        circle(r"By Lemma \ref{b}.", r"Let $C$ be the constant from Lemma \ref{a}."),
    ],
)
def test_what_latex_accepts_never_blocks(body):
    assert not [finding.title for finding in findings(body, files=BIB) if finding.opinion]
