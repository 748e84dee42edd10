from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.errors import InputError
from bot.source.limits import FILE_BYTES
from bot.source.workspace import open_workspace
from tests.papers import git
from tests.source.repository import commit, write


def test_the_top_is_the_repository_or_else_the_folder(tmp_path):
    write(tmp_path, {"p/a.tex": "x"})
    alone = open_workspace(tmp_path / "p/a.tex")
    assert (alone.top, alone.scope, alone.git_dir) == (tmp_path / "p", "a.tex", None)
    with pytest.raises(InputError, match="not in a git repository"):
        alone.base("main")
    commit(tmp_path, {})
    inside = open_workspace(tmp_path / "p")
    assert (inside.top, inside.scope, inside.git_dir) == (tmp_path, "p", tmp_path / ".git")


def test_worktrees_share_one_git_folder(tmp_path):
    sha = commit(tmp_path / "one", {"a.tex": "x"})
    git(tmp_path / "one", "worktree", "add", "../two")
    workspace = open_workspace(tmp_path / "two")
    assert (workspace.git_dir, workspace.commit("HEAD").commit) == (tmp_path / "one/.git", sha)


def test_a_missing_path_and_a_pdf_are_refused(tmp_path):
    write(tmp_path, {"a.PDF": "x"})
    for name, cause in (("b.tex", "no such file"), ("x" * 5_000, "no such file"), ("a.PDF", "not PDF")):
        with pytest.raises(InputError, match=cause):
            open_workspace(tmp_path / name)


def test_tool_folders_are_not_listed_and_a_file_is_read_once(tmp_path):
    commit(tmp_path, dict.fromkeys(["a.tex", "env/pyvenv.cfg", "env/b.tex", "node_modules/c.tex"], "old"))
    tree = open_workspace(tmp_path).tree
    assert tree.files() == ("a.tex",) and tree.read("a.tex") == b"old"
    write(tmp_path, {"a.tex": "new"})
    assert tree.read("a.tex") == b"old"


@pytest.mark.parametrize("committed", [False, True])
def test_links_are_followed_only_inside_the_tree(tmp_path, committed):
    top = tmp_path / "paper"
    write(tmp_path, {"outside.tex": "secret", "paper/é f/a b.tex": "inside"})
    links = {"in": "é f/a b.tex", "folder": "é f", "up": "../outside.tex", "loop": "loop", "above": ".."}
    for name, target in (links | {"absolute": tmp_path / "outside.tex"}).items():
        (top / name).symlink_to(target)
    commit(top, {})
    tree = open_workspace(top).commit("HEAD") if committed else open_workspace(top).tree
    assert {tree.read(path) for path in ("é f/a b.tex", "in", "folder/a b.tex")} == {b"inside"}
    outside = ("up", "absolute", "loop", "above/outside.tex", "../outside.tex", str(tmp_path / "outside.tex"))
    assert {tree.read(path) for path in (*outside, ".git/config", "é f", "", "a\0b", "x" * 5_000)} == {None}


def test_the_base_is_where_the_branch_began(tmp_path):
    start = commit(tmp_path, {"a.tex": "start"})
    commit(tmp_path, {"a.tex": "later"})
    git(tmp_path, "switch", "--create", "edit", start)
    commit(tmp_path, {"a.tex": "mine"})
    workspace = open_workspace(tmp_path)
    assert (workspace.base("main").commit, workspace.base("main").read("a.tex")) == (start, b"start")
    for ref in ("nowhere", "--all"):
        with pytest.raises(InputError, match="no such commit"):
            workspace.base(ref)


def test_a_commit_can_be_read_from_many_threads(tmp_path):
    files = {f"{n}.tex": str(n) * 500 for n in range(60)}
    commit(tmp_path, files)
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(open_workspace(tmp_path).commit("HEAD").read, files))
    assert texts == [text.encode() for text in files.values()]


def test_a_huge_file_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "a.tex").open("wb") as file:
        file.truncate(FILE_BYTES + 1)
    with pytest.raises(InputError, match=r"a\.tex: larger than"):
        open_workspace(tmp_path).tree.read("a.tex")
