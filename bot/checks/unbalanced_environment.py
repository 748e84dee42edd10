"""A \\begin without its \\end, or the reverse."""

from collections.abc import Iterator

from bot.checks.fault import Fault
from bot.latex.paper import Paper


def unbalanced_environment(paper: Paper) -> Iterator[Fault]:
    for name, command, block, offset, sure, _ in paper.unbalanced:
        partner = f"\\{'end' if command == 'begin' else 'begin'}{{{name}}}"
        yield Fault(
            block=block,
            offset=offset,
            about=f"{command} {name}",
            title=f"`\\{command}{{{name}}}` has no matching `{partner}`",
            analysis="LaTeX stops with an error here, and the extent of the environment can only be guessed.",
            fix=f"Add `{partner}`, or correct the name of the environment.",
            certain=sure,
        )
