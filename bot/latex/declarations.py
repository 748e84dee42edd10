"""Commands that declare theorems and work on counters."""

import re
import unicodedata
from dataclasses import replace

from bot.latex.cursor import settings
from bot.latex.frames import Frame
from bot.latex.scanner import Handler, Scanner
from bot.latex.theorems import Theorem, recognise
from bot.latex.words import words

_ACCENT = re.compile(r"\{?\\([`'^\"~])\{?([a-zA-Z])\}?")
_ACCENTS = {"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", '"': "\u0308"}


def _printed(scan: Scanner, heading: str, name: str) -> str:
    accented = _ACCENT.sub(lambda match: match[2] + _ACCENTS[match[1]], scan.macros.plain(heading))
    word = re.sub(r"\\[a-zA-Z]*ref\s*\{[^{}]*\}|\\[a-zA-Z@]+|[{}~\\]", " ", accented)
    known = recognise(name)
    return unicodedata.normalize("NFC", " ".join(word.split()).rstrip(":")) or (known.word if known else name)


def _declare(
    scan: Scanner, frame: Frame, name: str, heading: str, like: str, within: str, numbered: bool
) -> Theorem:
    word, style = _printed(scan, heading, name), scan.declared.theorem_style
    known = recognise(word) or recognise(name)
    numbered = numbered and not style.startswith(("nonumber", "empty"))
    kind = known.kind if known else "prose" if style in ("remark", "definition") else "statement"
    theorem = Theorem(word, kind, name if numbered else None)
    if scan.doubts and name in scan.declared.theorems:
        # Declared one way or the other: its numbers are sure only if both ways agree.
        scan.mark(frame, "counter", "also", name, like, within)
    elif numbered:
        scan.mark(frame, "counter", "theorem", name, like, within)
        if (
            like and like != name and "thmtools" in scan.declared.packages
        ):  # which copies the format as it is now
            scan.mark(frame, "counter", "copy", name, like)
        if scan.declared.theorem_numbering != "arabic" and not like:
            prefix = f"\\the<{within}>." if within else ""
            scan.mark(
                frame, "counter", "format", name, f"{prefix}\\{scan.declared.theorem_numbering}{{{name}}}"
            )
    scan.declared.theorems[name] = theorem
    scan.declared.dead_environments.discard(name)
    return theorem


def _new_theorem(scan: Scanner, frame: Frame) -> None:
    starred = frame.symbol()
    frame.option()  # a style, in aomart and mdframed
    name, like, heading, within = frame.word(), frame.optional_word(), frame.word(), frame.optional_word()
    if name:
        theorem = _declare(scan, frame, name, heading, like, within, not starred)
        if frame.name == "newtheoremrep":
            scan.declared.theorems[f"{name}rep"] = theorem


def _like_theorem(scan: Scanner, frame: Frame) -> None:
    """SIAM's classes number a new kind with the theorems; proof-at-the-end wraps a known kind."""
    frame.option()
    name, other = frame.word(), frame.word()
    if "siam" in frame.name:
        _declare(scan, frame, name, other, "theorem", "", True)
    elif other in scan.declared.theorems:
        scan.declared.theorems[name] = scan.declared.theorems[other]


def _declare_theorem(scan: Scanner, frame: Frame) -> None:
    before, names, after = frame.optional_word(), frame.word(), frame.optional_word()
    if frame.name == "newkeytheorem":
        after = after or frame.word()
    style = settings(f"{before},{after}").get("style")
    inherited = scan.declared.theorem_styles.get(style.text, "") if style else ""
    options = {key: value.text for key, value in settings(f"{inherited},{before},{after}").items()}

    def first(*keys: str) -> str:
        return next((options[key] for key in keys if key in options), "")

    for name in filter(None, map(str.strip, names.split(","))):
        like, within = (
            first("sibling", "numberlike", "sharenumber"),
            first("numberwithin", "within", "parent"),
        )
        heading = first("name", "title", "heading") or name.capitalize()
        _declare(scan, frame, name, heading, like, within, options.get("numbered", "yes") in ("yes", "true"))


