# ruff: noqa: E501  (a line of TeX is clearer unbroken)
"""In each case a label's name ends with the number that it must get; "?" means none."""

import re
import shutil
import subprocess

import pytest

from tests.latex.sources import THEOREMS, document, read

ARTICLE = r"\documentclass{article}\usepackage{amsmath,amsthm}" + THEOREMS


def spelt(body):
    """`T(1.2)` is a theorem, `L(1.2)` a lemma, `E(3)` an equation and `S(2)` a section."""
    names = {"T": "theorem", "L": "lemma", "E": "equation"}

    def spell(match):
        label, name = rf"\label{{{match.start()}:{match[2]}}}", names.get(match[1])
        return rf"\begin{{{name}}}{label} x\end{{{name}}}" if name else rf"\section{{S}}{label}"

    return re.sub(r"([TLES])\((.*?)\)", spell, body)


COMPILED = [
    (ARTICLE, r"S(1) T(1.1) L(1.2) E(1) \section*{N} L(1.3) S(2) T(2.1) E(2) \appendix S(A) L(A.1) E(3)"),
    (ARTICLE + r"\numberwithin{equation}{section}", r"S(1) E(1.1) \setcounter{section}{4} S(5) E(5.1)"),
    (ARTICLE + r"\makeatletter\let\c@equation\c@theorem\numberwithin{equation}{section}", "S(1) T(1.1) E(1.2) L(1.3)"),
    (ARTICLE + r"\counterwithout{theorem}{section}", r"S(1) T(1) S(2) \addtocounter{theorem}{2} L(4)"),
    (ARTICLE + r"\renewcommand{\thesection}{\Roman{section}}", "S(I) S(II) S(III) S(IV) T(IV.1)"),
    (ARTICLE, r"S(1) {\renewcommand{\thetheorem}{\Alph{theorem}} T(A)} T(1.2) \begingroup\def\thetheorem{X} T(X) \endgroup T(1.4)"),
    (ARTICLE + r"\newcommand{\nn}{\nonumber\\}", r"""\begin{align} a\label{a:1}\\ b\nonumber\\ \substack{c\\d}\label{c:2}\\
        \begin{matrix}e\\f\end{matrix}\tag{Z}\label{e:Z}\\ g\nn h\label{h:3}\end{align}
        \begin{multline}a\\b\label{m:4}\end{multline} \[x\tag{Y}\label{y:Y}\] \begin{align*}a\\b\end{align*} E(5)
        \begin{subequations}\label{s:6} E(6a) E(6b)\end{subequations} E(7)"""),
    (ARTICLE + r"\newcommand{\al}[1]{\begin{align}#1\end{align}}\newenvironment{rows}{\begin{align}}{\end{align}}\def\ba{\begin{eqnarray}}\def\ea{\end{eqnarray}}",
        r"\al{a\\ \substack{b\\c}\label{b:2}} \ba a\\ b\label{c:4}\ea E(5)"),
    (ARTICLE, r"\begin{figure}\caption{A}\label{f:1}\end{figure}\begin{table}\caption{B}\label{t:1}\end{table}"),
    (r"\documentclass{book}" + THEOREMS, r"\frontmatter\chapter{P}\mainmatter\chapter{C}\label{c:1} S(1.1) T(1.1.1) E(1.1) \appendix\chapter{D} S(A.1) L(A.1.1)"),
    (r"\documentclass{amsbook}" + THEOREMS, r"\chapter{C} S(1) E(1) \chapter{D} S(1) T(1.1) E(2)"),
    (r"\documentclass{amsart}" + THEOREMS, r"S(1) \subsection{U}\label{u:1.1} T(1.1) \appendix S(A) T(A.1)"),
    (ARTICLE + r"\newtheorem{thm2}{Theorem}[section]\let\satz\theorem\let\endsatz\endtheorem",
        r"S(1) \begin{thm2}\label{a:1.1}\end{thm2}\begin{satz}\end{satz} T(1.2) \begin{appendix} S(A) T(A.1)\end{appendix}"),
    (ARTICLE + r"\def\[{\begin{equation}}\def\]{\end{equation}}", r"\[x\label{a:1}\] E(2)"),
    (ARTICLE + r"\def\nl{\\}\newcommand{\one}[1]{\begin{align}\begin{split}#1\end{split}\end{align}}",
        r"\begin{align}a\nl b\label{b:2}\end{align} \one{a\\b} E(4)"),
]  # fmt: skip
OTHERS = [
    (r"\documentclass{siamart220329}\newsiamthm{claim}{Claim}", r"S(1) T(1.1) \begin{claim}\end{claim} L(1.3)"),
    (r"\documentclass{jmlr}", r"S(1) T(1) L(2) \begin{table}\caption{A}\subtable{\label{t:?}}\end{table}"),
    (r"\documentclass{aomart}\newtheorem[{}\it]{theorem}{Theorem}[section]\newtheorem{lemma}[theorem]{Lemma}", "S(1) T(1.1) L(1.2) E(1)"),
    (r"\documentclass{ejpecp}", "S(1) T(1.1) L(1.2) E(1.1) S(2) L(2.1)"),
    (ARTICLE, r"S(1) \string\appendix{} \cmd\section{} S(2)"),
    (r"\documentclass{elsarticle}", r"E(1) \appendix S(A) E(?)"),
    (r"\documentclass{article}\declaretheoremstyle[parent=section]{s}\declaretheorem[style=s]{lemma}", "S(1) L(1.1)"),
    (r"\documentclass{article}\theoremnumbering{Alph}\newtheorem{lemma}{Lemma}", "L(A) L(B)"),
    (r"\documentclass{article}\newtcbtheorem{box}{Lemma}{}{lem}", r"\begin{box}[label=a:1]{Title}{}\end{box}"),
    (ARTICLE, r"S(1) T(1.1) \begin{toappendix} L(?) \end{toappendix} L(1.2)"),
    (ARTICLE, r"S(1) \begin{pseudocode}\label{p:?}\end{pseudocode} \begin{appendices} S(A) \end{appendices} S(?)"),
    (r"\documentclass{llncs}", "S(1) T(1) L(1) S(2) T(2)"),
    (r"\documentclass[envcountsame,envcountsect]{llncs}", "S(1) T(1.1) L(1.2)"),
    (r"\documentclass{acmart}", "S(1) T(1.1) L(1.2)"),
    (r"\documentclass{lipics-v2021}", "S(1) T(1) S(2) L(2)"),
    (r"\documentclass{unheard}", "S(1) T(?) E(?)"),
    (r"\documentclass{article}\theoremstyle{nonumberplain}\newtheorem{lemma}{Lemma}", "L(?)"),
    (ARTICLE, r"S(1) T(1.1) \ifpdf T(?) \fi T(?) S(2) T(2.1)"),
    (ARTICLE, r"S(1) \input{gone} T(?) S(?)"),
    (ARTICLE, r"S(1) \input{version} \input{tables/times} T(1.1)"),
    (ARTICLE + r"\renewcommand{\thetheorem}{\fancy{theorem}}", "S(1) T(?)"),
    (ARTICLE + r"\mathtoolsset{showonlyrefs}", "E(?)"),
    (ARTICLE + r"\AtBeginEnvironment{proof}{\setcounter{equation}{0}}", "E(?)"),
    (ARTICLE + r"\pretocmd{\appendix}{\clearpage}{}{}", "S(1)"),
    (ARTICLE, r"S(1) \begin{lemma}\footnote{\label{f:?}}\begin{enumerate}\item\label{i:?}\end{enumerate}\label{l:1.1}\end{lemma}"),
]  # fmt: skip


@pytest.mark.parametrize(("head", "body"), COMPILED + OTHERS)
def test_a_label_has_the_number_that_the_pdf_prints_or_none(head, body):
    labels = read(spelt(body), head=head).labels
    assert len(labels) == spelt(body).count("label")
    assert {key: label.number or "?" for key, label in labels.items()} == {
        key: key.split(":")[1] for key in labels
    }


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(("head", "body"), COMPILED)
def test_pdflatex_agrees_with_the_expected_numbers(head, body, tmp_path):
    (tmp_path / "a.tex").write_text(document(spelt(body), head=head))
    subprocess.run(["pdflatex", "-draftmode", "-interaction=batchmode", "a"], cwd=tmp_path, check=True)
    printed = re.findall(r"\\newlabel\{\w+:(.*?)\}\{\{+(.*?)\}", (tmp_path / "a.aux").read_text())
    assert printed and all(expected == number for expected, number in printed)
