"""Commands that mark headings, labels, references and citations."""

import re

from bot.latex.conditionals import live_words
from bot.latex.cursor import settings
from bot.latex.frames import Frame
from bot.latex.scanner import Handler, Scanner
from bot.latex.words import words

LEVELS = {
    "part": -1,
    "chapter": 0,
    "section": 1,
    "subsection": 2,
    "subsubsection": 3,
    "paragraph": 4,
    "subparagraph": 5,
}
REFERENCES = words(
    """ref eqref pageref autoref Autoref autopageref nameref Nameref vref Vref vpageref cref Cref
    cpageref Cpageref labelcref namecref nameCref lcnamecref crefrange Crefrange thref subref zcref
    zref prettyref fref Fref refeq hyperref uses"""
)
_PROGRESS_NOTES = ("lean", "leanok", "mathlibok", "notready", "discussion")
BLUEPRINT = ("uses", "proves", *_PROGRESS_NOTES)
_CITATIONS = words(
    """cite Cite citep citet Citep Citet citealt citealp citeauthor Citeauthor citeyear citeyearpar
    citenum citetitle parencite Parencite textcite Textcite autocite Autocite footcite footfullcite
    fullcite smartcite supercite cites parencites textcites autocites ocite citeN shortcite nocite"""
)
_WORD_BEFORE = re.compile(r"(?<![\w\\-])([^\W\d_]{3,}|[^\W\d_]{2,4}\.)(?:[\s~]|\\[\s,])*$")


def _heading(scan: Scanner, frame: Frame) -> None:
    level = {"addchap": "chapter", "addsec": "section"}.get(frame.name, frame.name)
    starred = frame.symbol() or level != frame.name
    short = frame.option()
    if title := frame.group():
        scan.mark(frame, "heading", level, live_words(scan, title.text), "*" * starred)
        if short:
            with scan.doubting():  # it repeats the title, so its labels are no duplicates
                scan.run_within(frame, short)
        frame.position = title.start


def _label(scan: Scanner, frame: Frame) -> None:
    frame.option()
    if (key := frame.group()) and key.text.strip() and "#" not in key.text:
        frame.key(frame.start, frame.position)
        scan.mark(frame, "label", scan.macros.plain(key.text))


def _listing_file(scan: Scanner, frame: Frame) -> None:
    if key := settings(frame.optional_word()).get("label"):
        scan.mark(frame, "label", key.text, "listing")


def _reference(scan: Scanner, frame: Frame) -> None:
    command = frame.name
    said = (
        _WORD_BEFORE.search(frame.code, max(0, frame.start - 60), frame.start) if command == "ref" else None
    )
    frame.symbol()
    option = frame.option()
    groups = (
        [option] if command == "hyperref" else [frame.group() for _ in range(1 + command.endswith("range"))]
    )
    for group in filter(None, groups):
        frame.key(group.start, group.end)
        lists = "cref" in command.lower() or command in ("uses", "proves", "cpageref", "Cpageref", "vref")
        for key in map(scan.macros.plain, group.text.split(",") if lists else [group.text]):
            key = key[1:-1].strip() if re.fullmatch(r"\{[^{}]*\}", key) else key
            if key and "#" not in key:
                scan.mark(
                    frame, "proves" if command == "proves" else "ref", key, command, said[1] if said else ""
                )
    if command in BLUEPRINT:
        frame.key(frame.start, frame.position)


def possible_reference(scan: Scanner, frame: Frame) -> None:
    """A command such as \\thmref that we cannot follow. It counts only if it names a label."""
    after_name = frame.position
    frame.symbol()
    frame.option()
    if (group := frame.group()) and re.fullmatch(r"[^\\#$\s{}]+", group.text):
        frame.key(group.start, group.end)
        for key in group.text.split(","):
            scan.mark(frame, "ref", key, "", "")
    frame.position = after_name


def _citation(scan: Scanner, frame: Frame) -> None:
    frame.symbol()
    after_name = frame.position
    while True:
        frame.option()
        frame.option()
        keys = frame.word()  # REVTeX puts notes in brackets among them
        for key in map(str.strip, re.sub(r"\[[^]]*\]", "", scan.macros.plain(keys)).split(",")):
            if key.lstrip("*") and not re.search(r"[#\\]", key):
                scan.mark(frame, "cite", key.lstrip("*"), frame.name)
        if not (keys and frame.name.endswith("cites") and frame.code.startswith(("[", "{"), frame.position)):
            break
    frame.position = after_name  # a note may hold a reference


def _bibliography_item(scan: Scanner, frame: Frame) -> None:
    frame.symbol()
    frame.option()
    scan.declared.bibliography_keys.add(scan.macros.plain(key.text if (key := frame.argument()) else ""))


def _title(scan: Scanner, frame: Frame) -> None:
    after_name = frame.position
    frame.option()
    scan.declared.title = scan.declared.title or live_words(scan, frame.word())
    frame.position = after_name


def _tag(scan: Scanner, frame: Frame) -> None:
    after_name = frame.position
    frame.symbol()
    tag = frame.word() if frame.name == "tag" else ""
    scan.mark(frame, "tag", tag)
    frame.position = after_name


def _progress_note(scan: Scanner, frame: Frame) -> None:
    """How far a result is formalised has no bearing on whether it is right."""
    if frame.name in ("lean", "discussion"):
        frame.group()
    frame.key(frame.start, frame.position)


def _item(scan: Scanner, frame: Frame) -> None:
    scan.mark(frame, "item", "")


def _caption(scan: Scanner, frame: Frame) -> None:
    if not frame.symbol():
        scan.mark(frame, "caption", frame.word() if frame.name == "captionof" else "", frame.name)


def _aside(scan: Scanner, frame: Frame) -> None:
    """A footnote or subfigure: a label inside it is its own."""
    after_name = frame.position
    frame.option()
    frame.option()
    if frame.group():
        scan.mark(frame, "footnote", frame.name)
    frame.position = after_name


STRUCTURE: dict[str, Handler] = {
    **dict.fromkeys((*LEVELS, "addchap", "addsec"), _heading),
    **dict.fromkeys(("label", "zlabel", "thlabel", "ltx@label"), _label),
    **dict.fromkeys((*REFERENCES, "proves"), _reference),
    **dict.fromkeys(_CITATIONS, _citation),
    **dict.fromkeys(("bibitem", "bib"), _bibliography_item),
    **dict.fromkeys(("tag", "nonumber", "notag"), _tag),
    **dict.fromkeys(("caption", "captionof", "subcaption"), _caption),
    "lstinputlisting": _listing_file,
    "item": _item,
    "title": _title,
}
DETAILS: dict[str, Handler] = {
    **dict.fromkeys(("footnote", "subfloat", "subfigure", "subtable", "subcaptionbox"), _aside),
    **dict.fromkeys(_PROGRESS_NOTES, _progress_note),
}
