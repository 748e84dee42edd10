"""The stand-in GitHub's endpoints, with the rules that its published description leaves out."""

import re
from dataclasses import dataclass, field

from tests.papers import git
from tests.standins.github_repository import NAME, OWNER, account, hunks

WRITER = dict.fromkeys(("contents", "pull-requests", "statuses"), "write")
READER = dict.fromkeys(WRITER, "read")


class Refusal(Exception):
    def __init__(self, status, message, headers=()):
        super().__init__(message)
        self.status, self.headers = status, dict(headers)


@dataclass(frozen=True)
class Token:
    login: str = "github-actions[bot]"
    permissions: dict = field(default_factory=WRITER.copy)

    def may(self, scope, *, write):
        return self.permissions.get(scope) in (("write",) if write else ("read", "write"))

    def require(self, scope, *, write):
        if not self.may(scope, write=write):
            raise Refusal(403, "Resource not accessible by integration")


def _sized(body):
    if not 0 < len(body) <= 65_536:
        raise Refusal(422, "Body is too long (maximum is 65536 characters), or blank")
    return body


class Api:
    def __init__(self, repository, token, page_size):
        self.repository, self.token, self.page_size = repository, token, page_size

    def serve(self, request):
        if request.path == "/graphql":
            return 200, self._graphql(request.body["query"], request.body["variables"])
        if request.path == "/user":
            if self.token.login.endswith("[bot]"):
                raise Refusal(403, "Resource not accessible by integration")
            return 200, account(self.token.login)
        path = request.path.removeprefix(f"/repos/{NAME}/")
        parts = [int(part) if re.fullmatch(r"\d{1,9}", part) else part for part in path.split("/")]
        if parts[0] != "collaborators":
            self.token.require("statuses" if "statuses" in parts else "pull-requests", write=request.writes)
        try:
            return (self._write if request.writes else self._read)(request, parts)
        except (KeyError, StopIteration):
            raise Refusal(404, "Not Found") from None

    def _read(self, request, parts):
        repository, pulls = self.repository, self.repository.pulls
        match parts:
            case ["collaborators", login, "permission"]:
                return 200, {"permission": repository.permissions.get(login, "read"), "user": account(login)}
            case ["pulls"]:
                own = (pull for pull in pulls.values() if pull["head"]["repo"]["full_name"] == NAME)
                wanted = request.query["state"], request.query["head"]
                return 200, [
                    pull for pull in own if (pull["state"], f"{OWNER}:{pull['head']['ref']}") == wanted
                ]
            case ["pulls", number]:
                return 200, pulls[number]
            case ["pulls", number, "files"]:
                patches = repository.patches(number, pulls[number]["head"]["sha"]).items()
                return 200, [{"filename": name} | ({"patch": text} if text else {}) for name, text in patches]
            case ["pulls" | "issues" as kind, number, "comments"]:
                return 200, repository.comments_on(number, on_diff=kind == "pulls")
            case ["commits", commit, "pulls"]:
                return 200, [pull for pull in pulls.values() if pull["merge_commit_sha"] == commit]
        raise KeyError

    def _write(self, request, parts):
        repository, login, body = self.repository, self.token.login, request.body
        match request.verb, parts:
            case "POST", ["statuses", commit]:
                assert git(repository.bare, "cat-file", "-t", commit) == "commit"
                if len(body["description"]) > 140 or max(body["description"]) > "\uffff":
                    raise Refusal(422, "Description is too long, or holds 4-byte Unicode")
                repository.statuses.append((commit, body | {"creator": account(login)}))
                return 201, repository.statuses[-1][1]
            case "POST", ["issues", number, "comments"]:
                return 201, repository.add_comment(number, login, _sized(body["body"]))
            case "PATCH", [kind, "comments", name]:
                comment = self._comment(kind, name)
                comment.update(body=_sized(body["body"]), updated_at=repository.now())
                return 200, comment
            case "POST", [kind, "comments", name, "reactions"]:
                reaction = self._comment(kind, name)["id"], login, body["content"]
                status = 200 if reaction in repository.reactions else 201
                repository.reactions.add(reaction)
                return status, {"content": body["content"], "user": account(login)}
            case "POST", ["pulls", number, "comments", name, "replies"]:
                first = next(first for first in repository.threads(number) if first["id"] == name)
                return 201, repository.reply(number, login, _sized(body["body"]), first)
            case "POST", ["pulls", number, "reviews"]:
                return 200, self._review(number, body)
        raise KeyError

    def _comment(self, kind, name):
        comments = self.repository.comments
        return next(each for each in comments if each["id"] == name and ("path" in each) == (kind == "pulls"))

    def _review(self, number, body):
        repository = self.repository
        assert body["event"] == "COMMENT", "any other event blocks, approves or is never submitted"
        patches = repository.patches(number, body["commit_id"])
        for comment in body["comments"]:
            _sized(comment["body"])
            first, last = comment.get("start_line", comment["line"]), comment["line"]
            inside = any(first in hunk and last in hunk for hunk in hunks(patches.get(comment["path"])))
            if not inside or comment.get("start_line", 0) >= last:
                raise Refusal(422, "Line could not be resolved")
        review = {"user": account(self.token.login), "body": _sized(body["body"])}
        repository.reviews.append(review | {"commit_id": body["commit_id"]})
        for comment in body["comments"]:
            repository.add_comment(number, self.token.login, **comment, commit_id=body["commit_id"])
        return repository.reviews[-1]

    def _graphql(self, query, variables):
        repository = self.repository
        if "viewer" in query:
            return {"data": {"viewer": {"login": self.token.login}}}
        if "reviewThreads" in query:
            threads, start = repository.threads(variables["number"]), int(variables["cursor"] or 0)
            end = start + self.page_size
            nodes = [
                {
                    "id": f"PRRT_{first['id']}",
                    "isResolved": first["id"] in repository.resolved,
                    "comments": {"nodes": [{"databaseId": first["id"]}]},
                }
                for first in threads[start:end]
            ]
            page = {"nodes": nodes, "pageInfo": {"hasNextPage": end < len(threads), "endCursor": str(end)}}
            return {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}
        verb = re.search(r"\b(?:un)?resolveReviewThread\b", query)[0]
        if not all(self.token.may(scope, write=True) for scope in ("contents", "pull-requests")):
            return {"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}]}
        change = repository.resolved.discard if verb.startswith("un") else repository.resolved.add
        change(int(variables["threadId"].removeprefix("PRRT_")))
        return {"data": {verb: {"thread": {"id": variables["threadId"]}}}}
