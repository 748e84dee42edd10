"""The requests that Lemmata makes of one repository."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from urllib.parse import quote

from bot.github.anchors import Anchor
from bot.github.payloads import ChangedFile, Comment, Pull
from bot.github.runner import Runner
from bot.github.transport import GitHubError, RefusedError, Transport

_WORKFLOW_LOGIN = "github-actions[bot]"
_THREADS = """query($owner: String!, $name: String!, $number: Int!, $cursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $cursor) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved comments(first: 1) { nodes { databaseId } } }
} } } }"""


class Client:
    def __init__(self, runner: Runner) -> None:
        self.transport = Transport(runner)
        self._owner, _, self._name = runner.repository.partition("/")
        self._url = f"/repos/{runner.repository}"
        self._writers: dict[str, bool] = {}
        self._known_logins = {_WORKFLOW_LOGIN}

    def is_us(self, login: str) -> bool:
        """The workflow's own account always is, so that a change of token orphans no comment."""
        return login in self._known_logins or login == self._login

    @cached_property
    def _login(self) -> str:
        # Unlike /user, this also answers for an App's token.
        with suppress(RefusedError):
            return str(self.transport.graphql("query { viewer { login } }")["viewer"]["login"])
        with suppress(RefusedError):
            return str(self.transport.send("GET", "/user")["login"])
        return _WORKFLOW_LOGIN

    def can_write(self, login: str) -> bool:
        if login not in self._writers:
            try:
                access = self.transport.send("GET", f"{self._url}/collaborators/{quote(login)}/permission")
            except RefusedError as error:
                if error.status != 404:
                    raise
                access = {}
            self._writers[login] = access.get("permission") in ("admin", "maintain", "write")
        return self._writers[login]

    def pull(self, number: int) -> Pull:
        return Pull.model_validate(self.transport.send("GET", f"{self._url}/pulls/{number}"))

    def pulls_from(self, branch: str) -> list[Pull]:
        """The open pull requests of one of this repository's branches."""
        pulls = self._pulls(f"pulls?state=open&head={quote(f'{self._owner}:{branch}')}")
        return [pull for pull in pulls if pull.state == "open" and pull.head.ref == branch]

    def pulls_with(self, commit: str) -> list[Pull]:
        return self._pulls(f"commits/{commit}/pulls")

    def _pulls(self, path: str) -> list[Pull]:
        # A workflow that only reviews pushes may lack the permission to list them.
        with suppress(RefusedError):
            return [Pull.model_validate(pull) for pull in self.transport.pages(f"{self._url}/{path}")]
        return []

    def changed_files(self, number: int) -> list[ChangedFile]:
        # GitHub refuses a diff that takes it too long; the findings then go in the summary.
        with suppress(RefusedError):
            files = self.transport.pages(f"{self._url}/pulls/{number}/files")
            return [ChangedFile.model_validate(file) for file in files]
        return []

    def set_status(self, commit: str, context: str, state: str, description: str, link: str) -> None:
        body = {"state": state, "context": context, "description": description, "target_url": link}
        creator = self.transport.send("POST", f"{self._url}/statuses/{commit}", body).get("creator")
        self._known_logins.update([creator["login"]] if creator else [])

    def comments(self, number: int, *, on_diff: bool) -> list[Comment]:
        url = f"{self._url}/{'pulls' if on_diff else 'issues'}/{number}/comments"
        return [Comment.model_validate(comment) for comment in self.transport.pages(url)]

    def add_comment(
        self, number: int, thread: int | None, body: str, landed: Callable[[], Comment | None]
    ) -> Comment:
        path = f"pulls/{number}/comments/{thread}/replies" if thread else f"issues/{number}/comments"
        reply = self.transport.send("POST", f"{self._url}/{path}", {"body": body}, landed)
        return Comment.model_validate(reply)

    def edit_comment(self, comment: Comment, body: str) -> Comment:
        return Comment.model_validate(self.transport.send("PATCH", self._at(comment), {"body": body}))

    def acknowledge(self, comment: Comment) -> None:
        """A courtesy: the command is obeyed without it."""
        with suppress(GitHubError):
            self.transport.send("POST", f"{self._at(comment)}/reactions", {"content": "eyes"})

    def add_review(
        self,
        number: int,
        commit: str,
        body: str,
        comments: Sequence[tuple[Anchor, str]],
        landed: Callable[[], bool],
    ) -> None:
        placed = [
            {"path": at.path, "line": at.end_line, "side": "RIGHT", "body": text}
            | ({"start_line": at.line, "start_side": "RIGHT"} if at.line < at.end_line else {})
            for at, text in comments
        ]
        review = {"commit_id": commit, "event": "COMMENT", "body": body, "comments": placed}
        self.transport.send("POST", f"{self._url}/pulls/{number}/reviews", review, landed)

    def set_resolved(self, number: int, wanted: dict[int, bool]) -> None:
        """By each thread's first comment. Some tokens may not, which is no failure."""
        with suppress(RefusedError):
            for first, node, resolved in self._threads(number):
                if wanted.get(first, resolved) != resolved:
                    verb = "unresolveReviewThread" if resolved else "resolveReviewThread"
                    change = f"{verb}(input: {{threadId: $threadId}}) {{ thread {{ id }} }}"
                    self.transport.graphql(f"mutation($threadId: ID!) {{ {change} }}", threadId=node)

    def _threads(self, number: int) -> Iterator[tuple[int, str, bool]]:
        page = {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            found = self.transport.graphql(
                _THREADS, owner=self._owner, name=self._name, number=number, cursor=page["endCursor"]
            )["repository"]["pullRequest"]["reviewThreads"]
            page = found["pageInfo"]
            for thread in found["nodes"]:
                for first in thread["comments"]["nodes"][:1]:
                    yield first["databaseId"], thread["id"], thread["isResolved"]

    def _at(self, comment: Comment) -> str:
        return f"{self._url}/{'pulls' if comment.path else 'issues'}/comments/{comment.id}"
