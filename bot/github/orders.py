"""The commands that people with write access have given, and that have no answer yet."""

from dataclasses import dataclass, field

from bot.github.commands import Command, commands_in
from bot.github.discussion import Discussion, Marker, marker_of
from bot.github.payloads import Comment
from bot.records.schema import Outcome


@dataclass
class Order:
    """One comment, and the answer that it is going to get."""

    comment: Comment
    commands: list[Command]
    finding: str | None  # the one in whose thread it was written
    answer: list[str] = field(default_factory=list)
    subjects: set[str] = field(default_factory=set)  # the findings that the answer speaks of
    obeyed: bool = False  # something was done, so the answer ends with the status
    unfinished: bool = False  # running its job again goes on with it, and rewrites the answer

    def has(self, *verbs: str) -> bool:
        return any(command.verb in verbs for command in self.commands)

    def request(self, command: Command) -> str:
        """Its name in the records."""
        return f"{self.comment.name}/{self.commands.index(command)}"


def unanswered(discussion: Discussion, trigger: Comment | None) -> list[Order]:
    """Any run looks for them all, as GitHub cancels a queued run when another joins the queue."""
    if trigger:
        discussion.include(trigger)
    answered = {
        name
        for name, (marker, _) in discussion.index("answer").items()
        if not (trigger and name == trigger.name and "unfinished" in marker.facts)
    }
    findings = {comment.id: name for name, (_, comment) in discussion.index("finding").items()}
    return [
        Order(comment, commands, findings.get(comment.thread or 0))
        for comment in discussion.comments
        # With a personal token our own comments are a person's, and only their marker tells them apart.
        if comment.name not in answered and not comment.user.is_bot and not marker_of(comment)
        if (commands := commands_in(comment.body)) and discussion.client.can_write(comment.user.login)
    ]


def send_answer(discussion: Discussion, order: Order, outcome: Outcome | None = None, link: str = "") -> None:
    comment = order.comment
    facts: dict[str, str] = {
        f.id: f.state for f in (outcome.findings if outcome else ()) if f.id in order.subjects
    }
    marker = Marker("answer", comment.name, facts | ({"unfinished": "yes"} if order.unfinished else {}))
    # A thread whose first comment was deleted takes no replies.
    alive = any(other.path and other.id == comment.thread for other in discussion.comments)
    text = "\n\n".join(order.answer)
    if not alive and comment.html_url:
        text += f"\n\n[In answer to this comment]({comment.html_url})"
    discussion.put(marker, text, link, comment.thread if alive else None)
