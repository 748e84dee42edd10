from tests.latex.sources import document, lemma
from tests.source.repository import write

FILES = {
    "main.tex": document("\\section{Sums\x1b[31m}\\label{s}\n\\input{part}\\input{gone}"),
    "part.tex": lemma("a") + lemma("b", proof=r"By \ref{a}."),
}


def test_the_outline_shows_results_where_they_stand_and_what_they_use(lemmata, tmp_path):
    write(tmp_path, FILES)
    ran = lemmata("outline", tmp_path)
    assert ran.code == 0 and "\x1b" not in ran.out
    assert (
        "    Lemma 1.2 [b]  part.tex:4\n      Proof of Lemma 1.2  part.tex:7\n        uses Lemma 1.1\n"
        in ran.out
    )
    assert "Not reviewed: main.tex:5: the input gone was not found" in ran.out


def test_the_json_outline_keeps_the_contract(lemmata, tmp_path):
    write(tmp_path, FILES)
    [paper] = lemmata("outline", tmp_path, "--format", "json").json["papers"]
    assert (paper["root"], paper["files"], paper["labels"]) == ("main.tex", list(FILES), ["s", "a", "b"])
    expected = {
        "id": "proof:b",
        "kind": "proof",
        "label": None,
        "number": None,
        "file": "part.tex",
        "line": 7,
    }
    assert paper["blocks"][-1].items() >= (expected | {"end_line": 9, "depends_on": ["b", "a"]}).items()
