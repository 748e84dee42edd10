"""Asking before a command other than a plain review sends text to a model."""

import sys
from collections.abc import Iterable

import typer

from bot.cli.local import confirm
from bot.config import Config
from bot.llm.cost import recipient
from bot.render.plain import printable
from bot.render.wording import money


def terms(models: Iterable[str], config: Config) -> list[str]:
    return [
        f"No call starts beyond {money(config.max_cost)} in all (--max-cost).",
        *(
            f"The text goes to {recipient(name)} ({name.partition(':')[2]})."
            for name in dict.fromkeys(models)
        ),
    ]


def ask_to_send(lines: Iterable[str], yes: bool) -> None:
    if sys.stderr.isatty() or not yes:
        typer.echo(printable("\n".join(lines)), err=True)
    if not confirm("Send the text?", yes):
        typer.echo("Nothing was sent.", err=True)
        raise typer.Exit(3)
