"""The parts of GitHub's events and replies that we read."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

# These reach git's command line.
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class User(Payload):
    login: str = "ghost"
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")


# A deleted account is null.
Account = Annotated[User, BeforeValidator(lambda user: user or {})]


class Repository(Payload):
    full_name: str = ""
    default_branch: str = ""
    pushed_at: datetime | None = None


class End(Payload):
    ref: str
    sha: Sha
    repo: Repository | None = None  # None once a fork is deleted


class Pull(Payload):
    number: int
    state: str = "open"
    draft: bool = False
    user: Account = User()
    head: End
    base: End
    updated_at: datetime | None = None
    merged_at: datetime | None = None

    @property
    def line(self) -> str:
        return f"pull/{self.number}"

    def is_fork(self, repository: str) -> bool:
        return self.head.repo is None or self.head.repo.full_name.lower() != repository.lower()


class Comment(Payload):
    id: int
    body: Annotated[str, BeforeValidator(lambda body: body or "")] = ""
    user: Account = User()
    html_url: str = ""
    created_at: datetime
    updated_at: datetime | None = None
    path: str | None = None  # only a comment on the diff has one
    in_reply_to_id: int | None = None

    @property
    def thread(self) -> int | None:
        """For a comment on the diff, the id of the first comment in its thread."""
        return (self.in_reply_to_id or self.id) if self.path else None

    @property
    def name(self) -> str:
        """The two kinds of comment are numbered apart."""
        return f"{'diff-comment' if self.path else 'comment'}/{self.id}"


class ChangedFile(Payload):
    filename: str
    patch: str | None = None  # None for a large file


class Issue(Payload):
    number: int
    pull_request: dict[str, Any] | None = None


class MergeGroup(Payload):
    head_sha: Sha
    head_ref: str
    base_sha: Sha
    base_ref: str


class Event(Payload):
    action: str = ""
    repository: Repository = Repository()
    sender: Account = User()
    pull_request: Pull | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    merge_group: MergeGroup | None = None
    ref: str = ""
    before: Sha | None = None
    after: Sha | None = None
    deleted: bool = False
