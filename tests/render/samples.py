"""The example paper, and a review of it with scripted findings."""

from pathlib import Path

from bot.finding import SOURCE_CHECK, Finding, finding_id, most_serious_first
from bot.latex.reader import read_papers
from bot.llm.protocol import Usage
from bot.records.schema import Outcome
from bot.source.folder import FolderTree

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"


def read(folder, root=""):
    return read_papers(FolderTree(folder), root)[0]


def paper_with(folder, body, preamble=""):
    theorems = r"\newtheorem{lemma}{Lemma}"
    text = (
        f"\\documentclass{{article}}{theorems}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )
    (folder / "main.tex").write_text(text, encoding="utf-8")
    return read(folder, "main.tex")


def finding(title="A gap", **fields):
    usual = {"reviewer": "FormalVerifier", "severity": "major", "type": "gap", "confidence": 0.9}
    place = {"file": "main.tex", "line": 1, "end_line": 1, "quote": ""}
    words = {"analysis": "It does not follow.", "suggested_fix": ""}
    return Finding(id=finding_id(title), title=title, **(usual | place | words | fields))


def finding_at(paper, quote, title="A gap", **fields):
    block = next(block for block in paper.blocks if quote in block.text)
    file, line = block.position(block.text.index(quote))
    place = {"root": paper.root, "block": block.id, "subject": block.name, "file": file, "line": line}
    return finding(title, quote=quote, end_line=line + quote.count("\n"), **place, **fields)


def outcome(paper=None, findings=(), **fields):
    size = len(paper.blocks) if paper else 3
    usual = {
        "verdict": "fail" if any(f.blocking for f in findings) else "pass",
        "findings": tuple(sorted(findings, key=most_serious_first)),
        "marks": {paper.root: "n" * size} if paper else {},
        **{"commit": None, "base": None, "not_reviewed": (), "summary": "", "assessment": ""},
        **{"blocks": size, "read": size, "reused": 0, "unread_in_base": 0, "audited": True},
        **{"changes": (), "verified": {}, "models": {}, "usage": Usage()},
    }
    return Outcome(**(usual | fields))


def example_review():
    paper, sure = read(EXAMPLE), {"opinion": "confirmed", "blocking": True}
    findings = [
        finding_at(
            paper,
            r"For all $a, b \in \R$",
            "The proposition is false for $a = 1$",
            type="edge_case",
            reviewer="AdversarialSkeptic",
            analysis=r"For $f(x) = x + 1$ we have $\Fix(f) = \emptyset$. The proof divides by $1 - a$.",
            suggested_fix=r"Assume $a \ne 1$.",
            **sure,
        ),
        finding_at(
            paper,
            r"$\sqrt{1 + x^2} = 1 + \abs{x}$",
            "The square root does not split",
            severity="moderate",
            type="invalid_step",
            analysis=r"At $x = 1$ the left side is $\sqrt{2}$ and the right side is $2$.",
            suggested_fix=r"Use the mean value theorem with $\abs{g'(x)} \le 1/2$.",
            **sure,
        ),
        finding_at(
            paper,
            "every Lipschitz map",
            "The abstract promises more than Theorem 3.1",
            type="overclaim",
            reviewer="ClaimAuditor",
            analysis="The theorem needs $L < 1$. The Lipschitz map $x + 1$ has no fixed point.",
            suggested_fix="Say “every contraction”.",
            **sure,
        ),
        finding_at(
            paper,
            r"\ref{cor:speed}",
            "No label is named cor:speed",
            severity="moderate",
            type="undefined-reference",
            reviewer=SOURCE_CHECK,
            analysis="The PDF prints ?? here.",
            **sure,
        ),
    ]
    return paper, outcome(paper, findings, summary="The note proves the contraction principle on $\\R$.")
