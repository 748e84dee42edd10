import pytest

from bot.errors import InputError
from bot.latex.targets import find_target, split_target
from tests.latex.sources import lemma, read

PAPERS = [
    read(
        "\\section{Upper bounds}\\label{sec:up}\n"
        + lemma("lem:a", proof=r"\begin{equation}\label{eq:x}x\end{equation}")
        + "\\subsection{More}\\label{more}\n"
        + lemma("thm:b", proof="Clear.", kind="theorem")
        + "\\section{End}\\label{end}"
    )
]


def found(text):
    return [block.id for _, block in find_target(PAPERS, text)]


@pytest.mark.parametrize(
    "text",
    ["lem:a", "LEM:A", "Lemma 1.1", "lem 1.1", "LEM. 1.1", "lemma~1.1", "Lemma1.1", "`lem:a`", r"\ref{lem:a}",
     "proof of Lemma 1.1", "main.tex:6", "./Main.tex:9", "eq:x", "(1)", "equation 1", "1.1"],
)  # fmt: skip
def test_a_result_comes_with_its_proof_however_it_is_named(text):
    assert found(text) == ["lem:a", "proof:lem:a"]


@pytest.mark.parametrize(
    "text", ["Section 1", "sec 1", "§1", "sec:up", "upper bounds", "Section Upper Bounds"]
)
def test_a_section_comes_with_all_its_blocks(text):
    assert found(text) == ["sec:up", "lem:a", "proof:lem:a", "more", "thm:b", "proof:thm:b"]


def test_an_unknown_target_lists_the_nearest():
    with pytest.raises(InputError, match=r"nearest are .*Theorem 1\.2"):
        find_target(PAPERS, "Theorem 1.1")


@pytest.mark.parametrize(
    ("text", "target", "rest"),
    [
        ("Lemma 1.1 is the bound uniform?", "Lemma 1.1", "is the bound uniform?"),
        ("thm:b: why?", "thm:b", "why?"),
        ("Lemma 9.9, really?", "Lemma 9.9", "really?"),
        ("lem:typo why?", "lem:typo", "why?"),
        ("Section 1", "Section 1", ""),
        ("is 1.1 uniform?", "", "is 1.1 uniform?"),
        ("a bound is needed", "", "a bound is needed"),
        ("", "", ""),
    ],
)
def test_a_remark_is_split_into_its_target_and_the_rest(text, target, rest):
    assert split_target(PAPERS, text) == (target, rest)


def test_a_result_with_the_same_number_is_offered_first():
    with pytest.raises(InputError, match=r"nearest are Theorem 1\.2"):
        find_target(PAPERS, "Lemma 1.2")
