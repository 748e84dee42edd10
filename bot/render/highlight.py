"""Quotes are marked in a block's source by private characters, which survive the expansion of macros."""

import re
from collections.abc import Sequence

from bot.review.anchor import locate

MARKS = "\U000f0000-\U000f0fff"
_FIRST, _MOST = 0xF0000, 0x800
_MARK = re.compile(f"[{MARKS}]")
# A mark between a command and its argument would be taken for the argument.
_BREAK = re.compile(r"\\[a-zA-Z@]+\*?\s*|\\.|\s+(?=[{[^_])|(\s+)", re.DOTALL)


def with_marks(text: str, quotes: Sequence[str]) -> str:
    """The n-th quote, widened to whole words, is put between the characters numbered 2n and 2n + 1."""
    text = _MARK.sub("\ufffd", text)
    breaks = [found.span(1) for found in _BREAK.finditer(text) if found[1]] if quotes else []
    marks = []
    for index, quote in enumerate(quotes[:_MOST]):
        if span := locate(quote, text):
            start = max((after for _, after in breaks if after <= span[0]), default=0)
            end = min((before for before, _ in breaks if before >= span[1]), default=len(text))
            marks += [(start, chr(_FIRST + 2 * index)), (end, chr(_FIRST + 2 * index + 1))]
    for offset, mark in sorted(marks, reverse=True):
        text = text[:offset] + mark + text[offset:]
    return text


class Highlights:
    """Which findings quote the text that is now being written."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids
        self._open: set[int] = set()
        self._touched: set[int] = set()

    def passing(self, source: str) -> str:
        """Note the marks in some source, and return it without them."""
        self._touched = set(self._open)
        for mark in _MARK.findall(source):
            index, closes = divmod(ord(mark) - _FIRST, 2)
            if closes:
                self._open.discard(index)
            elif index < len(self._ids):
                self._open.add(index)
                self._touched.add(index)
        return _MARK.sub("", source)

    def around(self, html: str) -> str:
        """The HTML made from the source that passed last, highlighted if any of that was quoted."""
        ids = " ".join(self._ids[index] for index in sorted(self._touched))
        self._touched = set(self._open)
        return f'<mark data-for="{ids}">{html}</mark>' if ids and html else html

    @staticmethod
    def merged(html: str) -> str:
        """Neighbouring highlights of the same findings as one."""
        return re.sub(
            r'(<mark data-for="[^"]*">)(?:(?!</mark>).)*(?:</mark>\1(?:(?!</mark>).)*)+',
            lambda run: run[0].replace(f"</mark>{run[1]}", ""),
            html,
            flags=re.DOTALL,
        )
