import os
import shutil
import signal
import subprocess
import sys
from itertools import pairwise

import pytest

from bot.verify.build import Builder
from tests.papers import PAPER, git
from tests.standins.models import Fault, ToolUse
from tests.verify.conftest import said_to

WRONG, RIGHT = "Add the two bounds", "Add $x\\le 1$ and $y\\le 1$"
CHECKED = {"fault": "absent", "reason": "It now holds."}
# A shell starts a background job with Ctrl-C ignored, and Python would inherit that.
_START = "import signal; signal.signal(2, signal.default_int_handler); from bot.cli.main import main; main()"
LEMMATA = [sys.executable, "-c", _START]
needs_latexmk = pytest.mark.skipif(not shutil.which("latexmk"), reason="latexmk is not installed")


def edit(old=WRONG, new=RIGHT):
    return {"fault": "present", "reason": "The bounds are not named.", "edits": [{"old": old, "new": new}]}


@pytest.fixture
def fix(draft, script, monkeypatch, tmp_path):
    """Runs with only git on the PATH, unless the test is about compiling."""
    script.plant(WRONG)
    script.fixer = [edit(), CHECKED]
    everything, tools = os.environ["PATH"], tmp_path / "bin"
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tools))

    def run(*options, compiling=False):
        monkeypatch.setenv("PATH", everything if compiling else str(tools))
        return draft.lemmata("fix", draft.folder, "--yes", *options)

    return run


def commits(draft):
    return int(git(draft.folder, "rev-list", "--count", "HEAD"))


@pytest.mark.parametrize("preset", ["opus-sonnet", "sol-luna"])
def test_an_edit_is_shown_applied_checked_and_reread_but_yes_commits_nothing(draft, script, fix, preset):
    script.fixer.insert(0, ToolUse("read", {"name": "def:tame", "page": 1}))
    ran = fix("--preset", preset)
    assert ran.code == 0 and draft.text == PAPER.replace(WRONG, RIGHT)
    assert f"-{WRONG}.\n+{RIGHT}." in ran.out and "latexmk is not installed" in ran.out
    check = said_to("fixer", draft.models.calls)[-1]
    assert RIGHT in check.last and "To repair" in check.text
    assert commits(draft) == 1 and "not committed" in ran.out
    assert draft.review("--preset", preset)["verdict"] == "pass" and not draft.calls


def test_a_commit_holds_the_edit_alone_and_leaves_staged_work_staged(draft, fix):
    draft.write("notes.txt", "mine")
    git(draft.folder, "add", "notes.txt")
    ran = fix("--commit", "--format", "json")
    assert ran.json["committed"] == git(draft.folder, "rev-parse", "HEAD")
    assert [(r["ending"], r["state"]) for r in ran.json["repairs"]] == [("edited", "fixed")]
    assert git(draft.folder, "show", "--name-only", "--format=") == "main.tex"
    assert git(draft.folder, "status", "--porcelain") == "A  notes.txt"


@pytest.mark.parametrize("hide", [(), ("add",), ("update-index", "--assume-unchanged")])
def test_uncommitted_work_in_the_same_file_is_neither_lost_nor_committed(draft, fix, hide):
    draft.edit("Nothing more is needed.", "My draft.")
    if hide:
        git(draft.folder, *hide, "main.tex")
    ran = fix("--commit")
    assert "My draft." in draft.text and RIGHT in draft.text
    assert commits(draft) == 1 and "uncommitted changes of your own in main.tex" in ran.out


