"""The records branch's README and badge: views of the records, never read as records."""

from collections.abc import Iterator, Mapping
from html import escape

from bot.records.history import Run, newest_runs
from bot.records.schema import Decision, Manifest
from bot.records.store import Store, hash_of, parse
from bot.render.markdown import code, inline
from bot.render.wording import headline

FRONT_PAGE, BADGE = "README.md", "badge.svg"
# GitHub stops rendering a README at 500 KiB. Older rows stay in the page's history.
MOST_ROWS = 1_000
_BADGES = {
    "pass": ("nothing blocking found", "#2da44e"),
    "fail": ("open findings", "#cf222e"),
    "incomplete": ("not fully read", "#9a6700"),
    None: ("not read yet", "#6e7781"),
}


def pages(store: Store, new: Mapping[str, bytes], old_page: bytes) -> dict[str, bytes]:
    old_rows = (row for row in old_page.decode(errors="replace").splitlines() if row[:3] == "| 2")
    rows = sorted({*old_rows, *_rows(new)}, reverse=True)[:MOST_ROWS]
    default = next((run for run in newest_runs(store, "branch") if run.manifest.default_branch), None)
    fresh = [Run(path, manifest) for path, manifest in _manifests(new)]
    latest = default or max(fresh, key=lambda run: run.manifest.time, default=None)
    lines = [
        "# Lemmata records",
        "",
        f"![The default branch's last review]({BADGE})",
        "",
        "Which text was read, by which model, and what people decided. A pass means that nothing",
        "blocking was found in what was read. `lemmata audit` rechecks these files; do not edit them.",
        "",
    ]
    if latest:
        lines += [f"[Latest report]({latest.manifest.report}), for {code(latest.manifest.line)}", ""]
    lines += ["| Time (UTC) | Where | What | Record |", "|---|---|---|---|", *rows, ""]
    badge = _badge(*_BADGES[default.manifest.outcome.verdict if default else None])
    return {FRONT_PAGE: "\n".join(lines).encode(errors="replace"), BADGE: badge.encode()}


def _manifests(files: Mapping[str, bytes]) -> Iterator[tuple[str, Manifest]]:
    for path, data in files.items():
        if path.startswith(Manifest.folder) and (manifest := parse(Manifest, path, data)):
            yield path, manifest


def _rows(files: Mapping[str, bytes]) -> Iterator[str]:
    for path, manifest in _manifests(files):
        outcome = manifest.outcome
        what = f"{code((outcome.commit or 'uncommitted')[:11])} {inline(headline(outcome), {})}"
        report = f"[report {hash_of(manifest.report)[:8]}]({manifest.report})"
        yield _row(manifest.time, manifest.line, what, f"{report}, [manifest]({path.replace('%', '%25')})")
    for path, data in files.items():
        if path.startswith(Decision.folder) and (decision := parse(Decision, path, data)):
            what = f"{decision.person}: {decision.action} {decision.subject[:10]} {decision.reason[:200]}"
            yield _row(decision.time, decision.line, inline(what, {}), f"[decision]({path})")


def _row(time: str, line: str, what: str, links: str) -> str:
    return f"| {time[:23].replace('T', ' ')} | {inline(line, {})} | {what} | {links} |"


def _badge(text: str, colour: str) -> str:
    width = 7 * len(text) + 8
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{64 + width}" height="20" role="img">'
        f'<title>Lemmata: {escape(text)}</title><rect width="64" height="20" fill="#555"/>'
        f'<rect x="64" width="{width}" height="20" fill="{colour}"/>'
        '<g fill="#fff" font-family="Verdana,sans-serif" font-size="11" text-anchor="middle">'
        f'<text x="32" y="14">lemmata</text><text x="{64 + width // 2}" y="14">{escape(text)}</text>'
        "</g></svg>\n"
    )
