"""From the words that follow "verify" to targets and a concern."""

import re
from collections.abc import Iterable, Sequence

from bot.checks.gate import check_sources
from bot.errors import InputError
from bot.finding import Finding
from bot.latex.targets import find_target, split_target
from bot.review.corpus import Corpus, Passage
from bot.review.focus import results_among
from bot.review.page import paragraphs
from bot.review.plan import Plan

_ID = re.compile(r"[\s`\"'“]*F-([0-9a-f]+)(?![\w:-]+\w)[\s`\"'”:,.]*", re.IGNORECASE)


def every_finding(plan: Plan) -> list[Finding]:
    """The models' and the source checks', before people's decisions."""
    job = plan.job
    source = check_sources(plan.corpus.papers, job.tree, job.config, plan.base_papers, job.base)
    return [*plan.findings(), *source.findings]


def understood(
    plan: Plan, text: str, finding_id: str | None, findings: Sequence[Finding]
) -> tuple[list[list[Passage]], str]:
    """The targets, and the concern."""
    corpus = plan.corpus
    if named := _ID.match(text):
        finding_id, text = f"F-{named[1]}", text[named.end() :]
    target, concern = split_target(corpus.papers, text)
    # In a finding's thread, "Lemma 2 covers this case" disputes the finding, and "Lemma 2: ..." leaves it.
    elsewhere = target and not named and (not concern or text.strip().startswith(f"{target}:"))
    if finding_id and not elsewhere:
        finding = finding_named(finding_id, findings)
        return [about(finding, corpus)], paragraphs(f"Is {finding.id} a real fault?", text.strip())
    if target:
        found = [corpus.by_id[paper.root, block.id] for paper, block in find_target(corpus.papers, target)]
    elif plan.version.base is None:
        raise InputError(
            "name what to verify: a label, a name such as Lemma 3.2, a finding's id or file:line"
        )
    elif not (found := [passage for passage in corpus.passages if passage in plan.version.changed]):
        raise InputError("no text changed against the base; name what to verify, such as Lemma 3.2")
    return results_among(_whole(found, corpus), corpus), concern


def names_target(corpus: Corpus, text: str) -> bool:
    return bool(_ID.match(text) or split_target(corpus.papers, text)[0])


def finding_named(name: str, findings: Sequence[Finding]) -> Finding:
    wanted = f"f-{name.strip().lower().removeprefix('f-')}"
    if finding := next((finding for finding in findings if finding.id.lower() == wanted), None):
        return finding
    known = ", ".join([finding.id for finding in findings if finding.state == "open"][:10]) or "none"
    raise InputError(f"{name}: no finding has this id (open findings: {known})")


def about(finding: Finding, corpus: Corpus) -> list[Passage]:
    """The result in which a finding lies."""
    if finding.state == "fixed":
        raise InputError(f"{finding.id} is fixed; to verify its text again, name {finding.subject or 'it'}")
    home = corpus.by_id.get((finding.root, finding.block))
    if home is None:
        raise InputError(f"{finding.id} is at {finding.file}:{finding.line}, outside the paper's body text")
    return _whole([home], corpus)


def _whole(passages: Iterable[Passage], corpus: Corpus) -> list[Passage]:
    """A statement brings its proofs, and a proof its statement."""
    results = {corpus.beside(passage, passage.block.proves) or passage for passage in passages}
    members = (p for p in corpus.passages if (corpus.beside(p, p.block.proves) or p) in results)
    return sorted(members, key=lambda passage: (passage not in results, passage.index))
