"""What the usual classes and packages declare. They ship with TeX, so a repository rarely holds them."""

import posixpath
import re
from collections.abc import Collection
from functools import partial

from bot.latex.frames import Expansion, Frame
from bot.latex.scanner import Scanner
from bot.latex.theorems import Theorem, recognise

_ARTICLE = re.compile(r"(ext)?article|scrartcl|ams(art|proc)|aomart|ltxdoc|minimal")
_BOOK = re.compile(r"(ext)?(book|report)|scr(book|reprt)|memoir|amsbook")
_SPRINGER = re.compile(r"llncs|svjour3?|svproc")
_SHARED = re.compile(r"acmart|(lipics|oasics)(-v\d+)?|siam(art|online|ltex)\d*")
_ROMAN_SECTIONS = re.compile(r"ieee\w+|revtex[\d-]*|quantumarticle")
_COMMON = "theorem lemma corollary proposition definition"

# What a package does under an option, as far as it bears on the text.
_PACKAGES = {
    "todonotes:disable": r"\newcommand\todo[2][]{}\newcommand\missingfigure[2][]{}",
    "changes:final": r"\newcommand\deleted[2][]{}\newcommand\replaced[3][]{#2}\newcommand\comment[2][]{}",
    "fixme:final": "".join(rf"\newcommand\fx{level}[2][]{{}}" for level in ("note", "warning", "error")),
}


def declare_package(scan: Scanner, frame: Frame, name: str) -> None:
    for option, code in _PACKAGES.items():
        if option.startswith(f"{name}:") and option in scan.declared.packages:
            scan.run(Expansion(frame, code, [], None))


def declare_class(scan: Scanner, frame: Frame, path: str, options: Collection[str]) -> bool:
    """Set up a class's counters and theorems. False if we do not know the class."""
    name = posixpath.basename(path).lower()
    counter = partial(scan.mark, frame, "counter")

    def theorems(names: str, shared: bool, within: bool) -> None:
        for word in names.split():
            known = recognise(word)
            own = "theorem" if shared else word
            scan.declared.theorems[word] = Theorem(word.title(), known.kind if known else "statement", own)
            counter(*(("alias", word, own) if own != word else ("new", word)))
            if within and own == word:
                counter("within", word, "section")

    if _BOOK.fullmatch(name):
        counter("chapters")
        counter("set", "secnumdepth", {"memoir": "1", "amsbook": "3"}.get(name, "2"))
        for inner in ("section", "equation", "figure", "table"):
            if name != "amsbook":
                counter("within", inner, "chapter")
            elif inner != "equation":
                counter("reset", inner, "chapter")
    elif _SPRINGER.fullmatch(name):
        counter("set", "secnumdepth", "2" if name == "llncs" else "3")
        names = f"{_COMMON} conjecture example exercise note problem property question remark solution"
        theorems(names, "envcountsame" in options, "envcountsect" in options)
        for word in names.split() if "envcountreset" in options else ():
            counter("reset", word, "section")
    elif _SHARED.fullmatch(name):
        dagstuhl = name.startswith(("lipics", "oasics"))
        more = (
            "exercise conjecture observation example note remark claim" if dagstuhl else "conjecture example"
        )
        theorems(
            f"{_COMMON} {'' if 'siam' in name else more}", True, not dagstuhl or "numberwithinsect" in options
        )
        if "siam" in name:
            scan.distrust(frame, ("equation", "figure", "table"))
    elif name == "ejpecp":
        more = """assumption assumptions claim condition conjecture definitions example exercise fact facts
            heuristics hypotheses hypothesis notation notations problem question remark"""
        theorems(f"{_COMMON} {more}", True, True)
        counter("within", "equation", "section")
    elif name == "jmlr":
        theorems(f"{_COMMON} remark conjecture axiom", True, False)
        theorems("example", False, False)
    elif _ROMAN_SECTIONS.fullmatch(name):
        scan.distrust(frame, ("section", "subsection", "table"))
        counter("until appendix", "equation")
    elif name == "elsarticle":
        counter("until appendix", "equation", "figure", "table")
    else:
        return bool(_ARTICLE.fullmatch(name))
    return True
