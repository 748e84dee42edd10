from tests.papers import git


def test_nothing_is_paid_for_when_records_cannot_be_written(draft, lemmata, monkeypatch):
    monkeypatch.setenv("LEMMATA_RECORDS", str(draft.folder / "main.tex" / "records"))
    ran = lemmata("review", draft.folder, "--yes")
    assert (ran.code, draft.models.calls) == (2, []) and "cannot write records" in ran.err


def test_a_long_branch_name_in_another_alphabet_keeps_its_records(draft, lemmata):
    git(draft.folder, "checkout", "-q", "-b", "исправление-доказательства-основной-теоремы-о-суммах")
    assert draft.review()["verdict"] == "pass"
    assert lemmata("audit", draft.folder).code == lemmata("report", draft.folder).code == 0


def test_a_reason_that_is_not_valid_unicode_still_dismisses(draft, script, lemmata):
    script.plant("Add the two")
    (finding,) = draft.review()["findings"]
    lemmata("dismiss", finding["id"], "Voil\udce0", "--path", draft.folder)
    assert draft.review()["verdict"] == "pass"


def test_records_are_as_readable_as_the_authors_other_files(draft):
    draft.review()
    modes = {path.stat().st_mode for path in draft.records.rglob("*.json")}
    assert modes == {(draft.folder / "main.tex").stat().st_mode}


def test_findings_outlive_damage_to_the_last_runs_copy_of_the_paper(draft, script):
    script.plant("Add the two")
    (finding,) = draft.review()["findings"]
    draft.edit("Nothing more", "Nought more")
    draft.review()
    next(path for path in draft.records.glob("text/*/*") if b"Nought" in path.read_bytes()).write_text("")
    script.silent = True
    draft.edit("Add the two", "Sum the two")
    assert [again["id"] for again in draft.review()["findings"]] == [finding["id"]]
