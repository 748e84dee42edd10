# ruff: noqa: E501  (a line of TeX is clearer unbroken)
import pytest

from bot.latex.reader import read_papers
from tests.latex.sources import MemoryTree, document, lemma, read

PAPER = document(
    r"""\section{Groups}\label{s}
\begin{remark}\label{r} Groups are old. We call a group \emph{tame} if it is finite. It is \emph{not} hard.\end{remark}
\begin{definition}\label{d} A \term{wild ring} is one with \emph{all} ideals odd.\end{definition}
"""
    + lemma(
        "a",
        r"Every tame group has $\rank G<9$.",
        r"Count \begin{equation}\label{e} x=1\end{equation} and stop.",
    )
    + lemma("b", "Wild rings exist.", r"From \lemref{a}, not all of it.")
    + "\\section{More}\n"
    + lemma("c", r"Under the hypotheses of \ref{b}, more.", r"Use \eqref{e}, then \ref{s}.")
    + lemma("z", "The end.", r"By \ref{c} and \ref{a}."),
    r"""\newcommand{\op}[1]{\mathrm{#1}}\newcommand{\rank}{\op{rk}}\newcommand{\unused}{u}
\newcommand{\term}[1]{\textbf{#1}\index{#1}}\newcommand{\lemref}[1]{Lemma~\ref{#1}}""",
)


def blocks(text, files=()):
    return read_papers(MemoryTree({"main.tex": text, **dict(files)}))[0].blocks


def stale(text, files=()):
    old = {block.basis for block in blocks(PAPER)}
    return {block.id for block in blocks(text, files) if block.basis not in old}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Every tame group", "Every % why?\n   tame\n% because\ngroup", ""),
        ("x=1", "x = 1", ""),
        ("{a}", "{renamed}", ""),
        ("{e}", "{renamed}", ""),
        ("The end.", "The end.\\label{extra}", ""),
        ("\\section{More}", "\\setcounter{section}{6}\\section{More}", "prose"),
        ("{u}", "{v}", ""),
        (r"\mathrm{#1}", "\\mathrm {#1}%\n", ""),
        ("and stop", "and halt", "proof:a"),
        ("Groups are old.", "Groups are new.", "r"),
        ("x=1", "x=2", "proof:a proof:c"),
        ("G<9", "G<8", "a proof:a proof:b proof:z"),
        ("{rk}", "{rank}", "a proof:a proof:b proof:z"),
        (r"\mathrm{#1}", r"\mathsf{#1}", "a proof:a proof:b proof:z"),
        ("it is finite", "it is small", "r a proof:a"),
        ("ideals odd", "ideals even", "d b proof:b"),
        ("rings exist", "rings abound", "b proof:b c proof:c proof:z"),
        (r"\ref{c} and \ref{a}", r"\ref{a} and \ref{c}", "proof:z"),
        (r"\label{a}", "", "proof:b proof:z"),
        ("{Groups}", "{Rings}", "s proof:c"),
    ],
)
def test_an_edit_changes_the_basis_of_exactly_the_blocks_that_it_can_affect(old, new, expected):
    assert old in PAPER
    assert {
        name.split(":")[0] if name.startswith("prose") else name for name in stale(PAPER.replace(old, new))
    } == set(expected.split())


def test_moving_text_to_another_file_changes_nothing():
    moved = lemma("b", "Wild rings exist.", r"From \lemref{a}, not all of it.")
    assert not stale(PAPER.replace(moved, "\\input{b}\n"), {"b.tex": moved})


def test_a_proof_rests_on_its_statement_and_on_equations_but_never_on_another_proof():
    proof = next(block for block in blocks(PAPER) if block.id == "proof:c")
    assert [(premise.via, premise.name) for premise in proof.premises] == [
        ("statement", "Lemma 2.1"),
        ("reference", "equation (1)"),
        ("reference", "Section 1"),
        ("reference", "Lemma 1.4"),
    ]
    assert proof.premises[1].text == r"\begin{equation}\label{e} x=1\end{equation}"


def test_swapping_references_to_rows_or_items_of_one_statement_changes_the_basis():
    parts = r"\begin{align}a\label{p}\\b\label{q}\end{align}\begin{enumerate}\item\label{r}\item\label{s}\end{enumerate}"
    assert len({read(lemma("a", parts, rf"By \ref{{{key}}}.")).blocks[-1].basis for key in "apqrs"}) == 5


def test_a_macro_has_the_meaning_in_force_where_it_is_used():
    body = (
        lemma("a", r"$\x$", r"\renewcommand{\x}{2}")
        + lemma("b", r"$\x$")
        + r"\renewcommand{\x}{3}"
        + lemma("c", r"$\x$")
    )
    paper = read(body, r"\newcommand{\x}{1}")
    assert [[paper.macros[key][-2] for key in paper.by_id[label].macros] for label in "abc"] == [
        ["1"],
        ["1"],
        ["3"],
    ]
    assert paper.by_id["a"].digest == paper.by_id["b"].digest != paper.by_id["c"].digest


def test_a_term_means_its_nearest_definition_and_the_longest_term_wins():
    def define(label, term):
        return lemma(label, rf"Call it \emph{{{term}}}.", kind="definition")

    body = (
        lemma("early", "Flat.")
        + define("one", "flat")
        + define("two", "flat")
        + define("long", "flat $k$-vertex")
    )
    paper = read(body + lemma("late", "All flat, but inflated.") + lemma("more", "Flat $R$-vertices."))
    assert [paper.by_id[label].depends_on for label in ("early", "late", "more")] == [
        ("one",),
        ("two",),
        ("long",),
    ]


def test_a_blueprint_says_what_it_uses_and_its_progress_notes_cost_nothing():
    preamble = r"\newcommand{\uses}[1]{}\newcommand{\lean}[1]{}\newcommand{\leanok}{}"
    plain, noted = (
        read(lemma("a") + lemma("b", "B", notes + r"\uses{a} Y"), preamble).blocks[-1]
        for notes in ("", r"\leanok\lean{B.b}")
    )
    assert plain.depends_on == ("b", "a") and plain.basis == noted.basis


def test_flipping_a_switch_changes_the_macros_that_test_it():
    macro = r"\newif\ifbig\newcommand{\bound}{\ifbig 9\else 2\fi}"
    assert (
        len({read(r"$\bound$", macro + flip).blocks[0].digest for flip in ("", r"\bigfalse", r"\bigtrue")})
        == 2
    )


@pytest.mark.parametrize(
    ("preamble", "definition", "use"),
    [
        ("", r"It is \emph{(left) tame} if so.", "By tameness."),
        ("", r"The \emph{rank of $G$} is so.", "It has rank two."),
        ("", r"It is \emph{K\"{a}hler} if so.", "It is Kähler."),
        ("", r"A ring is called tame if \emph{all} is so.", "It is tame."),
        (r"\let\df\emph", r"A \df{polyhedron} is so.", "Two polyhedra."),
        (r"\DeclareMathOperator{\wid}{wd}", r"Put $\wid(G) := 1$.", r"$\wid H = 2$."),
        ("", "So.", "By the previous definition."),
        ("", "So.", r"By \defref{d}, not \defref{elsewhere}."),
    ],
)
def test_a_definition_is_found_however_it_is_written_and_cited(preamble, definition, use):
    paper = read(lemma("d", definition, kind="definition") + lemma("u", use) + lemma("v"), preamble)
    assert (paper.by_id["u"].depends_on, paper.by_id["v"].depends_on) == (("d",), ())
    assert all(reference.name in paper.labels for reference in paper.references)
