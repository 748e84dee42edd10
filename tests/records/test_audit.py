import json
import shutil
import subprocess
from pathlib import Path

import pytest

from bot.hashing import sha256
from bot.review.roles import FORMAL
from tests.benchmarks.rig import LEMMATA
from tests.papers import git
from tests.scripted import role_of


@pytest.fixture
def recorded(draft, script):
    script.plant("Add the two", severity="minor")
    draft.review()
    draft.edit("Nothing more is needed.", "That is all.")
    draft.commit()
    draft.review()
    return draft


def problems(draft, *options):
    ran = draft.lemmata("audit", draft.folder, "--format", "json", *options)
    found = {(problem["kind"], problem["path"]) for problem in ran.json["problems"]}
    assert ran.code == (ran.json["verdict"] == "fail")
    return found, ran.code


def test_untouched_records_pass(recorded):
    assert problems(recorded, "--commit", "HEAD") == (set(), 0)


@pytest.mark.parametrize("folder", ["reviews", "runs", "reports", "text", "layout"])
@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("edited", lambda file: file.write_bytes(b" " + file.read_bytes())),
        ("truncated", lambda file: file.write_bytes(file.read_bytes()[:5])),
        ("missing", Path.unlink),
    ],
)
def test_a_damaged_file_is_named(recorded, folder, kind, damage):
    file = max((recorded.records / folder).rglob("*.*"))
    damage(file)
    assert problems(recorded) == ({(kind, file.relative_to(recorded.records).as_posix())}, 1)


def test_an_added_file_is_named(recorded):
    (recorded.records / "reviews" / "mine.json").write_text("{}")
    assert problems(recorded) == ({("added", "reviews/mine.json")}, 1)


def test_a_manifest_that_skips_a_link_is_named(recorded):
    last = max((recorded.records / "runs").rglob("*.json"))
    data = json.dumps(json.loads(last.read_text()) | {"previous": None}).encode()
    last.with_name(f"{sha256(data)}.json").write_bytes(data)
    found, code = problems(recorded)
    assert code == 1 and "chain" in {kind for kind, _ in found}


def test_a_commit_with_unread_text_is_not_covered(recorded, lemmata):
    recorded.edit("triangle inequality", "definition")
    recorded.commit()
    ran = lemmata("audit", recorded.folder, "--commit", "HEAD")
    assert ran.code == 1 and "not covered: Proof of Lemma 2.1" in ran.out and "Lemma 2.2" not in ran.out
    assert lemmata("audit", recorded.folder, "--commit", "HEAD~2").code == 0


def test_a_damaged_review_is_never_used_and_its_blocks_are_read_again(draft, script):
    script.plant("Add the two")
    draft.review()
    (file,) = (
        f for f in (draft.records / "reviews").rglob("*.json") if f'"role":"{FORMAL}"' in f.read_text()
    )
    file.write_text(file.read_text().replace('"major"', '"minor"'))
    assert draft.review()["verdict"] == "fail"
    assert [role_of(call) for call in draft.calls] == [FORMAL]


@pytest.mark.parametrize("form", ["markdown", "html", "json", "sarif"])
def test_a_report_comes_from_the_records_alone_and_is_always_the_same(recorded, lemmata, form):
    first = lemmata("report", recorded.folder, "--format", form).out
    recorded.review()
    (recorded.folder / "main.tex").unlink()
    assert "Wrong: Add the two" in first
    assert lemmata("report", recorded.folder, "--format", form).out == first
    assert lemmata("report", recorded.folder, "--format", form, "--commit", "HEAD").out == first


def test_the_report_has_the_hash_that_the_run_gave(recorded, lemmata):
    assert sha256(lemmata("report", recorded.folder).out.encode()) == recorded.review()["report"]


def test_an_earlier_commit_has_its_own_report_and_an_unreviewed_one_has_none(recorded, lemmata):
    ran = lemmata("report", recorded.folder, "--commit", "HEAD~1", "--format", "json")
    assert ran.json["commit"] == git(recorded.folder, "rev-parse", "HEAD~1")
    ran = lemmata("report", recorded.folder, "--commit", recorded.commit())
    assert ran.code == 2 and "no review is recorded" in ran.err


@pytest.mark.parametrize("command", ["report", "audit", "review"])
def test_a_newer_format_is_refused(recorded, lemmata, command):
    data = b'{"format":2,"unheard_of":true}'
    file = recorded.records / "runs/local/main/000003" / f"{sha256(data)}.json"
    file.parent.mkdir()
    file.write_bytes(data)
    ran = lemmata(command, recorded.folder)
    assert ran.code == 2 and "newer" in ran.err


def test_two_runs_at_once_lose_nothing(draft):
    draft.models.delay = 0.3
    runs = [
        subprocess.Popen([LEMMATA, "review", draft.folder, "--yes"], stdout=subprocess.DEVNULL) for _ in "ab"
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert problems(draft, "--commit", "HEAD") == (set(), 0)
    assert draft.review()["verdict"] == "pass" and not draft.calls


def test_records_of_format_1_still_open(lemmata, monkeypatch, tmp_path):
    """The folder holds what a release wrote. Never regenerate it."""
    kept = Path(__file__).with_name("format-1")
    monkeypatch.setenv("LEMMATA_RECORDS", str(shutil.copytree(kept, tmp_path / "records")))
    audit = lemmata("audit", tmp_path, "--format", "json").json
    assert (audit["verdict"], audit["problems"]) == ("pass", []) and audit["runs"] >= 3
    findings = lemmata("report", tmp_path, "--format", "json").json["findings"]
    assert {(finding["reviewer"], finding["state"]) for finding in findings} == {
        ("FormalVerifier", "dismissed"),
        ("DeepVerifier", "open"),
    }
    assert "One of two consecutive" in lemmata("report", tmp_path, "--format", "html").out