def _tcolorbox_theorem(scan: Scanner, frame: Frame) -> None:
    options = {key: value.text for key, value in settings(frame.optional_word().replace("*", "")).items()}
    like = options.get("use counter from") or options.get("use counter", "")
    if frame.name == "newtcolorbox":  # it prints a number of its own making, and takes over the counter
        scan.distrust(frame, filter(None, [like]))
        return
    name, heading, _, prefix = frame.word(), frame.word(), frame.word(), frame.word()
    sure = options.keys().isdisjoint(("number format", "number freestyle", "no counter"))
    theorem = _declare(scan, frame, name, heading, like, options.get("number within", ""), sure)
    scan.declared.theorems[name] = replace(theorem, label_prefix=prefix)
    scan.declared.theorems[f"{name}*"] = replace(theorem, counter=None)
    if like and "number within" in options:
        scan.distrust(frame, (name, like))


def _theorem_style(scan: Scanner, frame: Frame) -> None:
    options, name = frame.optional_word(), frame.word()
    if frame.name == "theoremstyle":
        scan.declared.theorem_style = name
    elif frame.name == "theoremnumbering":
        scan.declared.theorem_numbering = name
    else:
        scan.declared.theorem_styles[name] = options


def _new_counter(scan: Scanner, frame: Frame) -> None:
    name, within = frame.word(), frame.optional_word()
    scan.mark(frame, "counter", "new", name)
    if within:
        scan.mark(frame, "counter", "reset", name, within)


def _counter(scan: Scanner, frame: Frame) -> None:
    operation, count = _OPERATIONS[frame.name]
    if frame.symbol() and operation in ("within", "without"):
        operation = "reset" if operation == "within" else "free"
    style = frame.optional_word() if operation == "within" else ""
    values = [scan.macros.plain(frame.word()) for _ in range(count)]
    if count or scan.in_body:
        scan.mark(frame, "counter", operation, *values)
    if scan.doubts and not scan.in_body and operation in ("set", "add", "step", "anchor"):
        scan.distrust(frame, values[:1])  # it may be in a hook, and run at any time
    if operation == "alias":
        scan.mark(frame, "counter", "copy", *values)
    if style:
        scan.mark(frame, "counter", "format", values[0], f"\\the{values[1]}.{style}{{{values[0]}}}")


def _math_settings(scan: Scanner, frame: Frame) -> None:
    if re.search("showonlyrefs(?! ?= ?false)", frame.word()):
        scan.declared.packages.add("mathtools:showonlyrefs")


_OPERATIONS = {
    "setcounter": ("set", 2),
    "addtocounter": ("add", 2),
    "stepcounter": ("step", 1),
    "refstepcounter": ("anchor", 1),
    "numberwithin": ("within", 2),
    "counterwithin": ("within", 2),
    "counterwithout": ("without", 2),
    "@addtoreset": ("reset", 2),
    "@removefromreset": ("free", 2),
    "newaliascnt": ("alias", 2),
    "appendix": ("appendix", 0),
    "appendices": ("appendix", 0),
    "frontmatter": ("unnumbered", 0),
    "backmatter": ("unnumbered", 0),
    "mainmatter": ("numbered", 0),
}
DECLARATIONS: dict[str, Handler] = {
    **dict.fromkeys(
        words(
            """newtheorem renewtheorem spnewtheorem newframedtheorem newshadedtheorem newmdtheoremenv
            newtheoremrep newdefinition"""
        ),
        _new_theorem,
    ),
    **dict.fromkeys(("declaretheorem", "newkeytheorem"), _declare_theorem),
    **dict.fromkeys(
        ("newtcbtheorem", "NewTcbTheorem", "DeclareTcbTheorem", "newtcolorbox"), _tcolorbox_theorem
    ),
    **dict.fromkeys(_OPERATIONS, _counter),
    **dict.fromkeys(("theoremstyle", "theoremnumbering", "declaretheoremstyle"), _theorem_style),
    "ContinuedFloat": lambda scan, frame: scan.distrust(frame, ("figure", "table")),
    **dict.fromkeys(("newsiamthm", "newsiamremark", "newEndThm"), _like_theorem),
    "newcounter": _new_counter,
    "mathtoolsset": _math_settings,
}
