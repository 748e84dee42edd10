"""`lemmata review`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options


def review(
    path: options.PathArgument = Path(),
    base: options.Base = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the plan and its cost; send nothing.")
    ] = False,
    count_tokens: Annotated[
        bool, typer.Option("--count-tokens", help="A dry run with the provider's own counts. Sends the text.")
    ] = False,
    yes: options.Yes = False,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the report, findings and requests here.")
    ] = None,
    preset: options.Preset = None,
    strong_model: options.StrongModel = None,
    fast_model: options.FastModel = None,
    effort: options.Effort = None,
    max_tokens: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    jobs: options.Jobs = None,
    format: options.FindingsFormat = "text",
) -> None:
    """Read what is new or affected, audit the whole paper, and report."""
    from bot.cli.local import local_plan, spending
    from bot.cli.results import make_folder, print_plan, print_result, write_results
    from bot.finding import EXIT_CODES
    from bot.review import run

    _, plan = local_plan(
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
    if output:
        make_folder(output)
    if dry_run or count_tokens:
        print_plan(plan, format, output, count_tokens=count_tokens, yes=yes)
        return
    with spending(plan, yes) as (session, observer):
        result = run.review(plan, session, observer)
    if output:
        write_results(output, result, plan.store)
    print_result(result, plan, format)
    raise typer.Exit(EXIT_CODES[result.outcome.verdict])
