"""What the benchmarks share: the real papers, and the installed command."""

import csv
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tests.papers import git

LEMMATA = Path(sys.executable).with_name("lemmata")


def shared():
    return Path(os.environ.get("LEMMATA_TEST_DATA") or sys.exit("set LEMMATA_TEST_DATA first")).resolve()


def roots(folder):
    with (folder / "SOURCES.tsv").open() as table:
        return {row["name"]: row["root"] for row in csv.DictReader(table, delimiter="\t")}


def repository(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    subprocess.run(["chmod", "-R", "u+w", target], check=True)
    git(target, "init", "-q", "-b", "main")
    commit(target)
    return target


def commit(folder):
    git(folder, "add", "-A")
    git(
        folder,
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-qm.",
        "--allow-empty",
    )
    return git(folder, "rev-parse", "HEAD")


@dataclass
class Timed:
    code: int
    out: str
    seconds: float
    megabytes: float


def timed(arguments, env=None, cwd=None):
    start = time.perf_counter()
    command = [LEMMATA, *map(str, arguments)]
    with subprocess.Popen(command, env=os.environ | (env or {}), cwd=cwd, stdout=subprocess.PIPE) as process:
        out = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return Timed(process.returncode, out, time.perf_counter() - start, usage.ru_maxrss / 1024)


def table(heading, rows):
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
