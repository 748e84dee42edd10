# ruff: noqa: E501  (a line of TeX is clearer unbroken)
import pytest

from tests.latex.sources import lemma, read


def names(paper):
    return [block.name for block in paper.blocks]


def test_a_paper_is_cut_into_headings_paragraphs_results_and_proofs():
    listed = "\\begin{itemize}\\item a\n\n\\item b\\end{itemize}"
    body = f"\\section{{One}}\n\\label{{s}}\nFirst.\n\nSecond {listed}\n" + lemma("a", proof="x\n\ny")
    paper = read(body + lemma("r", kind="remark") + lemma("d", kind="definition"))
    assert [(block.kind, block.name, block.line, block.end_line) for block in paper.blocks] == [
        ("heading", "Section 1", 4, 5),
        ("prose", "Text in Section 1", 6, 6),
        ("prose", "Text in Section 1", 8, 10),
        ("statement", "Lemma 1.1", 11, 13),
        ("proof", "Proof of Lemma 1.1", 14, 18),
        ("prose", "Remark 1.2", 19, 21),
        ("definition", "Definition 1.3", 22, 24),
    ]
    assert paper.blocks[4].id == "proof:a" and {block.section for block in paper.blocks[1:]} == {"s"}


@pytest.mark.parametrize(
    ("preamble", "typed"),
    [
        (r"\def\bl{\begin{lemma}}\def\el{\end{lemma}}", r"\bl\label{a} X \el"),
        (r"\def\bl#1\el{\begin{lemma}#1\end{lemma}}", r"\bl\label{a} X \el"),
        (r"\newcommand{\lem}[2]{\begin{lemma}\label{#1}#2\end{lemma}}", r"\lem{a}{X}"),
        (r"\NewDocumentCommand{\lem}{som}{\begin{lemma}\IfValueT{#2}{\label{#2}}#3\end{lemma}}", r"\lem[a]{X}"),
        (r"\newenvironment{boxed}[1]{\begin{center}\begin{lemma}\label{#1}}{\end{lemma}\end{center}}", r"\begin{boxed}{a} X\end{boxed}"),
        (r"\newenvironment{lem}{\lemma}{\endlemma}", r"\begin{lem}\label{a} X\end{lem}"),
        (r"\let\lab\label\newcommand{\lb}{\lab}", r"\begin{lemma}\lb{a} X\end{lemma}"),
        (r"\newcommand{\new}[2]{\newtheorem{#1}[theorem]{#2}}\new{l}{Lemma}", r"\begin{l}\label{a} X\end{l}"),
        (r"\declaretheorem[name=Lemma, sibling=theorem]{l}", r"\begin{l}[name=T, label=a] X\end{l}"),
        (r"\newtcbtheorem[number within=section]{l}{Lemma}{}{}", r"\begin{l}{T}{a} X\end{l}"),
        ("", r"\begin{restatable}[T]{lemma}{again}\label{a} X\end{restatable}"),
    ],
)  # fmt: skip
def test_a_result_is_found_however_it_is_declared_or_hidden(preamble, typed):
    paper = read(rf"\section{{S}}{typed} \begin{{proof}}Y\end{{proof}}", preamble)
    assert names(paper) == ["Section 1", "Lemma 1.1", "Proof of Lemma 1.1"]
    assert paper.by_id["a"].text == typed and not paper.unbalanced


def test_one_macro_may_write_a_lemma_and_its_proof():
    macro = r"\newcommand{\both}[2]{\begin{lemma}#1\end{lemma}\begin{proof}#2\end{proof}}"
    assert [(block.kind, block.text) for block in read(r"\both{X}{Y}", macro).blocks] == [
        ("statement", r"\both{X}"),
        ("proof", "{Y}"),
    ]


def test_results_are_told_apart_in_other_languages():
    preamble = r"\newtheorem{a}{Th\'eor\`eme}\newtheorem{b}{Definición}\newtheorem{c}{Bemerkung}"
    paper = read(
        lemma("a", kind="a") + r"\begin{preuve}.\end{preuve}" + lemma("b", kind="b") + lemma("c", kind="c"),
        preamble,
    )
    assert [(block.kind, block.name) for block in paper.blocks] == [
        ("statement", "Théorème 1"),
        ("proof", "Proof of Théorème 1"),
        ("definition", "Definición 1"),
        ("prose", "Bemerkung 1"),
    ]


