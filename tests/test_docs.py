"""The commands and configuration that the manual shows work as shown."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from bot.config import Config
from bot.github.workflow import PUBLISHED_AT, workflow
from tests.benchmarks.rig import commit
from tests.github.verifying import verifying
from tests.papers import git

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def shown(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = (line for block in shown(page, "sh") for line in block.splitlines())
    return [shlex.split(line)[1:] for line in lines if line.startswith("lemmata ")]


def pages(having):
    return pytest.mark.parametrize("page", list(filter(having, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def example(tmp_path, models, script, lemmata, monkeypatch):
    """The example paper in a repository, reviewed, with one statement edited on a branch."""
    folder = shutil.copytree(PROJECT / "docs" / "example", tmp_path / "paper")
    shutil.copytree(PROJECT / "docs" / "cases", folder / "docs" / "cases")
    monkeypatch.chdir(folder)
    git(folder, "init", "-q", "-b", "main")
    commit(folder)
    git(folder, "switch", "-qc", "work")
    text = Path("estimates.tex").read_text()
    Path("estimates.tex").write_text(text.replace(r"\end{lemma}", r"That is all.\end{lemma}", 1))
    commit(folder)
    script.plant("exactly one fixed point")
    verifying(script)
    findings = lemmata("review", "--yes", "--format", "json").json["findings"]
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: "")
    return next(finding["id"] for finding in findings if finding["reviewer"] != "SourceCheck")


@pages(commands)
def test_each_command_runs(page, example, lemmata):
    for words in commands(page):
        ran = lemmata(*(re.sub(r"F-[0-9a-f]{8}", example, word) for word in words))
        # The stand-in is not scripted to settle a finding, so those two may end unfinished.
        allowed = (0, 1, 3) if words[0] in ("verify", "fix") else (0, 1)
        assert ran.code in allowed, (words, ran.out, ran.err)


@pages(lambda page: shown(page, "toml"))
def test_each_configuration_is_accepted(page, example, lemmata):
    shutil.copytree(PROJECT / "docs" / "example", "paper")
    for text in shown(page, "toml"):
        Path("lemmata.toml").write_text(text)
        ran = lemmata("review", "--dry-run")
        assert ran.code == 0, (text, ran.err)


def test_the_reviewer_shown_is_accepted(draft):
    (text,) = shown(PROJECT / "docs" / "configuration.md", "markdown")
    draft.write(".lemmata/reviewers/Measure.md", text)
    draft.edit("Add the two", "Almost surely, add the two")
    draft.review()
    assert sum("uncountably many" in call.text for call in draft.calls) == 1


def test_every_configuration_key_is_documented():
    text = (PROJECT / "docs" / "configuration.md").read_text()
    assert [key for key in Config.model_fields if f"`{key}`" not in text] == []


def test_the_readme_shows_the_workflow_that_init_writes():
    (text,) = shown(PROJECT / "README.md", "yaml")
    assert text.strip() == workflow(PUBLISHED_AT, "main", ["ANTHROPIC_API_KEY"]).strip()


def test_the_pre_commit_hooks_fail_on_a_source_fault(example, lemmata):
    (local,) = shown(PROJECT / "docs" / "commands.md", "yaml")
    published = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    for hook in (*published, *yaml.safe_load(local)["repos"][0]["hooks"]):
        assert re.search(hook["files"], "main.tex") and hook["pass_filenames"] is False
        assert lemmata(*hook["entry"].split()[1:]).code == 1


@pages(None)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
