"""How far our view of a paper falls short of TeX's, so that no check takes the unknown for missing."""

import posixpath
import re
from collections.abc import Collection

from bot.latex.files import is_excluded
from bot.latex.scanner import Scanner

# Packages and classes define these themselves.
_AUTOMATIC = re.compile(
    r"(?i)(very)?(last|first|tot)_?pages?|page:(last|first)|pagesLTS\..*|(thm@|nameddest).*"
)
_ARGUMENT = re.compile(r"(?:\\([a-zA-Z@]+)\*?)?[{=\[]\s*([^\s{}\[\]=,\\][^{}\[\]=,\\\n]{0,100})(?=[]},])")
_BY_OPTION = re.compile(r"(?:label|name)\s*=\s*\{?([^\s,{}\]]+)")
# An unknown command may put a prefix before a label: \lemlabel{even}, \addfigure{plot}, or
# \begin{theo}{Title}{even}.
_STEM = re.compile(
    r"(?:\\[a-zA-Z]*(?:[lL]abel[a-zA-Z]*|[fF]igure|[iI]mage)|\\begin\{\w+\}\{[^{}]{0,200}\})"
    r"\s*\{([^{}\s]{1,100})\}"
)
_LABEL_START = re.compile(r"\\label\s*\{([^{}#\\]{1,100})\\the")
_LABEL = re.compile(r"\\label\s*\{([^{}#\\]{1,100})\}")
_NOT_A_LABEL = re.compile(
    r"begin|end|.*cite.*|bibitem|index.*|text..|emph|math.*|(sub)*section|operatorname|.*ref"
)
_NOT_A_FLOAT = re.compile(r"(thm|theorem|lem|prop|cor|def|sec|subsec|cha|rem|rmk)[a-z]*[:._-]", re.IGNORECASE)
_BIB_KEY = re.compile(
    r"@\s*(?!string|comment|preamble)[a-z-]+\s*[{(]\s*([^\s,{}]+)|\bids\s*=\s*[{\"]([^{}\"]*)", re.I
)
_OTHER_BIBLIOGRAPHIES = {"multibib", "bibunits", "bibtopic", "harvard"}  # with commands of their own
_BBL_KEY = re.compile(r"\\(?:bibitem\s*(?:\[(?s:.{0,600}?)\][%\s]*)?|entry|bib)\{([^{}]+)\}")


def _unread(scan: Scanner) -> set[str]:
    return {mark.name for mark in scan.tape.marks if mark.kind == "unread"}


def sees_all_text(scan: Scanner) -> bool:
    return not scan.declared.is_fragment and _unread(scan) <= {"floats"}


def unseen_labels(
    scan: Scanner, missing: Collection[str], code: str, labels: Collection[str]
) -> frozenset[str]:
    """Those of the missing labels that something may define. `code` has known labels' names blanked."""
    if not missing or not sees_all_text(scan):
        return frozenset(missing)
    macros = scan.macros.current.values()
    packaged = " ".join(macro.body + macro.ending for macro in macros if macro.in_package)
    prefixes = (
        *scan.declared.external_prefixes,
        *(label.partition("\\")[0] for label in labels if "\\" in label),
        *(start for m in macros if not scan.expands(m) for start in _LABEL_START.findall(m.body + m.ending)),
    )
    # A command that we do not know may take a label as its argument.
    arguments = {
        text.strip()
        for command, text in _ARGUMENT.findall(f"{code} {packaged}")
        if "label" in command.lower() or (len(text) > 3 and not _NOT_A_LABEL.fullmatch(command))
    }
    arguments.update(_BY_OPTION.findall(code))
    # What the paper redefines, its class may call.
    arguments.update(key for m in macros if m.typed.startswith("\\renew") for key in _LABEL.findall(m.body))
    if "refstyle" in scan.declared.packages:  # whose \eqref{a} means eq:a
        arguments.update(label.partition(":")[2] for label in labels)
    stems = set(_STEM.findall(code))
    lacks_floats = bool(_unread(scan))
    builds_labels = "label" in scan.declared.unexpanded or any("newlabel" in macro.names for macro in macros)
    return frozenset(
        key
        for key in missing
        if key.startswith(prefixes)
        or "\\" in key
        or _AUTOMATIC.fullmatch(key)
        or key in arguments
        or not stems.isdisjoint((key.rpartition(":")[2], key.partition("-")[2]))
        or (lacks_floats and not _NOT_A_FLOAT.match(key))
        or (builds_labels and re.search(rf"\b{re.escape(re.split('[:.]', key)[-1])}\b", code))
    )


def bibliography(scan: Scanner) -> frozenset[str] | None:
    declared, files = scan.declared, scan.files
    compiled = f"{posixpath.splitext(files.root)[0]}.bbl"
    printed = None if is_excluded(compiled, files.library.exclude) else files.read(compiled)
    if not sees_all_text(scan) or (None in declared.bibliographies and printed is None):
        return None
    # A blueprint's web version borrows the bibliography of its printed one.
    borrows = "blueprint" in declared.packages or "" in declared.external_prefixes
    if (
        declared.packages & _OTHER_BIBLIOGRAPHIES
        or "bibitem" in declared.unexpanded
        or (borrows and not declared.bibliographies)
    ):
        return None
    keys = declared.bibliography_keys | set(_BBL_KEY.findall(printed or ""))
    for path in filter(None, declared.bibliographies):
        for key, aliases in _BIB_KEY.findall(files.read(path) or ""):
            keys.update(name.strip() for name in (key or aliases).split(","))
    return frozenset(keys)


def sees_all_environments(scan: Scanner, code: str) -> bool:
    """False if a macro that we did not expand, or a listing that we took for text, may upset the pairing."""
    shorthands = set(
        re.findall(
            r"\\((?:be|ee)(?:q|qn|a|qa|q?nn)?|(?:begin|end)(?!group|graf|head|foot|first|last|csname|input)[a-z]+)\b",
            code,
        )
    )
    listings = set(re.findall(r"\\begin\{(\w*(?:code|verb|listing)\w*)\}", code)) - scan.declared.literal
    unknown = (shorthands - scan.macros.current.keys()) | listings
    return sees_all_text(scan) and not unknown and scan.declared.unexpanded.isdisjoint(("begin", "end"))
