import subprocess
import sys

import pytest

from tests.latex.sources import document, lemma
from tests.source.repository import commit, write

RESULTS = (
    lemma("a", "Small.", "Clear.") + lemma("b", "Two.", r"By \ref{a}.") + lemma("c", "Three.", r"By \ref{b}.")
)


def test_a_clean_paper_passes_and_says_that_no_proof_was_read(lemmata, tmp_path):
    write(tmp_path, {"main.tex": document(RESULTS)})
    ran = lemmata("check", tmp_path)
    assert ran.code == 0 and "No proof was read" in ran.out and "nothing found" in ran.out


def test_a_certain_fault_fails_in_every_format(lemmata, tmp_path):
    commit(tmp_path, {"my paper/main.tex": document(r"See \ref{gone}.")})
    text, data, sarif = (
        lemmata("check", tmp_path / "my paper", "--format", form) for form in ("text", "json", "sarif")
    )
    assert text.code == data.code == sarif.code == 1
    assert "my paper/main.tex:4" in text.out and r"See \ref{gone}." in text.out
    [finding] = data.json["findings"]
    assert (data.json["verdict"], finding["file"], finding["blocking"]) == ("fail", "my paper/main.tex", True)
    assert len(sarif.json["runs"][0]["results"]) == 1


def test_a_missing_input_is_incomplete(lemmata, tmp_path):
    write(tmp_path, {"main.tex": document(r"Text. \input{gone}")})
    ran = lemmata("check", tmp_path)
    assert ran.code == 3 and "main.tex:4: the input gone was not found" in ran.out


def test_settings_choose_the_checks(lemmata, tmp_path):
    write(
        tmp_path,
        {"main.tex": document(r"\ref{x}"), "lemmata.toml": 'disable_checks = ["undefined-reference"]'},
    )
    assert lemmata("check", tmp_path).code == 0


@pytest.mark.parametrize(
    ("files", "arguments", "cause"),
    [
        ({}, ["gone"], "no such file"),
        ({"a.pdf": "%PDF-"}, ["a.pdf"], "not PDF"),
        ({"notes.txt": ""}, [], "no paper"),
        ({"main.tex": document("x"), "lemmata.toml": "exlude = []"}, [], "did you mean 'exclude'"),
        ({"main.tex": document("x")}, ["--base", "main"], "not in a git repository"),
    ],
)
def test_bad_input_gets_one_line(lemmata, tmp_path, monkeypatch, files, arguments, cause):
    write(tmp_path, files)
    monkeypatch.chdir(tmp_path)
    ran = lemmata("check", *arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1) and cause in ran.err


def test_with_a_base_it_lists_what_changed_and_what_rests_on_it(lemmata, tmp_path):
    commit(tmp_path, {"main.tex": document(RESULTS + r"Old \ref{fault}.")})
    write(tmp_path, {"main.tex": document(RESULTS.replace("Small", "Large") + r"Old \ref{fault}.")})
    ran = lemmata("check", tmp_path, "--base", "main")
    assert ran.code == 0 and "changed: Lemma 0.1 (a)" in ran.out and "used by Lemma 0.2 (b)" in ran.out
    [change] = lemmata("check", tmp_path, "--base", "main", "--format", "json").json["changes"]
    assert [[user["id"] for user in change[key]] for key in ("used_by", "used_through_those_by")] == [
        ["b"],
        ["c"],
    ]


def test_deleting_the_paper_fails(lemmata, tmp_path):
    commit(tmp_path, {"main.tex": document(RESULTS)})
    (tmp_path / "main.tex").unlink()
    ran = lemmata("check", tmp_path, "--base", "main")
    assert ran.code == 1 and "main.tex is no longer read" in ran.out


def test_checking_imports_no_heavy_library(tmp_path):
    write(tmp_path, {"main.tex": document(RESULTS)})
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from bot.cli.main import main; main()",
        "check",
        tmp_path,
    ]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported and imported.isdisjoint(("git", "rich", "anthropic", "openai"))
