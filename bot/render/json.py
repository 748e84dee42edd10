"""Results for programs."""

import json
from collections.abc import Iterable, Sequence

from bot.finding import Finding, Verdict

_FIELDS = (
    *("id", "reviewer", "title", "severity", "type", "file", "line", "end_line", "quote", "analysis"),
    *("suggested_fix", "confidence", "state", "blocking", "opinion", "in_base", "subject"),
    *("needs_person", "note"),
)


def finding_object(finding: Finding) -> dict[str, object]:
    return {field: getattr(finding, field) for field in _FIELDS}


def verdict_object(
    verdict: Verdict, not_reviewed: Iterable[str], findings: Sequence[Finding]
) -> dict[str, object]:
    return {
        "verdict": verdict,
        "not_reviewed": list(not_reviewed),
        "findings": [finding_object(f) for f in findings if f.state in ("open", "dismissed")],
        "fixed": [finding_object(f) for f in findings if f.state == "fixed"],
    }


def json_text(obj: object) -> str:
    # The output is ASCII and no line starts with `::`, which leaves one way to command a log.
    return json.dumps(obj, indent=2).replace("##[", r"#\u0023[")


def print_json(obj: object) -> None:
    print(json_text(obj))
