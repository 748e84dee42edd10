"""`lemmata action`."""

from typing import Annotated

import typer


def action(
    after_kill: Annotated[
        bool,
        typer.Option("--after-kill", help="Only save the records, and set the status, of a run that died."),
    ] = False,
) -> None:
    """What the GitHub Action runs: review the event's commit, and publish the verdict."""
    from bot.github.boundary import finish_for_killed_run, run_action

    if after_kill:
        finish_for_killed_run()
    else:
        raise typer.Exit(run_action())
