"""Other people's text, made fit for a terminal or a log."""

import re

_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)
# The Actions runner obeys `::name::` after any indentation, and `##[name]` anywhere.
_COMMAND = re.compile(r"^[^\S\n]*:(?=:.*::)|##(?=\[)", re.MULTILINE)


def visible(text: str) -> str:
    """Each control character but tab and newline becomes one replacement character."""
    return _CONTROL.sub("\ufffd", text)


def printable(text: str) -> str:
    """Apply it to whole lines, last: wrapping could move `::` to the start of a line."""
    return _COMMAND.sub(r"\g<0> ", visible(text.replace("\r\n", "\n")))


def one_line(text: str) -> str:
    return " ".join(text.split())
