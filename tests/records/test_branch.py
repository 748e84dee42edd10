import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from git import Repo

from bot.records.branch import BRANCH, RecordsError, fetch_records, push_records
from bot.records.location import open_store
from bot.review.decisions import decide
from bot.source.workspace import open_workspace
from tests.papers import git


@pytest.fixture
def remote(draft, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", draft.folder, "remote.git")
    git(draft.folder, "remote", "add", "origin", tmp_path / "remote.git")
    return tmp_path / "remote.git"


def clone(remote, name):
    git(remote.parent, "clone", "-q", remote, name)
    return remote.parent / name


def push(folder):
    push_records(Repo(folder), open_store(open_workspace(folder)))


def test_another_clone_reuses_what_was_pushed_and_the_checkout_is_untouched(draft, remote, lemmata):
    draft.review()
    push(draft.folder)
    tip = git(remote, "rev-parse", BRANCH)
    push(draft.folder)
    assert git(remote, "rev-parse", BRANCH) == tip
    assert git(draft.folder, "status", "--porcelain", "--branch") == "## main"
    assert git(remote, "rev-list", "--count", BRANCH) == "1"
    calls, laptop = len(draft.models.calls), clone(remote, "laptop")
    assert lemmata("audit", laptop, "--commit", "HEAD").code == 0
    assert lemmata("review", laptop).code == 0 and len(draft.models.calls) == calls


def test_eight_pushes_at_once_lose_nothing(remote, lemmata):
    folders = [clone(remote, f"runner{number}") for number in range(8)]
    for number, folder in enumerate(folders):
        decide(open_store(open_workspace(folder)), "dismiss", f"F-{number}", person="someone", reason="No")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(push, folders))
    page = git(remote, "show", f"{BRANCH}:README.md")
    assert all(f"F-{number}" in page for number in range(8))
    assert lemmata("audit", clone(remote, "auditor"), "--format", "json").json["problems"] == []


@pytest.mark.parametrize("kind", ["edited", "added", "missing"])
def test_a_commit_that_tampers_with_the_branch_is_named(draft, remote, lemmata, kind):
    draft.review()
    push(draft.folder)
    other = clone(remote, "other")
    git(other, "checkout", "-q", BRANCH)
    review = next((other / "reviews").rglob("*.json"))
    if kind == "edited":
        (other / "README.md").write_text("All is well.")
    elif kind == "added":
        shutil.copy(review, other / "reviews")
    else:
        next((other / "runs").rglob("*.json")).unlink()
    git(other, "add", "-A")
    git(other, "commit", "-qm", "Tidy up")
    git(other, "push", "-q")
    ran = lemmata("audit", clone(remote, "auditor"), "--format", "json")
    assert (ran.code, [problem["kind"] for problem in ran.json["problems"]]) == (1, [kind])


def test_a_missing_branch_is_no_error_but_a_missing_remote_is(draft, remote):
    fetch_records(Repo(draft.folder))
    draft.review()
    shutil.rmtree(remote)
    with pytest.raises(RecordsError, match=BRANCH):
        push(draft.folder)
