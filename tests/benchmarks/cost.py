"""Tokens and time against the baseline, over five real histories: python -m tests.benchmarks.cost"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from bot.config import Config
from bot.latex.reader import read_papers
from bot.review.page import tidy
from bot.review.roles import FORMAL, SKEPTIC
from bot.source.folder import FolderTree
from tests.benchmarks.rig import commit, repository, roots, shared, table, timed
from tests.papers import git
from tests.scripted import Script, blocks_of, listed, role_of
from tests.standins.models import ModelServer, depth

SECONDS_A_CALL = 2


def weighted(calls):
    strong = Config().model("strong").partition(":")[2]
    return sum(call.chars * (2 if call.model == strong else 1) for call in calls) / 3.5


def baseline(history, root):
    command = [sys.executable, shared() / "tools" / "baseline.py", history, root]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def fault_finder(every):
    """Finds a fault in one proof of `every`, chosen by its text, and calls it fixed at the next edit."""

    def answer(call):
        proofs = [block for block in blocks_of(call, "review") if block.name.startswith("Proof")]
        faulty = [block for block in proofs if every and zlib.crc32(block.text.encode()) % every == 0]
        finding = {
            "title": "A step does not follow",
            "analysis": "It does not follow. " * 25,
            "severity": "major",
        }
        return {
            "findings": [finding | {"block": block.handle, "quote": block.text[20:80]} for block in faulty],
            "earlier": [{"id": name, "status": "fixed"} for name, _, _ in listed(call, "Earlier findings")],
        }

    return Script(overrides={FORMAL: answer})


def review(server, root):
    server.calls.clear()
    run = timed(["review", root, "--yes", "--format", "json", "--max-cost", 1000], server.env)
    result = json.loads(run.out)
    assert result["read"] + result["reused"] == result["blocks"], result["not_reviewed"]
    return run, list(server.calls)


def assert_all_read(folder, root, calls):
    blocks = [block for paper in read_papers(FolderTree(folder), root) for block in paper.blocks]
    for role in (FORMAL, SKEPTIC):
        read = {shown.text for call in calls if role_of(call) == role for shown in blocks_of(call, "review")}
        # Blocks that differ only in a label's name are one text, and are read once.
        sent = {block.basis for block in blocks if " ".join(tidy(block.text).split()) in read}
        assert sent == {block.basis for block in blocks}


def records(folder):
    return set((folder / ".git/lemmata/records").rglob("*.*"))


def sizes(files):
    """As files, and deflated one by one, which is the most that git stores."""
    contents = [file.read_bytes() for file in files]
    return sum(map(len, contents)), sum(len(zlib.compress(data)) for data in contents)


def replay(history, root, every):
    theirs = baseline(history, root)
    with tempfile.TemporaryDirectory() as scratch, ModelServer(fault_finder(every)) as server:
        folder = repository(history / "base", Path(scratch) / "paper")
        _, first = review(server, folder / root)
        assert_all_read(folder, root, first)
        pushes, growth = [], []
        for diff in sorted(history.glob("*.diff")):
            git(folder, "apply", "--whitespace=nowarn", diff)
            commit(folder)
            before = records(folder)
            pushes += review(server, folder / root)[1]
            growth.append(sizes(records(folder) - before))
        wasted = len(server.cache.unread)
    by_role = Counter()
    for call in pushes:
        by_role[role_of(call)] += weighted([call])
    return (
        by_role,
        Counter(
            their_first=theirs["cold"]["weighted_tokens"],
            first=weighted(first),
            their_pushes=sum(push["weighted_tokens"] for push in theirs["pushes"]),
            pushes=weighted(pushes),
            cached=sum(call.cached_tokens for call in first + pushes),
            input=sum(call.input_tokens for call in first + pushes),
            wasted=wasted,
        ),
        growth,
    )


def tokens(names, every):
    rows, total, roles, all_growth = [], Counter(), Counter(), []

    def row(name, counts, growth):
        cells = [name]
        for stage in ("pushes", "first"):
            theirs, ours = counts[f"their_{stage}"], counts[stage]
            cells += [f"{theirs / 1000:,.0f}k", f"{ours / 1000:,.0f}k", f"{theirs / ours:.2f}"]
        plain, deflated = (statistics.median(column) / 1000 for column in zip(*growth, strict=True))
        return [*cells, f"{counts['cached'] / counts['input']:.0%}", f"{plain:.0f} KB ({deflated:.0f})"]

    for name, root in names.items():
        by_role, counts, growth = replay(shared() / "history" / name, root, every)
        rows.append(row(name, counts, growth))
        total, roles, all_growth = total + counts, roles + by_role, all_growth + growth
    heading = ["Pushes: baseline", "Lemmata", "Ratio", "First review: baseline", "Lemmata", "Ratio"]
    table(["Paper", *heading, "Cached", "Records, median push"], [*rows, row("All", total, all_growth)])
    print(", ".join(f"{role} {count / roles.total():.0%}" for role, count in roles.most_common()))
    print(f"Cache entries written and never read: {total['wasted']}\n")


def first_reviews(every):
    """On the finished papers, which are other texts than the histories' first versions."""
    rows = []
    for name, root in roots(shared() / "papers").items():
        with (
            tempfile.TemporaryDirectory() as scratch,
            ModelServer(fault_finder(every), delay=SECONDS_A_CALL) as server,
        ):
            folder = repository(shared() / "papers" / name, Path(scratch) / "base")
            size = sum(
                len(block.text) for paper in read_papers(FolderTree(folder), root) for block in paper.blocks
            )
            if size > 300_000:
                continue
            serial = baseline(Path(scratch), root)["cold"]["calls"] * SECONDS_A_CALL
            run = timed(["review", folder / root, "--yes"], server.env)
        seconds = [f"{serial} s", f"{run.seconds:.1f} s", f"{serial / run.seconds:.1f}"]
        rows.append([name, f"{size / 1000:.0f} KB", *seconds, len(server.calls), depth(server.calls)])
    table(["Paper", "Live text", "Baseline", "Lemmata", "Ratio", "Calls", "Depth"], rows)


if __name__ == "__main__":
    histories = roots(shared() / "history")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*histories, "tokens", "time"])
    parser.add_argument("--faults", type=int, default=0, metavar="N", help="report a fault in one proof of N")
    options = parser.parse_args()
    if options.only != "time":
        tokens(
            {name: root for name, root in histories.items() if options.only in (None, "tokens", name)},
            options.faults,
        )
    if options.only in (None, "time"):
        first_reviews(options.faults)
