"""Lemmata works as installed, away from its checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.benchmarks.rig import commit
from tests.papers import PAPER, git

PROJECT = Path(__file__).parents[1]


def run(*arguments, **options):
    done = subprocess.run(arguments, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_reviews_a_paper_with_its_own_prompts_and_templates(source, tmp_path, models):
    copy, home, paper = tmp_path / "project", tmp_path / "environment", tmp_path / "paper"
    for name in ("bot", "prompts"):
        shutil.copytree(PROJECT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, copy)
    venv.create(home)
    # The dependencies are borrowed from this environment, so that no registry is needed.
    site = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    uv = (sys.executable, "-m", "uv", "--no-cache", "--no-config")
    offline = ("--python", home, "--no-build-isolation", "--no-index")
    if source == "wheel":
        run(*uv, "build", "--wheel", *offline, copy)
        target = next((copy / "dist").glob("*.whl"))
    else:
        git(copy, "init", "-q")
        commit(copy)
        target = f"git+{copy.as_uri()}"
    run(*uv, "pip", "install", "--no-deps", *offline, target)
    shutil.rmtree(copy)

    paper.mkdir()
    (paper / "main.tex").write_text(PAPER)
    lemmata = home / "bin" / "lemmata"
    assert str(home) in run(home / "bin" / "python", "-c", "import bot; print(bot.__file__)", cwd=paper)
    assert json.loads(run(lemmata, "review", "--yes", "--format", "json", cwd=paper))["verdict"] == "pass"
    assert any("does each step follow" in call.text for call in models.calls)
    assert "triangle inequality" in run(lemmata, "report", "--format", "html", cwd=paper)
    git(paper, "init", "-q")
    run(lemmata, "init", "--yes", cwd=paper)
    assert (paper / "lemmata.toml").exists()
