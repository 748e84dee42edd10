"""A pull request's comments. Ours open with a marker, so they are their own record of what was posted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.github.anchors import Anchor
from bot.github.client import Client
from bot.github.payloads import Comment
from bot.github.transport import RefusedError
from bot.llm.secrets import redact
from bot.render.markdown import clip

# GitHub refuses a body of more than 65,536 characters.
BODY_BYTES = 65_000
_MARKER = re.compile(r"<!-- lemmata:(\w+) ([\w/-]+)((?: [\w-]+=\w+)*) -->")


@dataclass(frozen=True)
class Marker:
    kind: str  # "summary", "review", "finding", "state" or "answer"
    subject: str
    facts: dict[str, str]

    def heading(self, text: str, more_link: str) -> str:
        """A comment's whole body."""
        facts = "".join(f" {name}={value}" for name, value in self.facts.items())
        body = f"<!-- lemmata:{self.kind} {self.subject}{facts} -->\n{redact(text)}"
        return clip(body.encode(errors="replace").decode(), BODY_BYTES, more_link)


def marker_of(comment: Comment) -> Marker | None:
    found = _MARKER.match(comment.body)
    return Marker(found[1], found[2], dict(re.findall(r"(\S+)=(\S+)", found[3]))) if found else None


class Discussion:
    def __init__(self, client: Client, number: int) -> None:
        self.client, self.number = client, number
        self._comments: dict[str, Comment] = {}
        self._load(on_diff=False)
        self._load(on_diff=True)

    @property
    def comments(self) -> list[Comment]:
        """Oldest first."""
        return sorted(self._comments.values(), key=lambda comment: (comment.created_at, comment.id))

    def include(self, comment: Comment) -> None:
        """An event can arrive before the lists show its comment."""
        self._comments.setdefault(comment.name, comment)

    def ours(self, *kinds: str) -> Iterator[tuple[Marker, Comment]]:
        for comment in self.comments:
            if (marker := marker_of(comment)) and marker.kind in kinds:  # noqa: SIM102
                if self.client.is_us(comment.user.login):
                    yield marker, comment

    def index(self, kind: str) -> dict[str, tuple[Marker, Comment]]:
        """Our first comment of this kind on each subject."""
        return {marker.subject: (marker, comment) for marker, comment in reversed([*self.ours(kind)])}

    @property
    def summary(self) -> tuple[Marker, Comment] | None:
        return next(self.ours("summary"), None)

    def put(self, marker: Marker, text: str, more_link: str, thread: int | None = None) -> Comment:
        """Make our one comment with this kind and subject say this."""
        body = marker.heading(text, more_link)

        def existing() -> Comment | None:
            return next((old for mark, old in self.ours(marker.kind) if mark.subject == marker.subject), None)

        def landed() -> Comment | None:
            self._load(on_diff=thread is not None)
            return existing()

        comment = existing() or self.client.add_comment(self.number, thread, body, landed)
        if comment.body.split() != body.split():
            comment = self.client.edit_comment(comment, body)
        self._comments[comment.name] = comment
        return comment

    def add_review(self, commit: str, text: str, comments: Sequence[tuple[Anchor, str]]) -> None:
        before = self.index("finding").keys()

        def landed() -> bool:
            self._load(on_diff=True)
            return bool(self.index("finding").keys() - before)

        body = Marker("review", commit, {}).heading(text, "")
        try:
            self.client.add_review(self.number, commit, body, comments, landed)
        except RefusedError as error:
            # GitHub does not say which anchor it disliked. The summary shows whatever has no thread.
            if error.status != 422:
                raise
        self._load(on_diff=True)

    def _load(self, *, on_diff: bool) -> None:
        self._comments |= {each.name: each for each in self.client.comments(self.number, on_diff=on_diff)}
