"""How fast and how well papers are read: python -m tests.benchmarks.reading"""

import json
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

from bot.latex.reader import read_papers
from bot.source.folder import FolderTree
from tests.benchmarks.rig import roots, shared, table, timed
from tests.latex.sources import document, lemma

RUNS = 5


class Score(NamedTuple):
    labels: int
    found: int
    results: int  # labelled statements and definitions that pdfLaTeX numbers
    numbered: int
    wrong: int  # labels of any kind with a number that pdfLaTeX does not print


def score(papers, name, root):
    printed = json.loads((papers / f"{name}.labels.json").read_text())["labels"]
    [paper] = read_papers(FolderTree(papers / name), root)
    found = {key: paper.labels[key] for key in printed if key in paper.labels}
    results = [b for b in paper.blocks if b.kind in ("statement", "definition") and printed.get(b.label)]
    return Score(
        len(printed),
        len(found),
        len(results),
        sum(block.number == printed[block.label] for block in results),
        sum(label.number not in (None, printed[key]) for key, label in found.items()),
    )


def measure(*arguments):
    """Median seconds and peak megabytes, after one run to warm up."""
    runs = [timed(arguments) for _ in range(1 + RUNS)][1:]
    assert all(run.code in (0, 1, 3) for run in runs)
    return (
        f"{statistics.median(run.seconds for run in runs):.2f}",
        f"{max(run.megabytes for run in runs):.0f}",
    )


def generated(folder, size):
    sections, length = [], 0
    while length < size:
        n = len(sections)
        text = rf"Let $G_{{{n}}}$ be a tame group of order $p^{{{n}}}$ that acts on a finite set $X$. "
        sections.append(
            f"\\section{{Part {n}}}\n{text * 3}\n\n"
            + lemma(f"d{n}", r"A group is \emph{tame} if it is small.", kind="definition")
            + lemma(f"l{n}", text, f"{text * 8} See \\ref{{l{n // 2}}}.")
        )
        length += len(sections[-1])
    (path := Path(folder, f"{size}.tex")).write_text(document("".join(sections)))
    return path


def main(papers):
    with tempfile.TemporaryDirectory() as folder:
        runs = (
            ("`--help`", "--help"),
            ("`check`, strong-normalization (104 KB)", "check", papers / "strong-normalization"),
            ("`check`, the HoTT book's folder (1.7 MB)", "check", papers / "hott-book"),
            *(
                (f"`check`, generated, {size // 1000:,} KB", "check", generated(folder, size))
                for size in (10**5, 10**6, 10**7)
            ),
        )
        table(["Command", "Seconds", "Memory (MB)"], [[title, *measure(*words)] for title, *words in runs])
    rows = []
    for name, root in roots(papers).items():
        if (papers / f"{name}.labels.json").exists():
            one = score(papers, name, root)
            rows.append([name, f"{one.found} of {one.labels}", f"{one.numbered} of {one.results}", one.wrong])
    table(["Paper", "Labels found", "Results numbered as in the PDF", "Wrong numbers"], rows)


if __name__ == "__main__":
    main(shared() / "papers")
