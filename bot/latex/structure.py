"""Commands that mark environments, headings, labels, references and citations."""

import re

from bot.latex import limits
from bot.latex.cursor import Argument, settings
from bot.latex.frames import Frame
from bot.latex.scanner import Handler, Scanner

LEVELS = {
    "part": -1,
    "chapter": 0,
    "section": 1,
    "subsection": 2,
    "subsubsection": 3,
    "paragraph": 4,
    "subparagraph": 5,
}
REFERENCES = [
    "ref",
    "eqref",
    "pageref",
    "autoref",
    "Autoref",
    "autopageref",
    "nameref",
    "Nameref",
    "vref",
    "Vref",
    "vpageref",
    "cref",
    "Cref",
    "cpageref",
    "Cpageref",
    "labelcref",
    "namecref",
    "nameCref",
    "lcnamecref",
    "crefrange",
    "Crefrange",
    "thref",
    "subref",
    "zcref",
    "zref",
    "prettyref",
    "fref",
    "Fref",
    "refeq",
    "hyperref",
    "uses",
]
_PROGRESS_NOTES = ("lean", "leanok", "mathlibok", "notready", "discussion")
BLUEPRINT = ("uses", "proves", *_PROGRESS_NOTES)
_CITATIONS = [
    "cite",
    "Cite",
    "citep",
    "citet",
    "Citep",
    "Citet",
    "citealt",
    "citealp",
    "citeauthor",
    "Citeauthor",
    "citeyear",
    "citeyearpar",
    "citenum",
    "citetitle",
    "parencite",
    "Parencite",
    "textcite",
    "Textcite",
    "autocite",
    "Autocite",
    "footcite",
    "footfullcite",
    "fullcite",
    "smartcite",
    "supercite",
    "cites",
    "parencites",
    "textcites",
    "autocites",
    "ocite",
    "citeN",
    "shortcite",
    "nocite",
]
# A paper that redefines one of these changes how it looks, and that is all.
STANDARD_ENVIRONMENTS = {
    "proof",
    "abstract",
    "equation",
    "figure",
    "table",
    "enumerate",
    "itemize",
    "thebibliography",
}
_LABELLED_BY_OPTION = {"tcolorbox", "restatable"}
_WORD_BEFORE = re.compile(r"(?<![\w\\-])([^\W\d_]{3,}|[^\W\d_]{2,4}\.)(?:[\s~]|\\[\s,])*$")
_BIB_ENTRY = re.compile(r"@\s*[a-zA-Z]+\s*[{(]\s*([^\s,{}]+)\s*,")


def _begin(scan: Scanner, frame: Frame) -> None:
    name = scan.macros.plain(frame.word())
    if name == "document":
        _begin_document(scan, frame)
    elif name in scan.declared.dead_environments and (end := _end_of(scan, frame, name)):
        scan.declared.varies |= name != "comment"
        frame.position = end
        frame.cut(frame.start, end)
    elif name and "#" not in name:
        if name == "abstract" and not scan.in_body and not frame.file.package:
            scan.early_abstracts.append((frame.opening(frame.start), -1))
        if name.startswith("filecontents") and frame is frame.file and (end := _end_of(scan, frame, name)):
            scan.declared.bibliography_keys.update(
                _BIB_ENTRY.findall(frame.file.source.text, frame.start, end)
            )
        _open_scope(scan, name)
        _begin_environment(scan, frame, name)


def _end_of(scan: Scanner, frame: Frame, name: str) -> int:
    end = re.compile(rf"\\end\s*\{{{re.escape(name)}\}}").search(frame.code, frame.position)
    if not end:
        scan.spend(len(frame.code) - frame.position)
    return end.end() if end else 0


def _begin_document(scan: Scanner, frame: Frame) -> None:
    start = frame.opening(frame.start) if scan.in_body else 0
    if not scan.in_body:
        for low, high in scan.early_abstracts:
            if high >= 0:
                scan.tape.cuts.append((start, low))
                start = high
    scan.tape.cuts.append((start, frame.closing(frame.position)))
    scan.in_body = scan.declared.has_body = True


def _begin_environment(scan: Scanner, frame: Frame, name: str) -> None:
    after_name = frame.position
    option = frame.option()
    title = " ".join(option.text.split()) if option else ""
    theorem, macro = scan.declared.theorems.get(name), scan.macros.current.get(f"{{{name}}}")
    labels: list[tuple[str, Argument]] = []
    shown, command = name, ""
    if name.rstrip("*") == "restatable":
        shown, command = frame.word(), frame.word()
        scan.declared.restatable.add(command)
        scan.forget(command)
    elif theorem and theorem.label_prefix is not None:
        title, key = frame.word(), frame.group()
        if key and key.text.strip():
            labels.append((f"{theorem.label_prefix}:".lstrip(":") + key.text.strip(), key))
    elif "proof" in name.lower() and name != "proof" and not (macro and macro.parameters == ()):
        title = frame.word() or title
    if option and "=" in title and (theorem or name in scan.declared.literal or name in _LABELLED_BY_OPTION):
        options = settings(option.text)
        if key := options.get("label"):
            labels.append((key.text, Argument("", option.start + key.start, option.start + key.end)))
        if restate := options.get("restate"):
            command = restate.text
            scan.declared.restatable.add(command)
        if options.keys() & {"label", "name", "note", "restate"}:
            title = next((options[key].text for key in ("name", "note") if key in options), "")
    scan.mark(frame, "begin", name, title, shown, command)
    for label, key in labels:
        frame.key(key.start, key.end)
        scan.mark(frame, "label", label)
    frame.position = after_name
    if macro and not theorem and name not in STANDARD_ENVIRONMENTS and scan.hides_structure(macro):
        scan.call(frame, macro)


