import csv
import shutil
import subprocess

import pytest

from bot.checks.run import run_checks
from bot.latex.reader import read_papers
from bot.source.folder import FolderTree
from tests.benchmarks.reading import score


def listed(folder):
    with (folder / "SOURCES.tsv").open() as table:
        return {row["name"]: row["root"] for row in csv.DictReader(table, delimiter="\t")}


def test_labels_and_numbers_are_as_pdflatex_gives_them(shared):
    for name, root in listed(shared / "papers").items():
        if (shared / "papers" / f"{name}.labels.json").exists():
            result = score(shared / "papers", name, root)
            assert result.found >= 0.99 * result.labels and result.numbered >= 0.98 * result.results, name
            assert result.wrong == 0, name


def test_the_only_certain_faults_in_the_real_papers_are_real(shared):
    certain = set()
    for name in listed(shared / "papers"):
        tree = FolderTree(shared / "papers" / name)
        certain |= {(name, f.title.split("`")[1]) for f in run_checks(read_papers(tree), tree) if f.opinion}
    zariski = {("synthetic-zariski", key) for key in ("def:connected-cover", "XXX", "stacks", "units")}
    assert certain == zariski | {("geotopo", "fig:14.13.0.1")}


def test_documents_that_broke_other_tools_are_read_without_a_finding(shared):
    for folder in filter(lambda path: path.is_dir(), (shared / "tex-cases").iterdir()):
        [paper] = read_papers(tree := FolderTree(folder))
        assert (paper.root, paper.unread, run_checks([paper], tree)) == ("main.tex", (), []), folder.name
        assert paper.labels and not paper.unseen_labels and not any("#" in label for label in paper.labels)
        assert {"Quoted", "Abandoned"}.isdisjoint(block.title for block in paper.blocks)
        assert all(f"proof:{block.id}" in paper.by_id for block in paper.blocks if block.kind == "statement")


def test_sections_without_a_preamble_are_read_without_a_certain_fault(shared):
    for file in (shared / "errata").glob("*/*.tex"):
        papers = read_papers(tree := FolderTree(file.parent), file.name)
        assert papers[0].blocks and not [f for f in run_checks(papers, tree) if f.opinion], file


@pytest.mark.parametrize("name", ["equivalence", "nc-approximation"])
def test_every_version_in_a_history_is_read(shared, tmp_path, name):
    history = shared / "history" / name
    folder = shutil.copytree(history / "base", tmp_path / name, copy_function=shutil.copyfile)
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    for diff in sorted(history.glob("*.diff")):
        subprocess.run(["git", "apply", "--whitespace=nowarn", diff], cwd=folder, check=True)
        paper = read_papers(FolderTree(folder))[0]
        assert paper.root == listed(shared / "history")[name] and any(block.proves for block in paper.blocks)
