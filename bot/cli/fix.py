"""`lemmata fix`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options


def fix(
    path: options.PathArgument = Path(),
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Repair this finding alone. May be repeated.")
    ] = None,
    base: options.Base = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Send the text and apply each edit without asking.")
    ] = False,
    commit: Annotated[bool, typer.Option("--commit", help="Commit the edits without asking.")] = False,
    preset: options.Preset = None,
    strong_model: options.StrongModel = None,
    fast_model: options.FastModel = None,
    effort: options.Effort = None,
    max_tokens: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    jobs: options.Jobs = None,
    format: options.Format = "text",
) -> None:
    """Review, then propose, check and compile the least edit for each finding."""
    from bot.cli.local import local_plan, plan_for, spending
    from bot.cli.repairs import (
        Prompter,
        Rereading,
        ask_to_repair,
        attempt_object,
        offer_commit,
        print_repairs,
    )
    from bot.cli.results import outcome_object
    from bot.finding import EXIT_CODES
    from bot.render.json import print_json
    from bot.source.workspace import open_workspace
    from bot.verify.build import Builder
    from bot.verify.fixer import Fixer, standing
    from bot.verify.request import every_finding, finding_named
    from bot.verify.worktree import Worktree

    workspace, plan = local_plan(
        path,
        base,
        preset=preset,
        strong_model=strong_model,
        fast_model=fast_model,
        effort=effort,
        max_tokens=max_tokens,
        max_cost=max_cost,
        jobs=jobs,
    )
    wanted = [finding_named(name, every_finding(plan)).id for name in only or ()]
    ask_to_repair(plan, wanted, yes)
    worktree, author = Worktree(workspace), Prompter(yes, aside=format == "json")
    with spending(plan, yes) as (session, terminal):
        fixer = Fixer(
            lambda: plan_for(open_workspace(path), plan.store, plan.job.config, base),
            Rereading(terminal),
            session,
            worktree,
            Builder(workspace.top),
            author,
        )
        result = fixer.run(wanted)
    attempted = standing(fixer.attempted, result)
    if format == "text":
        print_repairs(attempted, result, open_workspace(path).tree)
    made = offer_commit(attempted, worktree, author, commit)
    if format == "json":
        fields = outcome_object(result.outcome, result.run.report_hash)
        print_json(fields | {"repairs": list(map(attempt_object, attempted)), "committed": made})
    failed = any(each.ending == "failed" for each in attempted)
    raise typer.Exit(EXIT_CODES["incomplete" if failed else result.outcome.verdict])
