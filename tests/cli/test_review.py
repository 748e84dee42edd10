import json
import os
import pty
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from bot.review.roles import CLAIMS, EXPOSITION, FORMAL, NOTATION, OPINION, REFEREE, SKEPTIC
from tests.benchmarks.rig import LEMMATA, roots
from tests.papers import git
from tests.scripted import role_of
from tests.standins.models import Fault

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"


@pytest.mark.parametrize(
    ("options", "providers"),
    [
        ((), {"anthropic"}),
        (("--preset", "sol-luna"), {"openai"}),
        (("--fast-model", "openai:gpt-6-luna"), {"anthropic", "openai"}),
        (("--strong-model", "local:big", "--fast-model", "local:small"), {"local"}),
    ],
)
def test_a_fault_is_found_with_only_the_chosen_providers(draft, script, options, providers):
    script.plant("Add the two")
    assert draft.review(*options)["verdict"] == "fail"
    assert {path.split("/")[1] for _, path in draft.models.requests} == providers


def test_without_a_key_the_checks_run_and_it_says_that_no_proof_was_read(lemmata, monkeypatch, tmp_path):
    monkeypatch.setenv("LEMMATA_RECORDS", str(tmp_path))
    ran = lemmata("review", EXAMPLE)
    assert ran.code == 3
    assert all(
        words in ran.out for words in ("undefined-reference", "No proof was read", "ANTHROPIC_API_KEY")
    )


@pytest.mark.parametrize("role", [FORMAL, SKEPTIC, EXPOSITION, NOTATION, CLAIMS, OPINION, REFEREE])
def test_a_failed_call_is_incomplete_and_the_next_run_pays_only_for_what_is_missing(draft, script, role):
    script.plant("Add the two", severity="minor")
    script.overrides[role] = Fault("refusal")
    result = draft.review()
    assert result["verdict"] == "incomplete" and "Anthropic" in result["not_reviewed"][0]
    paid = {role_of(call) for call in draft.calls} - {role}
    script.overrides.clear()
    assert draft.review()["verdict"] == "pass"
    assert not paid & {role_of(call) for call in draft.calls}


def test_the_cost_cap_stops_the_run_and_later_runs_finish_it(draft):
    draft.models.thinking_tokens = 3_000
    verdicts = [draft.review("--max-cost", "0.1")["verdict"] for _ in range(7)]
    assert (verdicts[0], verdicts[-1]) == ("incomplete", "pass")
    assert len(draft.models.calls) == 6


@pytest.mark.parametrize(
    ("variable", "options"), [("sk-wrong", ()), (None, ("--strong-model", "anthropic:claude-nonesuch"))]
)
def test_a_bad_key_or_model_is_refused_before_anything_is_spent(
    draft, lemmata, monkeypatch, variable, options
):
    if variable:
        monkeypatch.setenv("ANTHROPIC_API_KEY", variable)
    ran = lemmata("review", draft.folder, "--yes", *options)
    assert (ran.code, draft.models.calls) == (2, []) and "Anthropic" in ran.err


def test_without_a_terminal_nothing_is_sent_unless_told_yes(draft, lemmata):
    ran = lemmata("review", draft.folder)
    assert (ran.code, draft.models.calls) == (2, []) and "--yes" in ran.err


