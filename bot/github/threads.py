"""One thread for each finding on the diff: opened once, and told once of each change of state."""

from collections.abc import Collection, Sequence

from bot.finding import Finding
from bot.github.anchors import Anchor, Diff
from bot.github.discussion import Discussion, Marker
from bot.github.summary import is_judged
from bot.latex.paper import Paper
from bot.llm.secrets import redact
from bot.render.markdown import code, fence, prose
from bot.render.report import finding_body, macros_for
from bot.render.wording import count, current
from bot.review.job import Result
from bot.source.tree import Tree
from bot.verify.repair import suggestion

MOST_COMMENTS = 20
_OPENINGS = {
    "fixed": "Fixed as of {}.",
    "refuted": "Withdrawn as of {}.",
    "dismissed": "Closed as of {}.",
    "open": "Open again as of {}.",
}


def open_threads(discussion: Discussion, result: Result, commit: str, tree: Tree, report_link: str) -> None:
    """In one review. The limit is counted by commit, so a rerun does not post the next twenty."""
    threads = discussion.index("finding")
    room = MOST_COMMENTS - sum(marker.facts.get("commit") == commit for marker, _ in threads.values())
    new = [f for f in current(result.run.manifest.outcome.findings) if f.id not in threads and is_judged(f)]
    if not new or room <= 0:
        return
    diff = Diff(discussion.client.changed_files(discussion.number))
    comments: list[tuple[Anchor, str]] = []
    for finding in new:
        anchor = diff.clamp(Anchor(finding.file, finding.line, finding.end_line))
        if anchor and len(comments) < room:
            anchor, repair = _repair(finding, result.papers, tree, diff) or (anchor, "")
            text = finding_body(finding, macros_for(finding, result.papers)) + repair
            marker = Marker("finding", finding.id, {"commit": commit})
            comments.append((anchor, marker.heading(text, report_link)))
    if comments:
        text = (
            f"{count(len(comments), 'new finding')} on the diff of {code(commit[:7])}. To dispute one, reply "
            "to it with `/lemmata verify` or `/lemmata dismiss` and your reason."
        )
        discussion.add_review(commit, text, comments)


def _repair(finding: Finding, papers: Sequence[Paper], tree: Tree, diff: Diff) -> tuple[Anchor, str] | None:
    """A suggestion replaces exactly the lines that its comment is on."""
    if not (repair := suggestion(finding, tree)):
        return None
    anchor = Anchor(finding.file, repair.line, repair.end_line)
    text = repair.text.replace("\r\n", "\n").removesuffix("\n")
    block = redact(fence(text, "suggestion"))
    # Text that had to be altered to be shown safely must not be written into the paper.
    if diff.clamp(anchor) != anchor or block.split("\n")[1:-1] != text.split("\n"):
        return None
    kinds = (
        p.by_id[finding.block].kind for p in papers if p.root == finding.root and finding.block in p.by_id
    )
    kind = next(kinds, None)
    warning = f"**This changes the {kind} itself.**\n\n" if kind in ("statement", "definition") else ""
    return anchor, f"\n\n{warning}{block}"


def update_threads(
    discussion: Discussion, result: Result, commit: str, report_link: str, answered: Collection[str]
) -> None:
    """The findings in `answered` get no reply here, since the answer to a command tells of them."""
    threads = discussion.index("finding")
    history: dict[str, list[str]] = {name: ["open"] for name in threads}
    for marker, _ in discussion.ours("state", "answer"):
        for name in marker.facts.keys() & history.keys():
            history[name].append(marker.facts[name])
    findings = result.run.manifest.outcome.findings
    changed = [each for each in findings if each.id in threads and history[each.id][-1] != each.state]
    if not changed:
        return
    # The reply comes last: once it is there, the thread is the authors' to open and close.
    resolved = {threads[finding.id][1].id: finding.state != "open" for finding in changed}
    discussion.client.set_resolved(discussion.number, resolved)
    for finding in changed:
        if finding.id not in answered:
            marker = Marker("state", f"{finding.id}/{len(history[finding.id])}", {finding.id: finding.state})
            note = prose(finding.note, macros_for(finding, result.papers))
            text = f"{_OPENINGS[finding.state].format(code(commit[:7]))}\n\n{note}".strip()
            discussion.put(marker, text, report_link, threads[finding.id][1].id)
