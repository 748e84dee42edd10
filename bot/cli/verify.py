"""`lemmata verify`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options


def verify(
    target: Annotated[
        str,
        typer.Argument(
            help='A label, a name such as "Lemma 3.2", a section, a finding\'s id, or file:line.',
            show_default=False,
        ),
    ] = "",
    concern: Annotated[
        list[str] | None, typer.Argument(help="What you doubt, in your own words.", show_default=False)
    ] = None,
    path: options.PathOption = Path(),
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="With no target, the results changed since REF.")
    ] = None,
    yes: options.Yes = False,
    preset: options.Preset = None,
    strong_model: options.StrongModel = None,
    challenger_model: Annotated[
        str | None, typer.Option(metavar="PROVIDER:MODEL", help="Examines the verifier's work.")
    ] = None,
    effort: options.Effort = None,
    max_tokens: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    jobs: options.Jobs = None,
    format: options.Format = "text",
) -> None:
    """Check a result or a finding in depth, with the work shown and challenged."""
    from dataclasses import asdict

    from bot.cli.consent import ask_to_send, terms
    from bot.cli.local import local_plan, resumed_plan, spending
    from bot.latex.targets import find_target
    from bot.render.json import print_json
    from bot.render.progress import Progress
    from bot.render.verification import print_verified, verified_object
    from bot.review.job import Withheld
    from bot.review.run import review
    from bot.verify.deep import verify_request
    from bot.verify.dialogue import MOST_TURNS, speakers
    from bot.verify.request import every_finding, names_target, understood

    workspace, plan = local_plan(
        path,
        base,
        preset=preset,
        strong_model=strong_model,
        challenger_model=challenger_model,
        effort=effort,
        max_tokens=max_tokens,
        max_cost=max_cost,
        jobs=jobs,
    )
    config, store, text = plan.job.config, plan.store, " ".join([target, *(concern or ())])
    if target.strip() and not base and not names_target(plan.corpus, text):
        find_target(plan.corpus.papers, target)  # for its refusal, which has the nearest matches
    names = [each[0].block.name for each in understood(plan, text, None, every_finding(plan))[0]]
    recording = resumed_plan(workspace, store, base)
    purpose = [
        f"To verify, in up to {MOST_TURNS} turns each: {', '.join(names)}.",
        "The models may read all of the paper but its comments, and the files declared as artifacts.",
    ]
    ask_to_send(purpose + terms((each.model for each in speakers(config).values()), config), yes)
    with spending(plan, yes) as (session, _):
        with Progress() as bar:

            def progress(done: int, total: int) -> None:
                bar.update("Verifying in depth", done, total, session.spent.dollars)

            verified = verify_request(plan, text, "", session, progress=progress)
        outcome = review(recording, Withheld("verifying reviews nothing else; run lemmata review")).outcome
    verified = [each.gated(outcome.findings) for each in verified]
    # As in a review, work left undone outranks what was found.
    status = next(
        s for s in ("failed", "unresolved", "issues", "verified") if s in {v.status for v in verified}
    )
    if format == "json":
        results = list(map(verified_object, verified))
        print_json({"status": status, "verifications": results, "usage": asdict(session.spent)})
    else:
        print_verified(verified, plan.job.tree, lambda record: str(store.folder.top / record))
    raise typer.Exit({"verified": 0, "issues": 1}.get(status, 3))
