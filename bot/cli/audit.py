"""`lemmata audit`."""

from dataclasses import asdict
from pathlib import Path

import typer

from bot.cli import options


def audit(
    path: options.PathArgument = Path(), commit: options.Commit = None, format: options.Format = "text"
) -> None:
    """Recheck every hash in the records and, given a commit, whether its text has been read."""
    from bot.cli.local import latest_run
    from bot.records.audit import audit_records, changed_artifacts
    from bot.records.location import open_store
    from bot.render.console import print_lines
    from bot.render.json import print_json
    from bot.render.plain import one_line
    from bot.render.wording import count
    from bot.review.coverage import coverage
    from bot.source.workspace import open_workspace

    workspace = open_workspace(path)
    store = open_store(workspace)
    audited = audit_records(store)
    problems, uncovered = list(audited.problems), list[str]()
    if commit:
        tree = workspace.commit(commit)
        uncovered, artifacts = coverage(tree, tree.commit, workspace.scope, store)
        problems += changed_artifacts(artifacts, tree)
    elif run := latest_run(workspace, store):
        problems += changed_artifacts(run.manifest.artifacts, workspace.tree)
    failed = bool(uncovered) or any(problem.kind != "unlisted" for problem in problems)
    if format == "json":
        fields = asdict(audited) | {"problems": [asdict(problem) for problem in problems]}
        print_json({"verdict": "fail" if failed else "pass", "not_covered": uncovered} | fields)
    else:
        lines = [f"{problem.kind}: {problem.path}: {problem.detail}" for problem in problems]
        lines += [f"not covered: {gap}" for gap in uncovered]
        if commit and not uncovered:
            lines.append(f"All the text of {commit} is covered by current reviews.")
        result = "the audit failed" if failed else "all intact" if audited.files else "nothing to audit"
        lines.append(f"{count(audited.files, 'file')} and {count(audited.runs, 'run')}: {result}.")
        print_lines(map(one_line, lines))
    raise typer.Exit(int(failed))
