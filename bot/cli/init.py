"""`lemmata init`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import options
from bot.errors import InputError
from bot.github.workflow import PUBLISHED_AT, WORKFLOW_PATH, workflow
from bot.render.plain import one_line, printable

if TYPE_CHECKING:
    from bot.config import Config, Focus
    from bot.latex.paper import Paper
    from bot.review.plan import Plan
    from bot.source.workspace import Workspace

_MOST_LISTED = 40


def init(
    path: options.PathArgument = Path(),
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and take the defaults.")] = False,
    action: Annotated[
        str,
        typer.Option("--action", metavar="OWNER/REPO@REF", help="Where the Action is.", show_default=False),
    ] = PUBLISHED_AT,
    preset: options.Preset = None,
) -> None:
    """Set a paper's repository up for reviews on GitHub. Nothing is overwritten, and nothing is sent."""
    from bot.cli.local import plan_for
    from bot.config import FILE_NAME, load_config
    from bot.latex.reader import read_papers
    from bot.records.location import open_store
    from bot.source.workspace import open_workspace

    workspace = open_workspace(path)
    existing = next((name for name in workspace.tree.files() if name.lower() == FILE_NAME), None)
    config = load_config(workspace.tree).overridden(preset=None if existing else preset)
    branch, secrets = _default_branch(workspace), _secrets(config)
    steps = workflow(action.strip(), branch, secrets)
    papers = read_papers(workspace.tree, workspace.scope, config.roots, config.exclude)
    for paper in papers:
        _say(f"Found {paper.root}{paper.title and f': {one_line(paper.title)}'}")
    if not existing:
        roots = [paper.root for paper in papers]
        focus = [] if yes else list(_interview(papers))
        config = config.overridden(roots=roots if workspace.scope else None, focus=focus)
    plan = plan_for(workspace, open_store(workspace), config, None)
    _create(workspace.top, existing or FILE_NAME, "\n".join(_settings(config, papers)) + "\n")
    written = _create(workspace.top, _own_workflow(workspace) or WORKFLOW_PATH, steps)
    _say(f"\n{_estimate(plan)}\n\nWhat remains:")
    remaining = _remaining(workspace, branch, secrets, placeholder=written and "REPLACE_ME" in action)
    for number, step in enumerate(remaining, 1):
        _say(f"{number}. {step}")


def _say(text: str) -> None:
    typer.echo(printable(text))


def _ask(question: str) -> str:
    try:
        return one_line(typer.prompt(question, default="", show_default=False))
    except typer.Abort:
        raise InputError("a question got no answer, so nothing was written; --yes asks none") from None


def _interview(papers: Sequence[Paper]) -> Iterator[Focus]:
    from bot.config import Focus

    headings = [b for paper in papers for b in paper.blocks if b.kind == "heading" and not b.section]
    for heading in headings[:_MOST_LISTED]:
        _say(f"  {heading.name}  {one_line(heading.title) if heading.title != heading.name else ''}".rstrip())
    _say("\nKey sections are verified in depth, result by result, which costs several times as much.")
    while True:
        answer = _ask("Which sections carry the key arguments? (such as 2, 4; Enter for none)")
        names = [name.strip() for name in answer.replace(";", ",").split(",") if name.strip()]
        numbers = answer.replace(",", " ").split()
        names = numbers if all(word.replace(".", "").isdigit() for word in numbers) else names
        targets = [_target(papers, f"Section {name}", name) for name in names]
        if all(targets):
            break
    yield from (Focus(target=target, depth="deep") for target in dict.fromkeys(targets))
    while name := _ask("Which step are you least sure of? (a label, or such as Lemma 3.2; Enter to finish)"):
        if (target := _target(papers, name)) and (concern := _ask("What is your doubt about it?")):
            yield Focus(target=target, concerns=(concern,))


def _target(papers: Sequence[Paper], *names: str) -> str:
    """By its label where that means the same, since numbers shift as a paper grows. Empty if unknown."""
    from bot.latex.targets import find_target

    for name in names:
        try:
            found = find_target(papers, name)
        except InputError as error:
            complaint = str(error)
        else:
            label = found[0][1].label
            return label if label and find_target(papers, label) == found else name
    _say(complaint)
    return ""


def _settings(config: Config, papers: Sequence[Paper]) -> Iterator[str]:
    def literal(value: object) -> str:
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "")

    yield "# A pull request is reviewed under this file as its base branch has it."
    roots = f"roots = {literal([paper.root for paper in papers])}"
    yield roots if config.roots else f"# {roots}  # found without being told; set it to read only these"
    yield f"preset = {literal(config.preset)}"
    yield f'fail_on = {literal(config.fail_on)}  # the least severity that blocks a merge, or "never"'
    yield f"max_cost = {config.max_cost:g}  # dollars a run"
    for focus in config.focus:
        yield f"\n[[focus]]\ntarget = {literal(focus.target)}"
        yield f"concerns = {literal(focus.concerns)}" if focus.concerns else f"depth = {literal(focus.depth)}"


def _create(top: Path, name: str, text: str) -> bool:
    file = top / name
    if os.path.lexists(file):
        _say(f"Kept {name}, which is already there.")
        return False
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8", errors="replace", newline="\n") as new:
            new.write(text)
    except OSError as error:
        raise InputError(f"{file}: cannot be written: {error.strerror}") from error
    _say(f"Wrote {name}.")
    return True


def _own_workflow(workspace: Workspace) -> str | None:
    """A second one would review every push twice."""
    tree = workspace.tree
    names = (name for name in tree.files() if name.startswith(".github/workflows/"))
    return next((name for name in names if b"/lemmata@" in (tree.read(name) or b"").lower()), None)


def _default_branch(workspace: Workspace) -> str:
    if not workspace.git_dir:
        return "main"
    git = workspace.repo("HEAD").git
    remote = git.symbolic_ref("-q", "refs/remotes/origin/HEAD", with_exceptions=False)
    usual = git.branch("--list", "--format=%(refname:short)", "main", "master").split()
    names = (remote.removeprefix("refs/remotes/origin/"), *usual, git.branch("--show-current"))
    return next(filter(None, names), "main")


def _secrets(config: Config) -> list[str]:
    from bot.llm.providers import LOCAL, provider_of

    models = filter(None, (config.model("strong"), config.model("fast"), config.challenger_model))
    return sorted({each.key_variables[0] for each in map(provider_of, models) if each is not LOCAL})


def _estimate(plan: Plan) -> str:
    from bot.llm.cost import estimate
    from bot.render.plan import plan_lines

    preview = plan.preview()
    lines = plan_lines(preview, estimate(preview.requests), plan.job.config)
    return "\n  ".join(["The first review:", *lines]).replace("--max-cost", "max_cost")


def _remaining(workspace: Workspace, branch: str, secrets: Sequence[str], placeholder: bool) -> Iterator[str]:
    if not workspace.git_dir:
        yield "Make this folder a git repository, and put it on GitHub."
    if placeholder:
        yield f"In {WORKFLOW_PATH}, put the Action's OWNER/REPO@COMMIT on the line that says REPLACE_ME."
    for name in secrets:
        yield f"Add the secret {name} (Settings > Secrets and variables > Actions, or: gh secret set {name})."
    yield f"Commit both files and push them to {branch}. That starts the first review."
    yield f'Require the status "lemmata" for {branch} (Settings > Rules > Rulesets).'
