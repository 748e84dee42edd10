"""`lemmata report`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli import options
from bot.errors import InputError


def report(
    path: options.PathArgument = Path(),
    commit: options.Commit = None,
    format: Annotated[
        Literal["markdown", "html", "json", "sarif"], typer.Option("--format", case_sensitive=False)
    ] = "markdown",
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Instead of standard output.")] = None,
) -> None:
    """Show the last report, from the records alone."""
    from bot.cli.local import latest_run
    from bot.cli.results import outcome_object, write_file
    from bot.records.history import runs_at
    from bot.records.location import open_store
    from bot.render.json import json_text
    from bot.render.sarif import sarif
    from bot.source.workspace import open_workspace

    workspace = open_workspace(path)
    store = open_store(workspace)
    if commit:
        run = next(iter(runs_at(store, workspace.commit(commit).commit)), None)
    else:
        run = latest_run(workspace, store)
    if run is None:
        advice = "run lemmata review, or git fetch to bring in the Action's records"
        raise InputError(f"{commit or path}: no review is recorded; {advice}")
    outcome = run.manifest.outcome
    damaged = InputError(f"{run.path}: the records of this run are damaged; lemmata audit names the files")
    if format == "html":
        from bot.render.html import html_report

        papers = run.papers(store)
        if len(papers) != len(run.manifest.papers):
            raise damaged
        text = html_report(outcome, papers)
    elif format == "markdown":
        if (stored := store.read(run.manifest.report)) is None:
            raise damaged
        text = stored.decode()
    else:
        fields = sarif(outcome.findings) if format == "sarif" else outcome_object(outcome, run.report_hash)
        text = json_text(fields) + "\n"
    if output:
        write_file(output / f"report.{format.replace('markdown', 'md')}" if output.is_dir() else output, text)
    else:
        sys.stdout.buffer.write(text.encode(errors="replace"))
