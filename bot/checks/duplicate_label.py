"""One label on two things."""

from collections.abc import Iterator

from bot.checks.fault import Fault
from bot.latex.paper import Mention, Paper


def duplicate_label(paper: Paper) -> Iterator[Fault]:
    first: dict[str, Mention] = {}
    for mention in paper.labellings:
        name = mention.name
        if mention.sure and "\\" not in name and (earlier := first.setdefault(name, mention)) is not mention:
            block = paper.by_id[earlier.block]
            file, line = block.position(earlier.offset)
            yield Fault(
                block=mention.block,
                offset=mention.offset,
                about=name,
                title=f"Duplicate label `{name}`",
                analysis=f"It is also at {file}:{line} ({block.name}). References go to the last one.",
                fix="Rename one of the two, and check which one each reference means.",
                certain=True,
            )
