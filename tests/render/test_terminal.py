import os
import subprocess
import sys
from contextlib import suppress

import pytest

from bot.render.progress import Progress
from bot.render.terminal import print_findings, print_outcome
from bot.source.folder import FolderTree
from tests.render.samples import EXAMPLE, example_review, finding, outcome


@pytest.fixture
def shown(tmp_path, capsys):
    def show(source, **fields):
        (tmp_path / "main.tex").write_bytes(source)
        print_findings([finding(**fields)], FolderTree(tmp_path))
        return capsys.readouterr().out

    return show


def on_a_terminal(program, **environment):
    leader, follower = pytest.importorskip("pty").openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
    command, out = [sys.executable, "-c", program], b""
    with subprocess.Popen(command, stdout=follower, stderr=follower, env=environment, cwd=EXAMPLE.parents[1]):
        os.close(follower)
        with suppress(OSError):  # Linux ends a terminal's output with an error
            while chunk := os.read(leader, 4096):
                out += chunk
    os.close(leader)
    return out.decode()


def test_the_quote_is_underlined_across_lines_and_comments(shown):
    out = shown(b"Caf\xe9: thus $x$ % why\r\n\tis even, so\r\n", quote="thus $x$ is even", end_line=2)
    assert out.split("\n")[2:6] == [
        "  1 | Café: thus $x$ % why",
        "    |       ^^^^^^^^^^^^^^",
        "  2 |   is even, so",
        "    |   ^^^^^^^",
    ]


def test_a_paragraph_on_one_line_is_cut_to_the_part_around_the_quote(shown):
    source, carets = shown(b"word " * 200 + b"FAULT" + b" word" * 200, quote="FAULT").split("\n")[2:4]
    assert len(source) < 120
    assert source.index("FAULT") == carets.index("^")


def test_a_finding_whose_file_is_gone_is_still_shown(shown):
    assert "gone.tex:1" in shown(b"", file="gone.tex", quote="x")


def test_no_text_reaches_the_terminal_or_the_runner_as_a_command(tmp_path, capsys):
    sly = "\x1b[2J ##[error]x\n::error::y " + "word " * 18 + "::error::z " * 30
    (tmp_path / "main.tex").write_text(sly)
    found = [finding(sly, analysis=sly, subject=sly, quote=sly), finding(sly, state="dismissed")]
    print_outcome(outcome(findings=found, summary=sly, not_reviewed=(sly,)), FolderTree(tmp_path))
    out = capsys.readouterr().out
    assert "\x1b" not in out
    assert "##[" not in out
    assert not any(line.strip().startswith("::") for line in out.split("\n"))


def test_a_review_ends_with_what_was_read_the_cost_and_the_verdict(capsys):
    print_outcome(example_review()[1], FolderTree(EXAMPLE))
    coverage, cost, verdict = capsys.readouterr().out.splitlines()[-3:]
    assert coverage.endswith("all read in this run.")
    assert (cost, verdict) == ("No model calls, so no cost.", "4 blocking findings.")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(no_color, coloured):
    program = "from tests.render.samples import *; from bot.render.terminal import *;"
    out = on_a_terminal(f"{program} print_findings([finding()], FolderTree(EXAMPLE))", NO_COLOR=no_color)
    assert ("A gap" in out, "\x1b[" in out) == (True, coloured)


def test_progress_shows_work_and_money_on_a_terminal():
    out = on_a_terminal(
        "from bot.render.progress import Progress\nwith Progress() as p: p.update('Reading [b]', 3, 8, 0.25)"
    )
    assert "Reading [b]" in out
    assert "3/8  0.25 USD" in out


def test_progress_is_silent_when_piped(capsys):
    with Progress() as progress:
        progress.update("Reading", 1, 2, 0.1)
    assert capsys.readouterr() == ("", "")


def test_what_a_source_check_prints_with_loads_no_heavy_library():
    modules = ", ".join(f"bot.render.{name}" for name in ("terminal", "json", "sarif", "progress"))
    program = (
        f"import sys, {modules}; print({{'pydantic', 'rich', 'jinja2', 'rapidfuzz'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
