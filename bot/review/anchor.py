"""Find a model's quote in the source."""

import re
from functools import lru_cache

from rapidfuzz import fuzz

# What models add or lose when they copy LaTeX.
_NOISE = re.compile(r"\\[()\[\]]|[\s$\\~]")
# JSON reads the start of \frac, \beta, \theta, \rho and \nu as a control character.
_SWALLOWED = str.maketrans("\f\b\t\r", "fbtr")


def locate(quote: str, text: str, *, fuzzy: bool = True) -> tuple[int, int] | None:
    """The quote's start and end in the text, whatever its wrapping, dollar signs and backslashes."""
    if not _squeezed(quote):
        return None
    if (start := text.find(quote.strip(" \n"))) >= 0:
        return start, start + len(quote.strip(" \n"))
    haystack = _squeezed(text)
    restored = quote.translate(_SWALLOWED)
    for reading in (restored, re.sub(r"\n(?=[a-z])", "n", restored), quote):
        needle = _squeezed(reading)
        if (start := haystack.find(needle)) >= 0:
            return _widened(text, start, start + len(needle))
    needle = _squeezed(restored)[:400]
    if fuzzy and 12 <= len(needle) <= len(haystack):
        match = fuzz.partial_ratio_alignment(needle, haystack, score_cutoff=82)
        if match and match.dest_end > match.dest_start:
            return _widened(text, match.dest_start, match.dest_end)
    return None


def stands_once(quote: str, text: str) -> bool:
    """A quote is placed where it first occurs, so only one that occurs once is safe to replace."""
    return " ".join(text.split()).count(" ".join(quote.split())) == 1


@lru_cache(maxsize=4096)
def _squeezed(text: str) -> str:
    return _NOISE.sub("", text)


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """From offsets in the squeezed text to offsets in the text."""
    noise = {offset for match in _NOISE.finditer(text) for offset in range(*match.span())}
    kept = [offset for offset in range(len(text)) if offset not in noise]
    first = kept[start]
    return first - (text[first - 1 : first] == "\\"), kept[end - 1] + 1
