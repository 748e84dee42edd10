"""Commands that read other files."""

import posixpath
import re

from bot.latex import limits
from bot.latex.classes import declare_class, declare_package
from bot.latex.conditionals import choose
from bot.latex.cursor import settings
from bot.latex.files import is_excluded, leaves_tree
from bot.latex.frames import FileFrame, Frame
from bot.latex.lexer import lex
from bot.latex.paper import Unread
from bot.latex.scanner import Handler, Scanner

TEX_SUFFIXES = (".tex", "")
BEGIN_DOCUMENT = re.compile(r"\\begin\s*\{document\}")
_BARE_NAME = re.compile(r'"[^"\n]+"|(?:[^\s{}\\]|\\(?!relax|input|fi\b|else\b)[a-zA-Z]+)+')
# These come with TeX itself and hold no text.
_OF_TEX = re.compile(
    r"(xy\w*|epsfx?|psfig|amssym|amstex|pictex\w*|p(re|ost)pictex|glyphtounicode\S*|tikz|pgf\w*|pstricks|pst-\w+"
    r"|cyracc|diagrams|binhex|random|ulem|miniltx|supp-pdf|pdfcolor|insbox|tcilatex)(\.tex)?"
    r"|\S+\.(def|sty|cfg|clo|fd|ldf|code\.tex)"
)
# What a file that we cannot read may hold is told by its name. A build writes stamps, plots and tables.
_STAMP = re.compile(
    r"(^|/)[\w.-]{0,6}(version|revision|commit|gitinfo|githead|vc|date)(\.\w+)?$", re.IGNORECASE
)
_FLOAT = re.compile(
    r"(^|[/_-])(fig(ure)?|tab(le)?|plot|image|img|pic(ture)?|tikz)s?[/_.\d-]|\.(tikz|pgf|\w+_tex|\w+_t)\.$",
    re.IGNORECASE,
)


def scan_file(scan: Scanner, path: str, folders: tuple[str, ...], package: bool = False) -> bool:
    """Scan a file in place. False if it cannot be read."""
    files, again = scan.files, path in scan.files.hashes
    raw = files.read(path)
    if raw is None:
        return False
    if any(file.source.path == path for file in scan.open_files):
        return True
    files.inputs += 1
    files.characters += len(raw)
    files.reread += len(raw) * again
    scan.allowance += len(raw) * limits.ALLOWANCE_PER_CHARACTER * (not again)
    if len(scan.open_files) > limits.INPUT_DEPTH:
        scan.refuse(f"inputs nest more than {limits.INPUT_DEPTH} deep")
    if files.inputs > limits.INPUTS or files.reread > limits.REREAD_CHARACTERS:
        scan.refuse(
            f"more than {limits.INPUTS:,} inputs, or {limits.REREAD_CHARACTERS:,} characters input again;"
            " does each file input the next one twice?"
        )
    if files.characters > limits.PAPER_CHARACTERS:
        scan.refuse(f"the paper is longer than {limits.PAPER_CHARACTERS:,} characters; exclude some of it")
    if scan.open_files:
        scan.open_files[-1].write(scan.open_files[-1].position)
    # TeX ends every file's last line, whether or not the editor did.
    raw += "" if raw.endswith("\n") else "\n"
    file = FileFrame(lex(path, raw, scan.declared.literal), raw, scan.tape, folders, package)
    file.outer_doubts = scan.doubts
    scan.open_files.append(file)
    try:
        scan.run(file)
    finally:
        scan.open_files.pop()
    file.write(file.position if scan.ended else file.stop)
    return True


def _find(scan: Scanner, frame: Frame, name: str, suffixes: tuple[str, ...], *first: str) -> str | None:
    here = posixpath.dirname(frame.file.source.path)
    listed = (
        re.findall(r"\{([^{}]*)\}", own.body[:300]) if (own := scan.macros.current.get("input@path")) else ()
    )
    added = [posixpath.join(scan.files.folders[0], folder) for folder in listed]
    return scan.files.library.find(name, dict.fromkeys((*first, *frame.file.folders, *added, here)), suffixes)


def _file_name(scan: Scanner, text: str) -> str:
    stem = posixpath.splitext(posixpath.basename(scan.files.root))[0]
    name = re.sub(r"\\jobname\s*", lambda _: stem, scan.macros.plain(text))
    name = re.sub(r"\\currfiledir\s*", "", name)  # the current file's folder is searched anyway
    return re.sub(r'["{}]|\\(?:string|detokenize|subfix)\s*|\\(?=_)', "", name).strip()


def _include(scan: Scanner, frame: Frame, name: str, path: str | None, folders: tuple[str, ...]) -> None:
    frame.cut(frame.start, frame.position)
    excluded = path is not None and is_excluded(path, scan.files.library.exclude)
    if path and not excluded and scan_file(scan, path, folders, frame.file.package):
        return
    if path or not (frame.file.package or _OF_TEX.fullmatch(name) or "#" in name):
        _note_unread(scan, frame, name, path, folders[0])


def _note_unread(scan: Scanner, frame: Frame, name: str, path: str | None, folder: str) -> None:
    """`path` is the file if there is one: it is excluded, or a link that leads out."""
    # A generated file is in no commit, and excluding it is how an author says so.
    meant = [
        posixpath.normpath(posixpath.join(at, name + end)) for at in (folder, "") for end in ("", ".tex")
    ]
    if excluded := next(
        (one for one in ([path] if path else meant) if is_excluded(one, scan.files.library.exclude)), None
    ):
        scan.declared.unread.append(Unread(excluded, "excluded", *frame.file.place))
    else:
        outside = path or leaves_tree(name if name[:1] != "." else posixpath.normpath(f"./{folder}/{name}"))
        scan.declared.unread.append(Unread(name, "outside" if outside else "missing", *frame.file.place))
    if not _STAMP.search(name):
        holds = "definitions" if not scan.in_body else "floats" if _FLOAT.search(f"{name}.") else "text"
        scan.mark(frame, "unread", holds)
        scan.declared.lacks_definitions |= not scan.in_body


