"""Every command and the Action, with instant models: python -m tests.benchmarks.speed"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from bot.hashing import fingerprint
from bot.latex.reader import read_papers
from bot.records.branch import BRANCH
from bot.records.schema import Manifest, Receipt, Review
from bot.records.store import encoded, path_for
from bot.source.folder import FolderTree
from tests.benchmarks.rig import commit, repository, roots, shared, table, timed
from tests.github.site import open_site
from tests.github.verifying import verifying
from tests.papers import git
from tests.scripted import Script
from tests.standins.models import ModelServer

PAPERS = ("bz-integral", "equational-theories", "hott-book")
REPEATS, EARLIER_RUNS = 3, 5_000
FLAW = "Every set is finite."


def prepared(name, root, scratch):
    """A copy of the paper, the file and line to edit, and its size."""
    folder = repository(shared() / "papers" / name, scratch / "paper")
    (paper,) = read_papers(FolderTree(folder), root)
    generated = [unread.path for unread in paper.unread]
    (folder / "lemmata.toml").write_text(f"roots = [{root!r}]\nexclude = {generated!r}\nmax_cost = 1000\n")
    commit(folder)
    blocks = [block for block in paper.blocks if block.end_line > block.line + 1]
    blocks = [block for block in blocks if block.kind == "proof"] or blocks
    block = blocks[len(blocks) // 2]
    return (
        folder,
        block.file,
        block.line,
        sum((folder / f).stat().st_size for f in paper.files if f.endswith(".tex")),
    )


def insert(folder, file, line, sentence):
    lines = (folder / file).read_bytes().splitlines(keepends=True)
    (folder / file).write_bytes(b"".join([*lines[:line], f"{sentence}\n".encode(), *lines[line:]]))


def commands(folder, file, line, server):
    def run(*arguments):
        done = timed(arguments, server.env, folder)
        assert done.code in (0, 1), (arguments, done.out)
        return done

    yield "`--help`", run("--help")
    yield "`outline`", run("outline")
    yield "`check`", run("check")
    yield "`init`", run("init", "--yes")
    yield "`review --dry-run`", run("review", "--dry-run")
    yield "`review`, the first", run("review", "--yes")
    yield "`review`, unchanged", run("review", "--yes")
    insert(folder, file, line, FLAW)
    yield "`check --base`", run("check", "--base", "main")
    yield "`review`, one faulty edit", (review := run("review", "--yes", "--format", "json"))
    (finding,) = (f["id"] for f in json.loads(review.out)["findings"] if f["quote"] == FLAW)
    yield "`report`", run("report")
    yield "`report --format html`", run("report", "--format", "html")
    yield "`dismiss`", run("dismiss", finding, "It is meant.")
    yield "`fix`, nothing to repair", run("fix", "--yes")
    git(folder, "checkout", "-q", ".")
    yield "`verify`", run("verify", f"{file}:{line}", "--yes")
    yield "`audit --commit`", run("audit", "--commit", "HEAD")


def actions(folder, file, line, server, scratch):
    git(folder, "checkout", "-q", ".")
    subprocess.run(["rm", "-rf", folder / ".git"], check=True)
    with open_site(scratch, server, folder) as site:

        def run(event, whole=False):
            job = site.prepare(event)
            if whole:  # as actions/checkout leaves it with fetch-depth: 0
                everything = "+refs/heads/*:refs/remotes/origin/*"
                git(job.folder / "work", "fetch", "-q", "--unshallow", site.bare.as_uri(), everything)
            done = timed(["action"], job.env)
            assert done.code == 0 and site.state in ("success", "failure"), done.out
            return done

        def pushed(sentence):
            insert(site.clone, file, line, sentence)
            return site.push()

        yield "Action, first review", run(site.push_event())
        site.open_pull({})
        yield "Action, one faulty push", run(pushed(FLAW), whole=True)
        yield "Action, the same event again", run(site.pull_event(), whole=True)
        yield (
            "Action, `/lemmata dismiss`",
            run(site.comment(f"/lemmata dismiss {site.finding_id} Meant."), True),
        )
        add_earlier_runs(site)
        yield f"Action, a push after {EARLIER_RUNS:,} runs", run(pushed("Recall this."), whole=True)
        yield "The same, from a shallow checkout", run(pushed("Recall that."))


def add_earlier_runs(site):
    """Copies of a real run's manifest, reviews, report and receipt, under other keys and pull requests."""
    manifest = Manifest.model_validate_json(site.record(site.records("runs/pull")[0]))
    reviews = [Review.model_validate_json(site.record(path)) for path in manifest.reviews[:4]]
    report = site.record(manifest.report)
    with subprocess.Popen(
        ["git", "-C", site.bare, "fast-import", "--quiet"], stdin=subprocess.PIPE
    ) as importer:
        for number in range(EARLIER_RUNS):
            line, sequence = f"pull/{100 + number // 10}", number % 10 + 1
            records = [(f"runs/{line}/{sequence:06}", manifest, {"line": line, "sequence": sequence})]
            records += [
                ("reviews", r, {"keys": (fingerprint(str(number), str(i)),)}) for i, r in enumerate(reviews)
            ]
            files = [(where, encoded(r.model_copy(update=new)), ".json") for where, r, new in records]
            files.append(("reports", f"{report}\n{number}\n".encode(), ".md"))
            files.append(
                ("receipts", encoded(Receipt(paths=tuple(path_for(*file) for file in files))), ".json")
            )
            parent = "" if number else f"from refs/heads/{BRANCH}^0\n"
            head = (
                f"commit refs/heads/{BRANCH}\ncommitter Test <test@example.invalid> 1 +0000\ndata 0\n{parent}"
            )
            importer.stdin.write(head.encode())
            for file in files:
                importer.stdin.write(
                    f"M 100644 inline {path_for(*file)}\ndata {len(file[1])}\n".encode() + file[1]
                )
    git(site.bare, "repack", "-adq")


def measured(name, root):
    script, runs = Script(), defaultdict(list)
    script.plant(FLAW)
    verifying(script)
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as scratch, ModelServer(script) as server:
            folder, file, line, size = prepared(name, root, Path(scratch))
            for task, run in commands(folder, file, line, server):
                runs[task].append(run)
            for task, run in actions(folder, file, line, server, Path(scratch)):
                runs[task].append(run)
    cells = {
        task: f"{statistics.median(run.seconds for run in done):.1f} s, "
        f"{max(run.megabytes for run in done):.0f} MB"
        for task, done in runs.items()
    }
    return f"{name}, {size / 1000:,.0f} KB", cells


if __name__ == "__main__":
    for who in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{who}_NAME": "Test", f"GIT_{who}_EMAIL": "test@example.invalid"}
    columns = dict(measured(name, roots(shared() / "papers")[name]) for name in sys.argv[1:] or PAPERS)
    tasks = next(iter(columns.values()))
    table(["", *columns], [[task, *(cells[task] for cells in columns.values())] for task in tasks])
