# ruff: noqa: E501  (a line of TeX is clearer unbroken)
import contextlib
import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.checks.run import run_checks
from bot.errors import InputError
from bot.latex.reader import read_papers
from tests.latex.sources import MemoryTree, document

MACROS = r"\def\be{\begin{equation}}\def\ee{\end{equation}}\newcommand{\lem}[2]{\begin{lemma}#2\label{#1}\end{lemma}}"
LEAVES = [
    "@",
    "$ @ + 1 $",
    r"\ref{a}",
    r"\label{a}",
    "¶",
    r"\section{@}",
    r"\be @ \ee",
    r"We call it \emph{ odd @ } .",
    "odd",
]
WRAPPERS = [
    rf"\begin{{{name}}} * \end{{{name}}}" for name in ("lemma", "proof", "remark", "definition", "center")
]
WRAPPERS += [r"\lem{b}{ * }", "{ * }"]
SOUP = r"""\begin{lemma} \end{lemma} \begin{proof} \end{proof} \begin{align} \end{align} \begin{figure} \end{figure}
    \begin{abstract} \end{abstract} \abstract \begin{verbatim} \end{verbatim} \begin{comment} \end{comment} \item \caption
    \begin{document} \end{document} \documentclass \section \section{s} \label{a} \ref{a} \cite{a} \input{b} \input \endinput
    \iffalse \iftrue \ifx \else \fi \newif\ifa \ifa \atrue \def\a \a \let \newcommand \newenvironment{lemma} \be \ee \lem
    \newtheorem \setcounter{theorem}{x} \tag \footnote \verb| \emph{odd} \\ \[ \] \ { } {a} [ ] [1] #1 % $ odd \qed \proof
    \IfFileExists{b} \ifthenelse \begingroup \endgroup \begin{restatable} \begin{subequations} \appendix \proves{a}"""

bodies = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(lambda around, parts: around.replace("*", " ".join(parts)), st.sampled_from([*WRAPPERS, "*"]), st.lists(inner, min_size=1, max_size=5)),
    max_leaves=25,
)  # fmt: skip
SEPARATORS = [" ", "\n", "  \n\t", " % secret\n", "\n% secret\n  ", "\n\\iffalse secret\n\n\\fi\n"]


def laid_out(body, separator):
    """Each @ becomes a word of its own, and each ¶ a paragraph break."""
    words = iter(range(10_000))
    text = re.sub("@", lambda _: f"w{next(words)}", body)
    return document(re.sub(" ", lambda _: separator(), text).replace("¶", "\n\n"), MACROS)


def read_text(text):
    return read_papers(MemoryTree({"main.tex": text}), "main.tex")[0]


@given(bodies, st.randoms(use_true_random=False))
def test_every_live_character_lies_in_exactly_one_block(body, random):
    paper = read_text(laid_out(body, lambda: random.choice(SEPARATORS)))
    live = laid_out(body, lambda: " ").split("{document}")[1].removesuffix("\\end")
    assert Counter("".join("".join(block.text.split()) for block in paper.blocks)) == Counter(
        "".join(live.split())
    )
    assert len(paper.by_id) == len(paper.blocks)


@given(bodies, st.randoms(use_true_random=False))
def test_every_block_maps_back_to_its_lines(body, random):
    text = laid_out(body, lambda: random.choice(SEPARATORS))
    for block in read_text(text).blocks:
        for word in re.finditer(r"w\d+|\\[a-z]+", block.text):
            _, line = block.position(word.start())
            assert block.line <= line <= block.end_line and word[0] in text.split("\n")[line - 1]


@given(bodies, st.randoms(use_true_random=False))
def test_rewrapping_and_commenting_change_no_digest(body, random):
    plain, wrapped = (
        read_text(laid_out(body, one)) for one in (lambda: " ", lambda: random.choice(SEPARATORS))
    )
    assert [(b.id, b.digest, b.basis) for b in plain.blocks] == [
        (b.id, b.digest, b.basis) for b in wrapped.blocks
    ]


def survives(data):
    tree = MemoryTree({"main.tex": data, "b.tex": data[len(data) // 2 :]})
    with contextlib.suppress(InputError):
        [paper] = read_papers(tree, "main.tex")
        assert all(finding.line >= 1 for finding in run_checks([paper], tree))
        assert all(used in paper.by_id for block in paper.blocks for used in block.depends_on)


@given(st.binary(max_size=300))
def test_arbitrary_bytes_never_crash_the_reader(data):
    survives(data)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*SOUP.split(), "\n", "\n\n", " "]), max_size=40), st.booleans())
def test_arbitrary_commands_never_crash_the_reader(tokens, whole):
    survives(document("".join(tokens), MACROS) if whole else "".join(tokens))