def test_a_file_saved_meanwhile_is_not_overwritten(draft, script, fix):
    script.fixer = [lambda call: draft.edit("Nothing more is needed.", "My draft.") or edit()]
    ran = fix()
    assert ran.code == 2 and "saved meanwhile" in ran.err
    assert draft.text == PAPER.replace("Nothing more is needed.", "My draft.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_the_file_keeps_its_encoding_line_ends_comments_and_mode(draft, fix, encoding):
    def saved(words):
        return PAPER.replace(f"{WRONG}.", f"{words}. % déjà vu").replace("\n", "\r\n").encode(encoding)

    file = draft.folder / "main.tex"
    file.write_bytes(saved(WRONG))
    file.chmod(0o640)
    assert fix().code == 0
    assert file.read_bytes() == saved(RIGHT) and file.stat().st_mode & 0o777 == 0o640
    assert not any("déjà" in call.text for call in draft.models.calls)


@pytest.mark.parametrize(
    ("replies", "code", "told"),
    [
        ([{"fault": "absent", "reason": "It is routine."}], 1, "finds no fault"),
        ([{"fault": "present", "reason": "It needs a new idea."}], 1, "left for a person"),
        ([edit(), {"fault": "present"}, edit(), {"fault": "unsure"}, edit()], 1, "2 attempts failed"),
        ([edit("not in the paper")], 1, "does not occur exactly once"),
        ([edit(new="Add $x")], 1, "unbalance"),
        ([edit(new=r"Use \ref{nowhere}")], 1, "brings a new fault"),
        ([edit(), Fault("refusal")], 3, "not attempted to the end"),
    ],
)
def test_the_file_is_left_as_it_was_unless_an_edit_passes(draft, script, fix, replies, code, told):
    script.fixer = list(replies)
    ran = fix("--commit")
    assert (ran.code, draft.text, commits(draft)) == (code, PAPER, 1)
    assert f"{len(draft.models.calls)} model calls" in ran.out
    assert told in ran.out and len(said_to("fixer", draft.models.calls)) <= 4


def test_a_finding_that_survives_two_edits_is_left_for_a_person_also_next_time(draft, script, fix):
    script.fixer = [edit("bounds.", "bounds once."), CHECKED, edit("once", "twice"), CHECKED]
    for _ in range(2):
        ran = fix()
        assert ran.code == 1 and "left for a person" in ran.out
        assert len(said_to("fixer", draft.models.calls)) == 4


def test_new_faults_are_chased_for_five_rounds_at_most(draft, script, fix):
    steps = [WRONG, *(f"Use step {word}" for word in ("one", "two", "three", "four", "five", "six"))]
    kinds = ("gap", "computation")
    for number, step in enumerate(steps[1:]):
        script.plant(step, type=kinds[number % 2], title=str(number) * 9)
    script.fixer = [reply for old, new in pairwise(steps) for reply in (edit(old, new), CHECKED)]
    assert fix().code == 1 and "Use step five" in draft.text


def test_a_changed_statement_is_pointed_out_even_when_nobody_is_asked(draft, script, fix):
    script.fixer = [
        edit() | {"edits": [*edit()["edits"], {"old": "at most two", "new": "at most 2\nor 3"}]},
        CHECKED,
    ]
    notice = "This changes the statement of Lemma 2.2."
    assert fix("--commit").out.count(notice) == 2
    assert notice in git(draft.folder, "log", "-1")
    assert draft.text == PAPER.replace(WRONG, RIGHT).replace("at most two", "at most 2\nor 3")


def test_a_later_finding_is_followed_when_an_edit_moves_it(draft, script, fix):
    draft.edit(r"\ref{lem:square}", r"\ref{lem:squared}")
    script.fixer = [edit(new=f"{RIGHT}\nand\nstop"), CHECKED, edit("lem:squared", "lem:square"), CHECKED]
    assert fix().code == 0
    assert draft.text == PAPER.replace(WRONG, f"{RIGHT}\nand\nstop")


def test_only_the_finding_asked_for_is_repaired_and_a_dismissed_one_never(draft, script, fix):
    script.plant("triangle inequality")
    other, wanted = draft.review()["findings"]
    assert fix("--only", wanted["id"]).code == 1 and RIGHT in draft.text
    draft.lemmata("dismiss", other["id"], "It is standard", "--path", draft.folder)
    ran = fix()
    assert ran.code == 0 and "nothing to repair" in ran.out
    assert len(said_to("fixer", draft.models.calls)) == 2


@pytest.mark.parametrize(
    ("answers", "edited", "committed"), [("n", 0, 0), ("yn", 0, 0), ("yyn", 1, 0), ("yyy", 1, 1)]
)
def test_in_a_terminal_it_asks_before_sending_editing_and_committing(draft, fix, answers, edited, committed):
    keyboard, terminal = os.openpty()
    os.write(keyboard, "".join(f"{answer}\n" for answer in answers).encode())
    command = [*LEMMATA, "fix", draft.folder]
    done = subprocess.run(command, stdin=terminal, capture_output=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert (RIGHT in draft.text, commits(draft) - 1) == (edited, committed), done.stderr
    assert bool(draft.models.calls) == (answers != "n")


@needs_latexmk
def test_an_edit_that_breaks_the_build_is_undone_and_the_next_one_kept(draft, script, fix):
    draft.write(".latexmkrc", 'open(my $mark, ">", "ran-rc");')
    draft.edit(r"\usepackage{amsthm}", r"\usepackage{amsmath,amsthm}\immediate\write18{touch ran-shell}")
    draft.commit()
    before = draft.text
    script.fixer = [edit(new=r"\undefinedcommand"), CHECKED, edit(), CHECKED]
    ran = fix(compiling=True)
    assert ran.code == 0 and draft.text == before.replace(WRONG, RIGHT)
    assert "Undefined control sequence" in said_to("fixer", draft.models.calls)[2].last
    assert git(draft.folder, "status", "--porcelain", "--ignored") == "M main.tex"


@needs_latexmk
def test_a_paper_that_did_not_compile_before_says_nothing_about_an_edit(tmp_path):
    (tmp_path / "my paper.tex").write_text(r"\documentclass{no-such-class}\begin{document}")
    builder = Builder(tmp_path)
    assert "no-such-class.cls" in builder.obstacle("my paper.tex")
    assert builder.error("my paper.tex") == ""


@needs_latexmk
def test_a_book_with_included_chapters_and_a_bibliography_compiles_outside_its_folder(tmp_path):
    body = r"\include{parts/one}\bibliographystyle{plain}\bibliography{works}"
    files = {
        "book.tex": rf"\documentclass{{book}}\begin{{document}}{body}\end{{document}}",
        "parts/one.tex": r"See \cite{a}.",
        "works.bib": "@misc{a, title={A}}",
    }
    (tmp_path / "parts").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert Builder(tmp_path).obstacle("book.tex") == ""
    assert {file.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*.*")} == files.keys()


def test_an_interrupt_during_the_check_undoes_the_edit(draft, script, fix):
    script.fixer = [edit(), lambda call: child.send_signal(signal.SIGINT) or Fault("timeout")]
    child = subprocess.Popen([*LEMMATA, "fix", draft.folder, "--yes"], stdout=subprocess.DEVNULL)
    assert (child.wait(timeout=120), draft.text) == (130, PAPER)
