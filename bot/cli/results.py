"""A review's plan and results, on standard output and in `--output`."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import typer

from bot.cli.local import confirm, seen_folder
from bot.errors import InputError
from bot.llm.cost import estimate, recipient
from bot.llm.protocol import CallError
from bot.llm.session import Session
from bot.records.schema import Outcome, Review
from bot.records.store import Store, hash_of
from bot.render.json import finding_object, print_json, verdict_object
from bot.render.plan import models_of, plan_lines, plan_object
from bot.render.sarif import sarif
from bot.render.terminal import print_outcome
from bot.review.job import Preview, Result
from bot.review.outcome import standing_outcome
from bot.review.plan import Plan


def outcome_object(outcome: Outcome, report_hash: str) -> dict[str, object]:
    extra = {
        "summary",
        "assessment",
        "blocks",
        "read",
        "reused",
        "unread_in_base",
        "changes",
        "commit",
        "base",
    }
    fields = verdict_object(outcome.verdict, outcome.not_reviewed, outcome.findings)
    return (
        fields | outcome.model_dump(include=extra) | {"usage": asdict(outcome.usage), "report": report_hash}
    )


def print_result(result: Result, plan: Plan, form: str) -> None:
    if form == "json":
        print_json(outcome_object(result.outcome, result.run.report_hash))
    elif form == "sarif":
        print_json(sarif(result.outcome.findings))
    else:
        print_outcome(result.outcome, plan.job.tree)


def print_plan(plan: Plan, form: str, output: Path | None, *, count_tokens: bool, yes: bool) -> None:
    preview, config = plan.preview(), plan.job.config
    cost = estimate(preview.requests, _counted(plan, preview, yes) if count_tokens else None)
    if output:
        for number, request in enumerate(preview.requests, 1):
            write_file(output / "requests" / f"{request.role}-{number}.txt", request.text)
    if form == "text":
        typer.echo("\n".join(plan_lines(preview, cost, config)))
        return
    outcome = standing_outcome(plan, "this is a dry run")
    fields = verdict_object(outcome.verdict, outcome.not_reviewed, outcome.findings)
    print_json(
        sarif(outcome.findings) if form == "sarif" else fields | {"plan": plan_object(preview, cost, config)}
    )


def _counted(plan: Plan, preview: Preview, yes: bool) -> list[int]:
    config = plan.job.config
    recipients = " and ".join(dict.fromkeys(map(recipient, models_of(preview, config))))
    if not confirm(f"Send the text to {recipients} to be counted?", yes):
        raise typer.Exit(3)
    session = Session(jobs=config.jobs, max_cost=0)
    try:
        session.prepare({request.settings for request in preview.requests})
        with ThreadPoolExecutor(min(8, config.jobs)) as pool:
            return list(pool.map(session.count_tokens, preview.requests))
    except CallError as error:
        raise InputError(f"--count-tokens: {error}") from error


def write_results(folder: Path, result: Result, store: Store) -> None:
    manifest, outcome = result.run.manifest, result.outcome
    write_file(folder / "report.md", (store.read(manifest.report) or b"").decode())
    everything = outcome_object(outcome, result.run.report_hash)
    everything["refuted"] = [finding_object(f) for f in outcome.findings if f.state == "refuted"]
    write_file(folder / "findings.json", json.dumps(everything, indent=2) + "\n")
    names = {f"{hash_of(path)}.txt": path for path in manifest.reviews}
    for name, seen in seen_folder(store).read_many(list(names)).items():
        if review := store.load(Review, names[name]):
            write_file(folder / "requests" / f"{review.role}-{name[:12]}.txt", seen.decode())


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot make this folder ({error.strerror})") from error


def write_file(path: Path, text: str) -> None:
    make_folder(path.parent)
    try:
        path.write_bytes(text.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"{path}: cannot write this file ({error.strerror})") from error
