import io
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.papers import git

PROJECT = Path(__file__).parents[2]
WORKFLOW = ".github/workflows/lemmata.yml"


def job_of(folder):
    return yaml.safe_load((folder / WORKFLOW).read_text())["jobs"]["review"]


def test_init_writes_a_working_configuration_and_says_what_remains(draft, lemmata, models):
    ran = lemmata("init", draft.folder, "--yes")
    assert (ran.code, models.requests) == (0, [])
    assert all(words in ran.out for words in ("main.tex", "USD", "ANTHROPIC_API_KEY", 'status "lemmata"'))
    assert draft.review()["verdict"] == "pass"


def test_the_workflow_takes_every_event_and_fits_the_action(draft, lemmata):
    git(draft.folder, "branch", "-m", "trunk")
    lemmata("init", draft.folder, "--yes", "--preset", "sol-luna", "--action", "example/lemmata@v1")
    events = yaml.safe_load((draft.folder / WORKFLOW).read_text())[True]  # YAML's reading of "on"
    assert len(events) == 6 and events["push"] == {"branches": ["trunk"]}
    step = job_of(draft.folder)["steps"][-1]
    assert step == {"uses": "example/lemmata@v1", "with": {"openai_api_key": "${{ secrets.OPENAI_API_KEY }}"}}
    assert step["with"].keys() <= yaml.safe_load((PROJECT / "action.yml").read_text())["inputs"].keys()


@pytest.mark.parametrize("linter", [["actionlint"], ["zizmor", "--offline", PROJECT / "action.yml"]])
def test_the_workflows_pass_the_linters(draft, lemmata, linter):
    program = shutil.which(linter[0]) or shutil.which(linter[0], path=Path(sys.executable).parent)
    if not program:
        pytest.skip(f"{linter[0]} is not installed")
    lemmata("init", draft.folder, "--yes")
    files = [draft.folder / WORKFLOW, *(PROJECT / ".github" / "workflows").iterdir()]
    done = subprocess.run([program, *linter[1:], *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_answers_become_focus_entries_and_an_unknown_one_is_asked_again(draft, lemmata, monkeypatch):
    answers = ["9", "2, main result", "Lemma 7", "lemma 1.2", 'Is "$x \\le 1$" enough for 𝔽?', ""]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(answers) + "\n"))
    ran = lemmata("init", draft.folder)
    assert ran.code == 0 and ran.out.count("no such label") == 2
    assert tomllib.loads((draft.folder / "lemmata.toml").read_text())["focus"] == [
        {"target": "Section 2", "depth": "deep"},
        {"target": "Section main result", "depth": "deep"},
        {"target": "lem:square", "concerns": [answers[4]]},
    ]


def test_init_overwrites_nothing_and_adds_no_second_workflow(draft, lemmata):
    files = {"Lemmata.toml": 'preset = "sol-luna"\n', ".github/workflows/a.yml": "uses: example/lemmata@v1\n"}
    for name, text in files.items():
        draft.write(name, text)
    draft.commit()
    ran = lemmata("init", draft.folder)
    assert (ran.code, git(draft.folder, "status", "--porcelain")) == (0, "")
    assert ran.out.count("Kept") == 2 and "OPENAI_API_KEY" in ran.out


def test_naming_one_paper_of_several_reads_only_that_one(draft, lemmata):
    draft.write("other/notes.tex", draft.text)
    lemmata("init", draft.folder / "other", "--yes")
    assert tomllib.loads((draft.folder / "lemmata.toml").read_text())["roots"] == ["other/notes.tex"]


@pytest.mark.parametrize(
    "options", [["--yes", "--action", "a/b@c\n- run: x"], ["--yes", "--preset", "x"], []]
)
def test_bad_input_or_no_answer_writes_nothing(draft, lemmata, monkeypatch, options):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    ran = lemmata("init", draft.folder, *options)
    assert (ran.code, ran.err.count("\n"), git(draft.folder, "status", "--porcelain")) == (2, 1, "")


def test_a_folder_without_a_paper_gets_one_line_and_no_file(tmp_path, lemmata):
    ran = lemmata("init", tmp_path, "--yes")
    assert (ran.code, ran.err.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
