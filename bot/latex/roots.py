"""Which files are the roots of papers. This look is quick and rough; the scanner has the last word."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.latex.files import Library, is_excluded, search_folders
from bot.latex.includes import BEGIN_DOCUMENT, TEX_SUFFIXES
from bot.latex.lexer import lex

SUFFIXES = (".tex", ".ltx", ".latex")
_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^]]{0,2000}\]\s*)?\{\s*([^{}]*?)\s*\}")
_INPUT = re.compile(
    r"\\(?:input|include)(?:\s*\{([^{}]+)\}|\s+([^\s{}\\]+))|\\(?:sub)?import\*?\{([^{}]*)\}\{([^{}]+)\}"
)
_NOT_PAPERS = re.compile(
    r"standalone|subfiles|(ctex)?beamer|powerdot|prosper|seminar|slides|foils|\w*poster|letter|scrlttr2|moderncv|flashcards"
)


class Candidate(NamedTuple):
    root: str
    body: str  # the file that holds \begin{document}, which roots that only set options share
    ends_there: bool


class _Look(NamedTuple):
    document_class: str
    begins: bool
    ends: bool
    inputs: Sequence[str]


def _look(library: Library, path: str) -> _Look:
    raw = library.text(path) or ""
    if not any(word in raw for word in ("\\document", "{document}", "\\input", "\\include", "import")):
        return _Look("", False, False, ())
    code = lex(path, raw if raw.endswith("\n") else f"{raw}\n").code
    begins = bool(BEGIN_DOCUMENT.search(code)) and not raw.count("%DIF LATEXDIFF DIFFERENCE FILE", 0, 2_000)
    # A switch may choose between slides and an article.
    found = min(_CLASS.findall(code), key=lambda name: bool(_NOT_PAPERS.fullmatch(name)), default="")
    inputs = [
        braced or bare or posixpath.join(folder, file) for braced, bare, folder, file in _INPUT.findall(code)
    ]
    return _Look(found, begins, "\\end{document}" in code, inputs)


def tex_files(library: Library, scope: str) -> list[str]:
    return [
        path
        for path in library.tree.files()
        if path.lower().endswith(SUFFIXES) and (path == scope or path.startswith(f"{scope}/".lstrip("/")))
    ]


def find_roots(library: Library, scope: str) -> list[Candidate]:
    survey = _Survey(library)
    paths = [path for path in tex_files(library, scope) if not is_excluded(path, library.exclude)]
    found = list(filter(None, map(survey.candidate, paths)))
    # A file that opens the document for another, as a shared header does, is no root.
    headers = {
        candidate.body for candidate in found if candidate.body != candidate.root and not candidate.ends_there
    }
    return [candidate for candidate in found if candidate.root not in headers]


class _Survey:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._looks: dict[str, _Look] = {}

    def candidate(self, root: str) -> Candidate | None:
        todo, seen, document_class = [root], {root}, ""
        while todo:
            path = todo.pop()
            if path not in self._looks:
                self._looks[path] = _look(self._library, path)
            look = self._looks[path]
            document_class = document_class or look.document_class
            if look.begins:
                return None if _NOT_PAPERS.fullmatch(document_class) else Candidate(root, path, look.ends)
            folders = (*search_folders(root), posixpath.dirname(path))
            for name in reversed(look.inputs):
                inner = self._library.find(name.strip(' "'), folders, TEX_SUFFIXES)
                if inner and inner not in seen and not is_excluded(inner, self._library.exclude):
                    seen.add(inner)
                    todo.append(inner)
        return None