@pytest.mark.parametrize(
    "far",
    [
        r"\begin{proof}[Proof of Lemma~\ref{a}] Z\end{proof}",
        r"\begin{proof}[Proof of Lemma 1.1] Z\end{proof}",
        r"\begin{proof}\proves{a} Z\end{proof}",
        r"\begin{proofof}{a} Z\end{proofof}",
        r"\subsection{Proof of \cref{a}} Some words. \begin{proof} Z\end{proof}",
        r"We can now prove Lemma~\ref{a}. \begin{proof} Z\end{proof}",
        r"\again* \begin{proof} Z\end{proof}",
        r"\begin{lemma*}[\ref{a}, restated] X\end{lemma*} \begin{proof} Z\end{proof}",
        "\\noindent\\textbf{Proof of Lemma~\\ref{a}.} Y\n\nZ \\qed",
    ],
)
def test_a_proof_far_from_its_statement_is_attached_to_it(far):
    preamble = r"\newenvironment{proofof}[1]{\begin{proof}[Proof of \ref{#1}]}{\end{proof}}"
    first = r"\section{A}\begin{restatable}{lemma}{again}\label{a} X\end{restatable}\section{B}"
    last = read(first + lemma("b", proof="Y") + far, preamble).blocks[-1]
    assert (last.kind, last.proves, "Z" in last.text) == ("proof", "a", True)


def test_a_title_that_only_cites_a_result_does_not_claim_to_prove_it():
    paper = read(lemma("a") + lemma("b") + r"\begin{proof}[Proof using Lemma~\ref{a}] Z\end{proof}")
    assert paper.blocks[-1].proves == "b"


def test_a_proof_after_a_remark_is_the_remarks_only_if_no_statement_is_waiting():
    assert read(lemma("a") + lemma("r", proof="Z", kind="remark")).blocks[-1].proves == "a"
    paper = read(lemma("a", proof="Y") + lemma("r", proof="Z", kind="remark"))
    assert (paper.blocks[-1].proves, paper.by_id["r"].kind) == ("r", "statement")


def test_a_proof_typed_by_hand_ends_at_its_mark_or_with_its_paragraph():
    paper = read(lemma("a") + "{\\it Proof.} X\n\nY $\\square$\n\nZ" + lemma("b") + "\\emph{Proof.} X\n\nZ")
    assert [block.kind for block in paper.blocks] == ["statement", "proof", "prose"] * 2
    assert paper.blocks[1].text.endswith("Y $\\square$")


def test_a_claim_inside_a_proof_is_its_own_block_and_its_proof_stays_put():
    paper = read(lemma("a", proof="Set up.\n" + lemma("c", "Claimed.", "Inner.") + "Done."))
    _, outer, claim = paper.blocks
    assert (claim.id, claim.within, outer.depends_on) == ("c", "proof:a", ("a", "c"))
    assert "Claimed." not in outer.text and outer.position(outer.text.index("Inner.")) == ("main.tex", 13)


def test_a_missing_end_does_not_swallow_the_rest():
    paper = read(lemma("a") + r"\begin{proof} Open. " + lemma("b", proof="Closed."))
    assert [block.id for block in paper.blocks] == ["a", "proof:a", "b", "proof:b"]


def test_equal_paragraphs_and_repeated_labels_get_distinct_ids():
    paper = read("Same.\n\nSame.\n\n" + lemma("a") + lemma("a"))
    assert len(paper.by_id) == 4


def test_classes_defined_for_the_complexity_package_are_macros():
    files = {"mycomplexity.sty": r"\newclass{\NPEq}{NPEq}"}
    paper = read(r"It is in $\NPEq$.", r"\usepackage{complexity}", files)
    assert list(paper.macros.values()) == [r"\newclass{\NPEq}{NPEq}"]
