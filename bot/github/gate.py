"""The commit status that a branch rule can require."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bot.github.client import Client
from bot.github.runner import Runner
from bot.github.transport import RefusedError
from bot.llm.providers import variable
from bot.llm.secrets import redact
from bot.records.schema import Outcome
from bot.render.plain import one_line, visible
from bot.render.wording import headline

CONTEXT = "lemmata"
# A status belongs to a commit, so a branch's must not share the name of its pull request's.
BRANCH_CONTEXT = "lemmata/branch"
_LONGEST = 140


@dataclass(frozen=True)
class Standing:
    state: Literal["pending", "success", "failure", "error"]
    description: str


def standing_of(outcome: Outcome, objection: str = "") -> Standing:
    """`objection` is what, other than a finding, keeps a review from passing."""
    if outcome.verdict == "incomplete":
        return Standing("error", " ".join((headline(outcome), *outcome.not_reviewed[:1])))
    if outcome.verdict == "fail" or objection:
        return Standing("failure", headline(outcome) if outcome.verdict == "fail" else objection)
    return Standing("success", headline(outcome) if outcome.touches_paper else "The paper is unchanged.")


class Gate:
    """Once a commit is claimed, this run owes it a final status."""

    def __init__(self, client: Client, runner: Runner) -> None:
        self._client, self._runner = client, runner
        self._owed: tuple[str, ...] = ()
        # For the step that follows ours, in case this process is killed.
        self._note = Path(folder, "lemmata-pending") if (folder := variable("RUNNER_TEMP")) else None

    def claim(self, commit: str, context: str = CONTEXT) -> None:
        self._owed = commit, context
        if self._note:
            self._note.write_text(" ".join(self._owed))

    def inherit(self) -> bool:
        """Take over the claim of a process that died, if there is one."""
        self._owed = tuple(self._note.read_text().split()) if self._note and self._note.is_file() else ()
        return bool(self._owed)

    def release(self) -> None:
        self._owed = ()
        if self._note:
            self._note.unlink(missing_ok=True)

    def begin(self, commit: str, context: str = CONTEXT) -> bool:
        """False if the token may not set a status."""
        self.claim(commit, context)
        try:
            self._show(Standing("pending", "Reading the paper."))
        except RefusedError as error:
            if error.status not in (403, 404):
                raise
            self.release()
        return bool(self._owed)

    def settle(self, standing: Standing, link: str = "") -> None:
        self._show(standing, link)
        self.release()

    def _show(self, standing: Standing, link: str = "") -> None:
        if self._owed:
            commit, context = self._owed
            link = link or self._runner.log_link
            self._client.set_status(commit, context, standing.state, _fitted(standing.description), link)


def _fitted(description: str) -> str:
    """GitHub refuses a longer one, and any character of four bytes."""
    text = re.sub("[\U00010000-\U0010ffff]", "?", one_line(visible(redact(description))))
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
