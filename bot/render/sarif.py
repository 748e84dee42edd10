"""Findings as SARIF 2.1.0, for code scanning and editors."""

from collections.abc import Sequence
from urllib.parse import quote

from bot.finding import Finding
from bot.render.plain import visible
from bot.render.wording import level


def sarif(findings: Sequence[Finding]) -> dict[str, object]:
    shown = [finding for finding in findings if finding.state in ("open", "dismissed")]
    rules = [
        {"id": rule, "shortDescription": {"text": rule.replace("_", " ").replace("-", " ").capitalize()}}
        for rule in sorted({finding.type for finding in shown})
    ]
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {"tool": {"driver": {"name": "Lemmata", "rules": rules}}, "results": [*map(_result, shown)]}
        ],
    }


def _result(finding: Finding) -> dict[str, object]:
    place: dict[str, object] = {"artifactLocation": {"uri": quote(finding.file, errors="replace")}}
    if finding.line > 0:
        place["region"] = {"startLine": finding.line, "endLine": max(finding.line, finding.end_line)}
    fix = finding.suggested_fix and f"Suggested fix: {finding.suggested_fix}"
    result: dict[str, object] = {
        "ruleId": finding.type,
        "level": "note" if finding.in_base else level(finding).replace("question", "note"),
        "message": {"text": _literal("\n\n".join(filter(None, (finding.title, finding.analysis, fix))))},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"lemmata/v1": finding.id},
        "properties": {
            "reviewer": finding.reviewer,
            "severity": finding.severity,
            "confidence": finding.confidence,
        },
    }
    if finding.state == "dismissed":
        result["suppressions"] = [{"kind": "external", "justification": visible(finding.note)}]
    return result


def _literal(text: str) -> str:
    """In a SARIF message `[a](b)` is a link and `{0}` a placeholder."""
    return visible(text).replace("](", "] (").replace("{", "{{").replace("}", "}}")