@pytest.mark.parametrize(("answer", "code"), [(b"n\n", 3), (b"y\n", 0)])
def test_a_terminal_is_shown_the_plan_and_the_recipient_and_asked(draft, answer, code):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    ran = subprocess.run([LEMMATA, "review", draft.folder], stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    assert (ran.returncode, bool(draft.models.calls)) == (code, code == 0)
    assert "goes to Anthropic" in ran.stderr and "6 calls" in ran.stderr


def test_ctrl_c_keeps_finished_work(draft, script):
    reached, released = threading.Event(), threading.Event()
    script.overrides[REFEREE] = lambda call: (reached.set(), released.wait(30), {})[-1]
    with subprocess.Popen([LEMMATA, "review", draft.folder, "--yes"], stderr=subprocess.PIPE) as process:
        assert reached.wait(30)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130 and b"kept" in process.stderr.read()
    released.set()
    assert draft.review()["verdict"] == "pass"
    assert [role_of(call) for call in draft.calls] == [REFEREE]


def test_a_dry_run_sends_and_stores_nothing_and_predicts_the_calls(draft, lemmata):
    plan = lemmata("review", draft.folder, "--dry-run", "--format", "json").json["plan"]
    assert draft.models.requests == [] and not draft.records.exists()
    usage = draft.review()["usage"]
    assert plan["calls"] == usage["calls"] and 0 < plan["dollars"]["low"] < plan["dollars"]["high"]
    assert plan["input_tokens"] == pytest.approx(usage["input_tokens"], rel=0.05)


def test_a_dry_run_admits_an_unknown_price(draft, lemmata):
    assert (
        "pricing unknown" in lemmata("review", draft.folder, "--dry-run", "--strong-model", "openai:zz").out
    )


def test_the_provider_counts_tokens_on_request(draft, lemmata):
    assert lemmata("review", draft.folder, "--count-tokens", "--yes").code == 0
    assert not draft.models.calls
    assert sum(path.endswith("count_tokens") for _, path in draft.models.requests) == 6


def test_output_holds_the_report_the_findings_and_what_each_reviewer_saw(draft, script, tmp_path):
    script.plant("Add the two")
    draft.review()
    calls = draft.calls
    draft.review("--output", tmp_path / "out")
    assert "Wrong: Add the two" in (tmp_path / "out/report.md").read_text()
    assert len(json.loads((tmp_path / "out/findings.json").read_text())["findings"]) == 1
    seen = {"".join(path.read_text().split()) for path in (tmp_path / "out/requests").iterdir()}
    assert seen == {"".join(call.text.split()) for call in calls}
    assert git(draft.folder, "status", "--porcelain") == ""


def test_a_fragment_outside_a_repository_is_reviewed_and_left_alone(models, lemmata, tmp_path):
    (tmp_path / "note.tex").write_text("Every group is abelian, since multiplication commutes.\n")
    for _ in range(2):
        assert lemmata("review", tmp_path / "note.tex", "--yes").code == 0
    assert len(models.calls) == 6 and [path.name for path in tmp_path.iterdir()] == ["note.tex"]


def test_a_generated_input_stops_a_pass_until_it_is_excluded(draft):
    draft.edit(r"\end{document}", r"\input{tables/made}\end{document}")
    result = draft.review()
    assert result["verdict"] == "incomplete" and "exclude" in result["not_reviewed"][0]
    draft.write("lemmata.toml", 'exclude = ["tables/made.tex"]')
    result = draft.review()
    assert result["verdict"] == "pass" and "tables/made.tex" in result["not_reviewed"][0]


def test_an_empty_paper_does_not_pass(draft):
    draft.write("main.tex", "\\documentclass{article}\\begin{document}\n% to do\n\\end{document}")
    assert draft.review()["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("name", "text", "target", "cause"),
    [
        ("a.txt", "", "absent.tex", "no such file"),
        ("paper.pdf", "%PDF-1.5", "paper.pdf", "PDF"),
        ("a.txt", "", ".", "paper"),
        ("lemmata.toml", "fial_on = 'major'", ".", "did you mean 'fail_on'"),
        ("lemmata.toml", "fail_on = major", ".", "line 1"),
        ("lemmata.toml", "fail_on\u00a0= “major”", ".", "straight quotes"),
        ("lemmata.toml", "strong_model = 'opus'", ".", "provider:model"),
    ],
)
def test_bad_input_gets_one_clear_line(lemmata, tmp_path, name, text, target, cause):
    (tmp_path / name).write_text(text)
    ran = lemmata("review", tmp_path / target, "--dry-run")
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1) and cause in ran.err


def test_every_real_paper_has_a_plan(shared, lemmata):
    for name, root in roots(shared / "papers").items():
        plan = lemmata("review", shared / "papers" / name / root, "--dry-run", "--format", "json").json[
            "plan"
        ]
        assert plan["calls"] >= 6 and len(plan["stale"]) == plan["blocks"], name
