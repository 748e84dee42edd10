import json
from pathlib import Path

import pytest

from bot.evaluation.cases import Case, load_cases
from bot.evaluation.intervals import mean, share
from bot.review.roles import FORMAL, OPINION
from bot.source.folder import FolderTree
from tests.scripted import listed, reread, role_of
from tests.standins.models import Fault

SHIPPED = Path(__file__).parents[2] / "docs" / "cases"
TEXT = r"""\section{{Sums}}
\begin{{lemma}}
A claim on {0}.
\end{{lemma}}
\begin{{proof}}
{1}
{2}
\end{{proof}}
"""


@pytest.fixture
def evaluate(lemmata, models, tmp_path):
    def run(folder, *options):
        return lemmata("eval", folder, "--yes", "--output", tmp_path / "out", *options)

    return run


@pytest.fixture
def cases(tmp_path, script):
    """An error that is found, one found and then refuted, one whose fix does not help, and one missed."""
    faults = {"found": "One is two.", "refuted": "Two is three.", "persists": "Six is ten.", "missed": "Odd."}
    rows = [{"id": "terse", "lines": None}]
    files = {"terse/before.tex": TEXT.format("terse", "Take traces.", "Done.")}
    for name, fault in faults.items():
        rows.append({"id": name, "lines": [6, 6], "description": f"SECRET {name}"})
        last = "An aside." if name == "missed" else "Done."
        files[f"{name}/before.tex"] = TEXT.format(name, fault, last)
        files[f"{name}/after.tex"] = TEXT.format(
            name, f"Yes: {fault}" if name == "persists" else "Right.", last
        )
    files["cases.jsonl"] = "\ufeff" + "\r\n".join(map(json.dumps, rows)) + "\r\n\r\n"
    for name, text in files.items():
        (tmp_path / "cases" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "cases" / name).write_text(text)
    for quote in ("One is two", "Two is three", "An aside", "Take traces"):
        script.plant(quote)
    script.plant("Six is ten", severity="minor")
    script.overrides[OPINION] = lambda call: {
        "opinions": [
            {"id": name, "verdict": "refuted" if quote in ("Two is three", "Take traces") else "confirmed"}
            for name, _, quote in listed(call, "To judge")
        ]
    }
    return tmp_path / "cases"


def tallies(stage):
    return {name: (m["total"], m["cases"]) for name, m in stage.items() if name not in ("dollars", "tokens")}


def test_each_measure_is_counted_before_and_after_the_second_opinion(cases, evaluate, models, tmp_path):
    ran = evaluate(cases, "--format", "json")
    before, after = ran.json["before_second_opinion"], ran.json["after_second_opinion"]
    alike = {"persisting": (1, 4), "other_findings": (1, 4)}
    assert tallies(before) == alike | {
        **{"found": (3, 4), "found_in_block": (4, 4), "blocked": (2, 4)},
        **{"correct_with_finding": (1, 1), "correct_blocked": (1, 1)},
    }
    assert tallies(after) == alike | {
        **{"found": (2, 4), "found_in_block": (3, 4), "blocked": (1, 4)},
        **{"correct_with_finding": (0, 1), "correct_blocked": (0, 1)},
    }
    assert ran.code == 0 and ran.json["missed"] == ["refuted", "missed"]
    assert (
        0
        < before["dollars"]["total"]
        < after["dollars"]["total"]
        == pytest.approx(ran.json["usage"]["dollars"])
    )
    rows = map(json.loads, (tmp_path / "out" / "findings.jsonl").read_text().splitlines())
    [row] = [row for row in rows if (row["case"], row["file"]) == ("refuted", "before.tex")]
    assert (row["known_error"], row["at_lines"], row["counted"]) == (
        "SECRET refuted",
        True,
        ["before_second_opinion"],
    )
    assert not any(
        word in call.text for call in models.calls for word in ("SECRET", "before.tex", "after.tex")
    )