def _input(scan: Scanner, frame: Frame) -> None:
    frame.option()
    typed = frame.word() or (frame.name.endswith("input") and (bare := frame.take(_BARE_NAME)) and bare[0])
    if not typed:
        return
    scan.declared.varies |= "\\" in typed
    name = _file_name(scan, typed)
    path = _find(scan, frame, name, TEX_SUFFIXES)
    own = (posixpath.dirname(path),) if path and frame.name.startswith("subfile") else ()
    _include(scan, frame, name, path, own + frame.file.folders)


def _import(scan: Scanner, frame: Frame) -> None:
    frame.symbol()
    folder, file = _file_name(scan, frame.word()), _file_name(scan, frame.word())
    if file:
        name = posixpath.join(folder, file)
        path = _find(
            scan, frame, name, TEX_SUFFIXES, *(() if "sub" in frame.name else scan.files.folders[:1])
        )
        own = ("/".join(path.split("/")[: -1 - file.count("/")]),) if path else ()
        _include(scan, frame, name, path, tuple(dict.fromkeys(own + frame.file.folders)))


def _if_file_exists(scan: Scanner, frame: Frame) -> None:
    name, then_input = _file_name(scan, frame.word()), frame.name == "InputIfFileExists"
    path = _find(scan, frame, name, TEX_SUFFIXES)
    choose(scan, frame, path is not None)
    if path and then_input:
        frame.start = frame.position
        _include(scan, frame, name, path, frame.file.folders)


def _load(scan: Scanner, frame: Frame, name: str, suffix: str) -> bool:
    """Read a package or class if it is the paper's own."""
    path = _find(scan, frame, name, (suffix,))
    if path is None and "/" in name and "\\" not in name:  # TeX's own packages are never named by a path
        _note_unread(scan, frame, name + suffix, None, frame.file.folders[0])
    if path is None or path in scan.files.hashes or is_excluded(path, scan.files.library.exclude):
        return path is not None
    return scan_file(scan, path, frame.file.folders, package=True)


def _use_package(scan: Scanner, frame: Frame) -> None:
    typed = frame.word() if frame.name == "PassOptionsToPackage" else frame.optional_word()
    options = [key for key, value in settings(typed).items() if value.text != "false"]
    for name in _file_name(scan, frame.word()).split(","):
        scan.declared.packages |= {name.strip(), *(f"{name.strip()}:{key}" for key in options)}
        if not scan.in_body and frame.name != "PassOptionsToPackage":
            _load(scan, frame, name.strip(), ".sty")
            if name.strip() == "complexity":  # it loads the author's own classes from this file
                _load(scan, frame, "mycomplexity", ".sty")
            declare_package(scan, frame, name.strip())


def _document_class(scan: Scanner, frame: Frame) -> None:
    options, name = settings(frame.optional_word()), _file_name(scan, frame.word())
    if scan.in_body and len(scan.open_files) == 1 and scan.declared.has_body:
        return  # it is only quoted
    if scan.in_body:
        # A subfile or a stand-alone figure: its preamble is not part of the paper.
        if frame is frame.file and (begin := BEGIN_DOCUMENT.search(frame.code, frame.position)):
            frame.cut(frame.start, begin.end())
            frame.position, frame.file.subfile = begin.end(), True
        else:
            scan.spend(len(frame.code) - frame.position)
        return
    scan.declared.document_class = name
    if name == "subfiles" or not (
        declare_class(scan, frame, name, options) or _load(scan, frame, name, ".cls")
    ):
        scan.distrust(frame, ("equation", "figure", "table"))


def _end_input(scan: Scanner, frame: Frame) -> None:
    file = frame.file
    if scan.doubts <= file.outer_doubts:
        frame.cut(frame.start, frame.position)
        file.stop = min(file.stop, file.code.find("\n", file.position) + 1 or file.stop)


def _bibliography(scan: Scanner, frame: Frame) -> None:
    frame.option()
    for name in filter(None, map(str.strip, _file_name(scan, frame.word()).split(","))):
        path = _find(scan, frame, name, (".bib", "") if "." in name else (".bib",))
        readable = (
            path and not is_excluded(path, scan.files.library.exclude) and scan.files.read(path) is not None
        )
        scan.declared.bibliographies.append(path if readable else None)


def _external_document(scan: Scanner, frame: Frame) -> None:
    scan.declared.external_prefixes.add(frame.optional_word())


INPUTS: dict[str, Handler] = {
    **dict.fromkeys(
        ("input", "@input", "@@input", "include", "subfile", "subfileinclude", "includestandalone"), _input
    ),
    **dict.fromkeys(
        ("import", "subimport", "inputfrom", "subinputfrom", "includefrom", "subincludefrom"), _import
    ),
    **dict.fromkeys(("IfFileExists", "InputIfFileExists"), _if_file_exists),
    **dict.fromkeys(
        ("usepackage", "RequirePackage", "RequirePackageWithOptions", "PassOptionsToPackage"), _use_package
    ),
    **dict.fromkeys(("documentclass", "documentstyle", "LoadClass", "LoadClassWithOptions"), _document_class),
    **dict.fromkeys(("bibliography", "addbibresource", "addglobalbib", "bibselect"), _bibliography),
    **dict.fromkeys(("externaldocument", "externalcitedocument", "zexternaldocument"), _external_document),
    "endinput": _end_input,
}
