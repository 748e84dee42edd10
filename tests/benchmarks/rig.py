"""What the benchmarks share: the real papers, and the installed command."""

import csv
import os
import shutil
import subprocess
import sys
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


# A child's peak memory starts at its parent's, so the command is started from a bare interpreter.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
code = os.waitstatus_to_exitcode(status)
print(f"\\n{code} {time.perf_counter() - start} {usage.ru_maxrss / 1024}", end="")
"""


def timed(arguments, env=None, cwd=None):
    command = [sys.executable, "-S", "-c", _LAUNCHER, LEMMATA, *map(str, arguments)]
    # As installed, Lemmata's modules are compiled once.
    variables = os.environ | (env or {}) | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(command, env=variables, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True)
    out, _, figures = done.stdout.rpartition("\n")
    code, seconds, megabytes = figures.split()
    return Timed(int(code), out, float(seconds), float(megabytes))


def table(heading, rows):
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
