"""How fast and how well papers are read: python -m tests.benchmarks.reading FOLDER_OF_REAL_PAPERS"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from bot.latex.reader import read_papers
from bot.source.folder import FolderTree
from tests.latex.sources import document, lemma

RUNS = 5
COMMAND = Path(sys.executable).with_name("lemmata")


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
    """Median seconds on the clock and on the processor, and peak megabytes, after one run to warm up."""
    runs = []
    for _ in range(1 + RUNS):
        start = time.perf_counter()
        process = subprocess.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode in (0, 1, 3)
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return [statistics.median(column) for column in zip(*runs[1:], strict=True)]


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
    print("| Command | Clock (s) | Processor (s) | Memory (MB) |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        # Modules are compiled once, as in an ordinary installation.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = folder
        for title, *arguments in (
            ("`--help`", "--help"),
            ("`check`, strong-normalization (104 KB)", "check", papers / "strong-normalization"),
            ("`check`, the HoTT book's folder (1.7 MB)", "check", papers / "hott-book"),
            *(
                (f"`check`, generated, {size // 1000:,} KB", "check", generated(folder, size))
                for size in (10**5, 10**6, 10**7)
            ),
        ):
            print("| {} | {:.2f} | {:.2f} | {:.0f} |".format(title, *measure(*arguments)), flush=True)
    print("\n| Paper | Labels found | Results numbered as in the PDF | Wrong numbers |\n|---|---|---|---|")
    with (papers / "SOURCES.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if (papers / f"{row['name']}.labels.json").exists():
                one = score(papers, row["name"], row["root"])
                shares = f"{one.found} of {one.labels} | {one.numbered} of {one.results}"
                print(f"| {row['name']} | {shares} | {one.wrong} |")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else os.environ["LEMMATA_TEST_DATA"]) / "papers")
