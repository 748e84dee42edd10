"""The commands in a comment, as people type them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_COMMAND = re.compile(r" {0,3}/lemmata(?![^\s:,])[:,]?\s*(\S*)(.*)", re.IGNORECASE)
_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?!.*`)|~{3,})")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code|blockquote)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_FINDING = re.compile(r"[`*]*f-([0-9a-f]+)\b[`*]*[\s:,.]*(?:[-–—]\s+)?", re.IGNORECASE)
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")

HELP = """\
| Comment | Effect |
|---|---|
| `/lemmata verify [TARGET] [concern]` | Check one result in depth. A target is a label, a name such as \
Lemma 3.2, a section, a finding's id or `file:line`; with none, the results that this pull request changes. |
| `/lemmata dismiss [ID] REASON` | Overrule a finding, until its text changes. |
| `/lemmata reopen [ID]` | Take a dismissal back. |
| `/lemmata review [COMMIT]` | Read what this pull request changes and is still unread. |
| `/lemmata review all` | Also read whatever else in the paper is unread. |
| `/lemmata approve [HASH]` | Sign off the present report. |
| `/lemmata help` | Show this table. |

In a finding's thread, leave out the id. Only people with write access are obeyed."""


@dataclass(frozen=True)
class Command:
    verb: str
    text: str  # the rest of its line, and the lines up to the next command

    @property
    def words(self) -> list[str]:
        """Those on the command's own line."""
        return re.findall(r"\w+", self.text.partition("\n")[0].lower())

    @property
    def hash(self) -> str | None:
        """The commit or report that it names."""
        return next((word for word in self.words if _HASH.fullmatch(word)), None)

    def split_ids(self) -> tuple[list[str], str]:
        """The findings that the text opens with, and the rest."""
        names, text = [], self.text.strip()
        while found := _FINDING.match(text):
            names.append(f"F-{found[1].lower()}")
            text = text[found.end() :]
        return names, text


def commands_in(body: str) -> list[Command]:
    found: list[tuple[str, list[str]]] = []
    for line, literal in _lines(body):
        if command := not literal and _COMMAND.fullmatch(line):
            found.append((command[1].lower().rstrip(".,:;!?") or "help", [command[2].strip()]))
        elif found:
            found[-1][1].append(line)
    return [Command(verb, "\n".join(lines).rstrip()) for verb, lines in found]


def _lines(body: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it lies in a code fence."""
    fence = ""
    for line in _HIDDEN.sub("…", body.removeprefix("\ufeff")).splitlines():
        yield line, bool(fence)
        if fence:
            fence = "" if re.fullmatch(rf"\s*{fence}+\s*", line) else fence
        elif opener := _FENCE.match(line):
            fence = opener[1]
