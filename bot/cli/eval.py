"""`lemmata eval`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli import options

# Few enough that a spent budget leaves finished cases, not many half-read ones.
_CASES_AT_ONCE = 8


def eval(
    cases: Annotated[
        Path, typer.Argument(help="A folder with cases.jsonl and one folder a case.", show_default=False)
    ],
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="For the results, and the records that a rerun resumes from.")
    ] = Path("lemmata-eval"),
    yes: options.Yes = False,
    preset: options.Preset = None,
    strong_model: options.StrongModel = None,
    fast_model: options.FastModel = None,
    effort: options.Effort = None,
    max_tokens: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    jobs: options.Jobs = None,
    format: options.Format = "text",
) -> None:
    """Measure how the configured models do on texts with known errors."""
    import json

    from bot.cli.consent import ask_to_send, terms
    from bot.cli.local import spending
    from bot.cli.results import make_folder, write_file
    from bot.config import load_config
    from bot.evaluation.cases import INDEX, load_cases
    from bot.evaluation.scores import finding_rows
    from bot.evaluation.summary import cost_preview, summary_lines, summary_object
    from bot.evaluation.trial import Trial
    from bot.render.json import json_text
    from bot.render.plain import printable
    from bot.render.progress import Progress
    from bot.source.folder import FolderTree
    from bot.verify.together import together

    folder = cases.parent if cases.name == INDEX else cases
    tree = FolderTree(folder)
    known = load_cases(folder, tree)
    config = load_config(tree).overridden(
        preset=preset,
        strong_model=strong_model,
        fast_model=fast_model,
        effort=effort,
        max_tokens=max_tokens,
        max_cost=max_cost,
        jobs=jobs,
    )
    trials = [Trial(case, config, tree, output / "records") for case in known]
    if requests := [request for trial in trials for request in trial.preview().requests]:
        ask_to_send(
            [cost_preview(requests), *terms((config.model("strong"), config.model("fast")), config)], yes
        )
    make_folder(output)
    with spending(trials[0].first, yes) as (session, _), Progress() as bar:
        tried = together(
            lambda trial: trial.run(session),
            trials,
            min(_CASES_AT_ONCE, config.jobs),
            lambda done, total: bar.update("Cases", done, total, session.spent.dollars),
        )
    rows = (json.dumps(row, ensure_ascii=False) + "\n" for each in tried for row in finding_rows(each))
    write_file(output / "findings.jsonl", "".join(rows))
    summary = json_text(summary_object(tried, config, session.spent))
    write_file(output / "summary.json", f"{summary}\n")
    told = [*summary_lines(tried, config, session.spent), f"The results are in {output}."]
    typer.echo(summary if format == "json" else printable("\n".join(told)))
    raise typer.Exit(3 if any(each.missing for each in tried) else 0)
