"""Writing to a terminal, with plain escape codes: `lemmata check` cannot wait for Rich."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from bot.render.plain import printable, visible

_STYLES = {
    **{"error": "1;31", "warning": "1;33", "question": "1;36", "bold": "1", "faint": "2", "margin": "34"},
    **{"fail": "1;31", "incomplete": "1;33", "pass": "1;32"},
}


def paint(style: str, text: str) -> str:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    text = printable(text)
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if coloured else text


def width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 110)) if sys.stdout.isatty() else 110


def show(lines: Sequence[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))


def wrapped(text: str, indent: str = "", hanging: str = "") -> Iterator[str]:
    for paragraph in filter(str.strip, visible(text).split("\n")):
        lines = textwrap.wrap(
            paragraph, width(), initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
        )
        yield from map(printable, lines)
        indent = hanging


def print_lines(lines: Iterable[str]) -> None:
    """Lines that may hold anyone's text."""
    show([printable("\n".join(lines))])
