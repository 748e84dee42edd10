"""The `lemmata` command, and its one error boundary."""

import atexit
import gc
import importlib
import sys

import typer

from bot.errors import InputError
from bot.render.plain import one_line, printable

# Each is a function of the same name in the module of the same name. Those modules import
# what they need when they run, so that `--help` and `check` never wait for an SDK.
COMMANDS = (
    "review",
    "check",
    "outline",
    "verify",
    "fix",
    "dismiss",
    "report",
    "audit",
    "init",
    "eval",
    "action",
)


def main() -> None:
    # The SDKs load many objects that never die. Searching them for cycles, at exit too, is wasted.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(help="A first reader for LaTeX mathematics. A pass means that nothing was found.")(
        lambda: None
    )
    for name in [name for name in COMMANDS if sys.argv[1:2] == [name]] or COMMANDS:
        app.command(name)(getattr(importlib.import_module(f"bot.cli.{name}"), name))
    try:
        app(prog_name="lemmata")
    except InputError as error:
        print(printable(one_line(f"lemmata: {error}")), file=sys.stderr)
        sys.exit(2)
