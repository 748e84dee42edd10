"""The state of the stand-in GitHub. Commits and diffs come from a real bare repository."""

import re
from datetime import UTC, datetime, timedelta

from tests.papers import git

OWNER = "example"
NAME = f"{OWNER}/paper"


def account(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


class Repository:
    def __init__(self, bare, server):
        self.bare, self.home = bare, f"{server}/{NAME}"
        self.permissions = {"author": "write", "colleague": "write", "owner": "admin", "triager": "read"}
        self.pulls = {}
        self.comments = []  # of both kinds: those on a diff have a "path"
        self.reviews = []
        self.statuses = []
        self.reactions = set()  # the comment's id, who, and what
        self.resolved = set()  # by the id of the thread's first comment
        self.large = set()  # files whose patch is left out
        self._ahead = timedelta()

    def now(self):
        return f"{datetime.now(UTC) + self._ahead:%Y-%m-%dT%H:%M:%SZ}"

    def wait(self):
        """GitHub's times are in whole seconds, so a test that needs an order moves the clock on."""
        self._ahead += timedelta(seconds=10)

    def open_pull(self, branch, head, *, user="author", base="main", fork=False, draft=False):
        number = len(self.pulls) + 1
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "draft": draft,
            "user": account(user),
            "head": {"ref": branch, "repo": {"full_name": f"{user}/paper" if fork else NAME}},
            "base": {"ref": base, "sha": git(self.bare, "rev-parse", base), "repo": {"full_name": NAME}},
            "merged_at": None,
            "merge_commit_sha": None,
        }
        self.move_head(number, head)
        return number

    def move_head(self, number, head):
        pull = self.pulls[number]
        pull["head"]["sha"] = head
        pull["head"]["repo"]["pushed_at"] = pull["updated_at"] = self.now()

    def close(self, number, merged_as=None):
        now = self.now()
        self.pulls[number].update(
            state="closed", updated_at=now, merged_at=merged_as and now, merge_commit_sha=merged_as
        )

    def add_comment(self, number, login, body, **place):
        name, now = 1001 + len(self.comments), self.now()
        link = f"{self.home}/pull/{number}#{'discussion_r' if place else 'issuecomment-'}{name}"
        comment = {"id": name, "user": account(login), "body": body, "html_url": link}
        self.comments.append(comment | {"created_at": now, "updated_at": now} | place)
        return self.comments[-1]

    def reply(self, number, login, body, first):
        return self.add_comment(
            number, login, body, path=first["path"], line=first["line"], in_reply_to_id=first["id"]
        )

    def comments_on(self, number, *, on_diff):
        prefix = f"{self.home}/pull/{number}#"
        return [c for c in self.comments if c["html_url"].startswith(prefix) and ("path" in c) == on_diff]

    def threads(self, number):
        return [c for c in self.comments_on(number, on_diff=True) if "in_reply_to_id" not in c]

    def status(self, commit, context="lemmata"):
        found = [status for at, status in self.statuses if (at, status["context"]) == (commit, context)]
        return found[-1] if found else None

    def patches(self, number, commit):
        span = f"{self.pulls[number]['base']['ref']}...{commit}"
        names = git(self.bare, "diff", "--name-only", "-z", span).strip("\0").split("\0")
        parts = re.split(r"^diff --git .*\n", git(self.bare, "diff", span), flags=re.MULTILINE)[1:]
        return {
            name: None if name in self.large or "\n@@" not in part else part[part.index("\n@@") + 1 :]
            for name, part in zip(filter(None, names), parts, strict=True)
        }


def hunks(patch):
    """The lines of the new file that each hunk shows, counted from its text and not from its header."""
    for part in re.split(r"^(?=@@ )", patch or "", flags=re.MULTILINE)[1:]:
        header, *rows = part.removesuffix("\n").split("\n")
        first = int(re.search(r"\+(\d+)", header)[1])
        yield range(first, first + sum(row[:1] in "+ " for row in rows))
