"""`lemmata check`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from bot.cli import options
from bot.render.console import print_lines

if TYPE_CHECKING:
    from bot.checks.gate import SourceReport
    from bot.checks.impact import Change
    from bot.config import Config
    from bot.latex.paper import Block, Paper
    from bot.source.workspace import Workspace

_MOST_NAMES = 8


def check(
    path: options.PathArgument = Path(),
    base: options.Base = None,
    format: options.FindingsFormat = "text",
) -> None:
    """Find faults in the source, and show what an edit affects. Needs no model and no key."""
    from bot.checks.gate import check_sources
    from bot.checks.impact import changes
    from bot.config import load_config
    from bot.finding import EXIT_CODES
    from bot.latex.reader import read_versions
    from bot.render.json import print_json, verdict_object
    from bot.render.sarif import sarif
    from bot.render.terminal import print_findings
    from bot.source.workspace import open_workspace

    workspace = open_workspace(path)
    tree, config = workspace.tree, load_config(workspace.tree)
    base_tree = workspace.base(base) if base else None
    papers, base_papers = read_versions(tree, base_tree, workspace.scope, config.roots, config.exclude)
    report = check_sources(papers, tree, config, base_papers, base_tree)
    if report.findings:
        report = _less_dismissed(report, workspace, config)
    edits = [] if base_papers is None else changes(papers, base_papers)
    if format == "json":
        result = verdict_object(report.verdict, report.not_reviewed, report.findings)
        print_json(result | ({"changes": [_change_object(edit) for edit in edits]} if base else {}))
    elif format == "sarif":
        print_json(sarif(report.findings))
    else:
        print_findings(report.findings, tree)
        print_lines([*(_change_lines(edits) if base else ()), *_closing_lines(report, papers)])
    raise typer.Exit(EXIT_CODES[report.verdict])


def _less_dismissed(report: "SourceReport", workspace: "Workspace", config: "Config") -> "SourceReport":
    from bot.checks.gate import blocks
    from bot.records.location import open_store, records_folder
    from bot.records.schema import Decision
    from bot.review.decisions import decided

    # Looking for the records branch takes as long as the checks, so a warning alone does not pay for it.
    if report.verdict != "fail" and not records_folder(workspace).exists():
        return report
    findings, _ = decided(report.findings, open_store(workspace).every(Decision), config)
    return replace(
        report, findings=tuple(replace(one, blocking=blocks(one, config.fail_on)) for one in findings)
    )


def _change_object(change: "Change") -> dict[str, object]:
    def result(block: "Block") -> dict[str, object]:
        return {"id": block.id, "name": block.name, "file": block.file, "line": block.line}

    return result(change.block) | {
        "change": change.how,
        "used_by": [result(block) for block in change.direct],
        "used_through_those_by": [result(block) for block in change.indirect],
    }


def _change_lines(edits: Sequence["Change"]) -> Iterator[str]:
    def named(block: "Block") -> str:
        return f"{block.name} ({block.label})" if block.label and block.number else block.name

    yield "Statements and definitions since the base" if edits else "No statement or definition changed."
    for edit in edits:
        yield f"  {edit.how}: {named(edit.block)}, {edit.block.file}:{edit.block.line}"
        for heading, users in (("used by", edit.direct), ("and through those by", edit.indirect)):
            more = f", and {len(users) - _MOST_NAMES} more" if len(users) > _MOST_NAMES else ""
            if users:
                yield f"    {heading} {', '.join(map(named, users[:_MOST_NAMES]))}{more}"
    yield ""


def _closing_lines(report: "SourceReport", papers: Sequence["Paper"]) -> Iterator[str]:
    from bot.render.wording import count

    if report.not_reviewed:
        yield from ("Not reviewed", *(f"  - {line}" for line in report.not_reviewed), "")
    blocking = sum(finding.blocking for finding in report.findings)
    others = count(len(report.findings) - blocking, "finding")
    verdicts = {
        "fail": f"Failed: {count(blocking, 'blocking finding')}.",
        "incomplete": "Incomplete: some of the text could not be read.",
        "pass": f"Passed: {others}, none blocking."
        if report.findings
        else "Passed: nothing found in the source.",
    }
    roots = ", ".join(paper.root for paper in papers) or "no paper"
    yield f"Checked the source of {roots}. No proof was read: `lemmata review` does that."
    yield verdicts[report.verdict]
