"""From a tree of files to its papers."""

import posixpath
import re
from collections.abc import Iterator, Sequence, Set

from bot.errors import InputError, NoPaperError
from bot.latex import conditionals
from bot.latex.assembly import assemble
from bot.latex.begin_end import BEGIN_END, GROUPS
from bot.latex.declarations import DECLARATIONS
from bot.latex.definitions import DEFINERS
from bot.latex.files import Files, Library, clean_path, is_excluded
from bot.latex.includes import INPUTS, TEX_SUFFIXES, scan_file
from bot.latex.paper import Paper
from bot.latex.roots import SUFFIXES, Candidate, find_roots, tex_files
from bot.latex.scanner import Scanner, Vocabulary
from bot.latex.structure import DETAILS, STRUCTURE, possible_reference
from bot.latex.words import words
from bot.source.tree import Tree

_STRUCTURE = BEGIN_END | STRUCTURE | INPUTS | DECLARATIONS | conditionals.SWITCHED
_VOCABULARY = Vocabulary(
    handlers=_STRUCTURE | DETAILS | GROUPS | DEFINERS | conditionals.BRANCHES,
    structure=frozenset(_STRUCTURE),
    tests=words(
        "if ifx ifnum ifodd ifdefined ifcsname ifdef ifundef ifcsdef ifdefstring ifthenelse ifboolexpr"
    ),
    definers=frozenset(DEFINERS),
    fixed=words(
        """begin end label ref eqref pageref autoref cref Cref cite bibitem item caption footnote chapter
        section subsection subsubsection paragraph input include bibliography newtheorem title"""
    ),
    conditional=conditionals.conditional,
    switch=conditionals.switch,
    reference=possible_reference,
)
_MATHEMATICS = re.compile(r"\$|\\[\[(]|\\begin\{(?:equation|align)")
_DECORATION = re.compile(r"cover|titlepage|^fig", re.IGNORECASE)
_FURNITURE = re.compile(r"(?:\\(?:[a-zA-Z]+\*?|bibliography\w*\{[^{}]*\})\s*)*")
_MAIN_NAMES = ("main", "paper", "article", "ms")


def read_papers(
    tree: Tree, scope: str = "", roots: Sequence[str] = (), exclude: Sequence[str] = ()
) -> tuple[Paper, ...]:
    """The papers in a folder, the main one first; or the one paper that starts from a file."""
    library = Library(tree, exclude)
    if scope and (scope in library.listed or library.text(scope) is not None):
        return (_read_named(library, scope),)
    named = [path for path in _configured(library, roots) if not scope or path.startswith(f"{scope}/")]
    if named:
        return _distinct([_read_named(library, root) for root in dict.fromkeys(named)])
    papers = list(_discover(library, find_roots(library, scope)))
    if not papers:
        advice = "name a .tex file to read it alone" if tex_files(library, scope) else "there is no .tex file"
        raise NoPaperError(f"{scope or '.'}: no paper with \\begin{{document}} found; {advice}")
    # Covers, letters and figures set in the article class stand beside many papers.
    papers = list(filter(_has_substance, papers)) or papers
    return _distinct(sorted(papers, key=_main_first))


def read_versions(
    tree: Tree, base: Tree | None, scope: str = "", roots: Sequence[str] = (), exclude: Sequence[str] = ()
) -> tuple[tuple[Paper, ...], tuple[Paper, ...] | None]:
    """The papers after and before a change. Either may be none, though not both."""
    if base is None:
        return read_papers(tree, scope, roots, exclude), None
    # The configuration is of one version, and the other may have a root under another name.
    then, now = ([root for root in roots if _find_root(Library(one, ()), root)] for one in (base, tree))
    if not {*roots} <= {*then, *now}:
        _configured(Library(tree, ()), roots)
    try:
        before = read_papers(base, scope, then, exclude)
    except InputError:  # the change may be what mends a base that cannot be read
        return read_papers(tree, scope, roots, exclude), ()
    try:
        return read_papers(tree, scope, now, exclude), before
    except NoPaperError:
        return (), before


def _find_root(library: Library, root: str) -> str | None:
    return library.find(clean_path(root), ("",), TEX_SUFFIXES)


def _configured(library: Library, roots: Sequence[str]) -> list[str]:
    paths = {root: _find_root(library, root) for root in roots}
    for root, path in paths.items():
        if path is None:
            raise NoPaperError(f"lemmata.toml: roots: {root} is not there; give its path from the top folder")
    return list(filter(None, paths.values()))


def _scan(library: Library, root: str, fragment: bool = False) -> Scanner:
    scan = Scanner(_VOCABULARY, Files(library, root), fragment)
    if not scan_file(scan, root, scan.files.folders):
        raise InputError(f"{root}: is a link that leads outside the repository, or nowhere")
    return scan


def _read_named(library: Library, root: str) -> Paper:
    text = library.text(root) or ""
    if text.startswith("%PDF-"):
        raise InputError(f"{root}: Lemmata reads LaTeX source, not PDF; give the .tex file or its folder")
    if "\0" in text[:1000]:
        raise InputError(f"{root}: is not text in UTF-8 or Latin-1; if it is UTF-16, save it as UTF-8")
    if is_excluded(root, library.exclude):
        raise NoPaperError(f"{root}: is excluded by lemmata.toml; take it off that list to have it read")
    scan = _scan(library, root)
    # A chapter that inputs a stand-alone figure has a \begin{document} too, though not its own.
    borrowed = scan.declared.document_class in ("standalone", "subfiles") and "\\documentclass" not in text
    if scan.declared.has_body and not borrowed:
        return assemble(scan)
    if not root.lower().endswith(SUFFIXES):
        raise NoPaperError(f"{root}: is not a LaTeX paper; give a .tex file or its folder")
    return assemble(_scan(library, root, fragment=True))


def _discover(library: Library, candidates: Sequence[Candidate]) -> Iterator[Paper]:
    """Roots that only set options for one body are read once, unless those options select its text."""
    settled: set[str] = set()
    for root, body, ends_there in sorted(
        candidates, key=lambda one: (one.root == one.body, len(one.root), one.root)
    ):
        if body in settled:
            continue
        scan = _scan(library, root)
        if scan.declared.has_body:
            if ends_there and body in scan.files.hashes and not scan.declared.varies:
                settled.add(body)
            yield assemble(scan)


def _has_substance(paper: Paper) -> bool:
    text = "".join(block.text for block in paper.blocks)
    decoration = "picture}" in text or _DECORATION.search(posixpath.basename(paper.root))
    plain = bool(paper.unread or _MATHEMATICS.search(text)) and not decoration
    return plain or any(block.word for block in paper.blocks)


def _main_first(paper: Paper) -> tuple[int, bool, str]:
    stem = posixpath.splitext(posixpath.basename(paper.root))[0]
    return -sum(len(block.text) for block in paper.blocks), stem not in _MAIN_NAMES, paper.root


def _distinct(papers: Sequence[Paper]) -> tuple[Paper, ...]:
    """Without the papers that an earlier one holds whole, from the same files."""
    if len(papers) == 1:
        return tuple(papers)
    kept: list[tuple[Paper, Set[object]]] = []
    for paper in papers:
        lines = {(block.file, line.strip()) for block in paper.blocks for line in block.text.split("\n")}
        content = {*paper.unread, *(line for line in lines if not _FURNITURE.fullmatch(line[1]))}
        if not content or not any(content <= other for _, other in kept):
            kept.append((paper, content))
    return tuple(paper for paper, _ in kept)