def _end(scan: Scanner, frame: Frame) -> None:
    name = scan.macros.plain(frame.word())
    if name == "document":
        frame.cut(frame.start, frame.position)
        if frame.file.subfile:
            frame.file.stop = frame.file.position
        else:
            scan.ended = scan.in_body and not scan.doubts
    elif name and "#" not in name:
        macro = scan.macros.current.get(f"{{{name}}}")
        own = macro and name not in scan.declared.theorems and name not in STANDARD_ENVIRONMENTS
        if macro and own and scan.expands(macro) and scan.hides_structure(macro):
            scan.expand(frame, macro, macro.ending, [])
        scan.mark(frame, "end", name)
        _close_scope(scan, frame, name)
        if name == "abstract" and scan.early_abstracts and scan.early_abstracts[-1][1] < 0:
            scan.early_abstracts[-1] = scan.early_abstracts[-1][0], frame.closing(frame.position)


def _open_scope(scan: Scanner, name: str) -> None:
    if scan.in_body:
        scan.scopes.append((name, []))
    if len(scan.scopes) > limits.ENVIRONMENT_DEPTH:
        scan.refuse(f"environments nest more than {limits.ENVIRONMENT_DEPTH} deep; is an \\end missing?")


def _close_scope(scan: Scanner, frame: Frame, name: str) -> None:
    closed = not any(opened == name for opened, _ in reversed(scan.scopes))
    while not closed:
        opened, restorers = scan.scopes.pop()
        for restore in reversed(restorers):
            restore(frame.closing(frame.position))
        closed = opened == name


def _abstract(scan: Scanner, frame: Frame) -> None:
    """Some classes take the abstract as an argument, often in the preamble."""
    if frame.file.package or not (text := frame.group()):
        return
    early, start, end = not scan.in_body, frame.opening(frame.start), frame.position
    if early:
        scan.early_abstracts.append((start, -1))
    frame.position = text.start
    scan.mark(frame, "begin", "abstract", "", "abstract", "")
    scan.run_within(frame, text)
    frame.start, frame.position = text.end, end
    scan.mark(frame, "end", "abstract")
    if early:
        scan.early_abstracts[-1] = start, frame.closing(end)


def _heading(scan: Scanner, frame: Frame) -> None:
    level = {"addchap": "chapter", "addsec": "section"}.get(frame.name, frame.name)
    starred = frame.symbol() or level != frame.name
    frame.option()
    if title := frame.group():
        scan.mark(frame, "heading", level, " ".join(title.text.split()), "*" * starred)
        frame.position = title.start


def _label(scan: Scanner, frame: Frame) -> None:
    frame.option()
    if (key := frame.group()) and "#" not in key.text:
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


def _citation(scan: Scanner, frame: Frame) -> None:
    frame.symbol()
    after_name = frame.position
    while True:
        frame.option()
        frame.option()
        keys = frame.word()
        for key in map(str.strip, scan.macros.plain(keys).split(",")):
            if key.lstrip("*") and not re.search(r"[#\\]", key):
                scan.mark(frame, "cite", key.lstrip("*"), frame.name)
        if not (keys and frame.name.endswith("cites") and frame.code.startswith(("[", "{"), frame.position)):
            break
    frame.position = after_name  # a note may hold a reference


def _bibliography_item(scan: Scanner, frame: Frame) -> None:
    frame.symbol()
    frame.option()
    scan.declared.bibliography_keys.add(scan.macros.plain(frame.word()))


def _title(scan: Scanner, frame: Frame) -> None:
    after_name = frame.position
    frame.option()
    scan.declared.title = scan.declared.title or frame.word()
    frame.position = after_name


def _tag(scan: Scanner, frame: Frame) -> None:
    after_name = frame.position
    frame.symbol()
    tag = frame.word() if frame.name == "tag" else ""
    ends_row = frame.depth and frame.symbol("\\\\")  # as in \newcommand{\nn}{\nonumber\\}
    scan.mark(frame, "tag", tag, "row" if ends_row else "")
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
    "begin": _begin,
    "end": _end,
    "abstract": _abstract,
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
    **dict.fromkeys(("footnote", "subfloat", "subfigure", "subcaptionbox"), _aside),
    **dict.fromkeys(_PROGRESS_NOTES, _progress_note),
    "begingroup": lambda scan, frame: _open_scope(scan, ""),
    "endgroup": lambda scan, frame: _close_scope(scan, frame, ""),
}