def test_an_unfinished_case_is_no_miss_and_a_rerun_pays_for_it_alone(cases, evaluate, models, script):
    script.overrides[FORMAL] = lambda call: (
        Fault("refusal") if "One is two" in call.text else script.usual(call)
    )
    ran = evaluate(cases)
    assert ran.code == 3 and "4 of 5 cases finished" in ran.out and "1/3 = 33% [6%, 79%]" in ran.out
    del script.overrides[FORMAL]
    start = len(models.calls)
    finished = evaluate(cases, "--format", "json").json
    assert all("on found" in call.text for call in models.calls[start:])
    start = len(models.calls)
    again = evaluate(cases, "--format", "json").json
    assert len(models.calls) == start and again | {"usage": 0} == finished | {"usage": 0}


def test_another_model_starts_afresh_in_the_same_folder(cases, evaluate, models, script):
    evaluate(cases)
    script.planted.clear()
    start = len(models.calls)
    ran = evaluate(cases, "--preset", "sol-luna", "--format", "json")
    assert ran.json["after_second_opinion"]["found"]["total"] == 0
    assert not any("Earlier findings:" in call.text for call in models.calls[start:])


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ("", "lists no case"),
        ("not json", "cases.jsonl:1"),
        ('{"id": "found", "line": [6, 6]}', "lines: Field required"),
        ('{"id": "found", "lines": [6, 60]}', "which has 8"),
        ('{"id": "terse", "lines": [6, 6]}', "terse/after.tex is missing"),
        ('{"id": "../elsewhere", "lines": null}', "is missing"),
        ('{"id": "terse", "lines": null}\n' * 2, "used twice"),
    ],
)
def test_a_bad_index_is_refused_before_any_call(cases, evaluate, models, index, message):
    (cases / "cases.jsonl").write_text(index)
    ran = evaluate(cases)
    assert ran.code == 2 and message in ran.err and not models.calls


def test_nothing_is_sent_or_written_without_consent(cases, lemmata, models, tmp_path):
    ran = lemmata("eval", cases, "--output", tmp_path / "out")
    assert ran.code == 2 and "USD" in ran.err
    assert not models.calls and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("after", "lines"),
    [
        ("a B c d", (2, 2)),
        ("x y a B c d", (4, 4)),
        ("a B B c d", (2, 3)),
        ("a b x c d", (2, 3)),
        ("a c d", (2, 2)),
    ],
)
def test_the_fixed_lines_follow_the_edit(after, lines):
    assert Case("", "", b"a\nb\nc\nd", (2, 2), after.replace(" ", "\n").encode()).fixed_lines() == lines


def test_intervals_match_known_values():
    assert share([1] * 8 + [0] * 2).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert share([0] * 10).interval == pytest.approx((0, 0.2775), abs=1e-4)
    assert mean([0, 1] * 50).interval == pytest.approx((0.402, 0.598), abs=0.02)
    assert mean([2, 2]).interval is None


def test_every_shipped_fix_changes_its_labelled_lines_and_no_others():
    for case in load_cases(SHIPPED, FolderTree(SHIPPED)):
        if case.lines:
            pairs = enumerate(zip(case.before.splitlines(), case.after.splitlines(), strict=True), 1)
            changed = {number for number, (old, new) in pairs if old != new}
            assert changed and changed <= set(range(case.lines[0], case.lines[1] + 1)), case.id


def test_the_shipped_cases_run_and_a_silent_model_finds_nothing(evaluate):
    stage = evaluate(SHIPPED, "--format", "json").json["after_second_opinion"]
    assert (tallies(stage)["found"], tallies(stage)["correct_with_finding"]) == ((0, 15), (0, 7))


def test_real_errata_are_read_and_a_quote_of_the_faulty_line_counts(shared, evaluate, models, script):
    folder = shared / "errata"
    for case in load_cases(folder, FolderTree(folder)):
        lines = case.before.decode().splitlines()[case.lines[0] - 1 : case.lines[1]]
        script.plant(" ".join(" ".join(line.partition("%")[0] for line in lines).split()))
    ran = evaluate(folder, "--format", "json", "--max-cost", "100")
    assert ran.code == 0 and ran.json["missed"] == []
    assert reread(models.calls) and {role_of(call) for call in models.calls} >= {FORMAL, OPINION}
