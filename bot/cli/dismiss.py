"""`lemmata dismiss`."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options
from bot.errors import InputError


def dismiss(
    id: Annotated[str, typer.Argument(help="The finding's id, such as F-1a2b3c4d.", show_default=False)],
    reason: Annotated[
        list[str], typer.Argument(help="Why it is wrong or does not matter.", show_default=False)
    ],
    reopen: Annotated[bool, typer.Option("--reopen", help="Undo a dismissal.")] = False,
    path: options.PathOption = Path(),
) -> None:
    """Overrule a finding until its text changes. No model is called."""
    from bot.cli.local import resumed_plan
    from bot.records.location import open_store
    from bot.render.plain import one_line, printable
    from bot.render.wording import headline
    from bot.review.decisions import decide
    from bot.review.job import Withheld
    from bot.review.outcome import standing_outcome
    from bot.review.run import review
    from bot.source.workspace import open_workspace

    why = one_line(" ".join(reason))
    if not why:
        raise InputError("the reason is empty; say why, since co-authors will read it in the records")
    workspace = open_workspace(path)
    store = open_store(workspace)
    plan = resumed_plan(workspace, store)
    unread = "dismissing calls no model; run lemmata review"
    findings = {
        f.id.lower(): f for f in standing_outcome(plan, unread).findings if f.state in ("open", "dismissed")
    }
    finding = findings.get(f"f-{id.strip().lower().removeprefix('f-')}")
    if finding is None:
        known = ", ".join(finding.id for finding in list(findings.values())[:10]) or "none"
        raise InputError(f"{id}: no open finding has this id (open findings: {known})")
    name = workspace.git_dir and workspace.repo("HEAD").git.config("user.name", with_exceptions=False)
    person = name or getpass.getuser()
    decide(
        store,
        "reopen" if reopen else "dismiss",
        finding.id,
        digest=finding.digest,
        person=person,
        reason=why,
        line=plan.job.line,
    )
    result = review(plan, Withheld(unread))
    store.seal()
    typer.echo(printable(f"{'Reopened' if reopen else 'Dismissed'} {finding.id}: {one_line(finding.title)}"))
    typer.echo(headline(result.outcome))
