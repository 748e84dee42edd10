"""The commands \\begin and \\end."""

import re

from bot.latex import limits
from bot.latex.conditionals import live_words
from bot.latex.cursor import Argument, settings
from bot.latex.frames import Expansion, Frame
from bot.latex.macros import HIDES, SHOWS, reachable
from bot.latex.scanner import Handler, Scanner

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
_BIB_ENTRY = re.compile(r"@\s*[a-zA-Z]+\s*[{(]\s*([^\s,{}]+)\s*,")


def _begin(scan: Scanner, frame: Frame) -> None:
    name = scan.macros.plain(frame.word())
    if name == "document":
        _begin_document(scan, frame)
    elif _is_dead(scan, frame, name) and (end := _end_of(scan, frame, name)):
        scan.declared.varies |= name != "comment"
        frame.position = end
        frame.cut(frame.start, end)
    elif name and "#" not in name:
        if name == "abstract" and not scan.in_body and not frame.file.package:
            scan.early_text.append((frame.opening(frame.start), -1))
        if name.startswith("filecontents") and frame is frame.file and (end := _end_of(scan, frame, name)):
            scan.declared.bibliography_keys.update(
                _BIB_ENTRY.findall(frame.file.source.text, frame.start, end)
            )
            frame.position = end
            frame.cut(frame.start, end)
            return
        known = name in scan.declared.literal or f"{{{name}}}" in scan.macros.current
        if "verbatim" in name.lower() and not known:  # a class's own, such as smallverbatim
            scan.declare_literal(name)
        _open_scope(scan, name)
        _begin_environment(scan, frame, name)


def _is_dead(scan: Scanner, frame: Frame, name: str) -> bool:
    macro = scan.macros.current.get(f"{{{name}}}")
    if name in scan.declared.dead_environments:
        return True
    # One that defines something may be saving its body for later.
    if (
        not (macro and macro.gate)
        or macro.doubtful
        or frame.depth
        or not scan.vocabulary.definers.isdisjoint(reachable(macro.name, scan.macros.current.get))
    ):
        return False
    marks, scopes, scan.gates = len(scan.tape.marks), scan.scopes[:], []
    scan.run(Expansion(frame, macro.gate, [], None))
    del scan.tape.marks[marks:]
    scan.scopes = scopes
    return scan.doubts in scan.gates if HIDES in macro.gate else not scan.gates


def _end_of(scan: Scanner, frame: Frame, name: str) -> int:
    end = re.compile(rf"\\end\s*\{{{re.escape(name)}\}}").search(frame.code, frame.position)
    if not end:
        scan.spend(len(frame.code) - frame.position)
    return end.end() if end else 0


def _begin_document(scan: Scanner, frame: Frame) -> None:
    start = frame.opening(frame.start) if scan.in_body else 0
    if not scan.in_body:
        for low, high in scan.early_text:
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
    elif name == "theoremEnd":  # of proof-at-the-end
        shown, title = frame.word(), frame.optional_word()
    elif theorem and theorem.label_prefix is not None:
        title, key = frame.word(), frame.group()
        if key and key.text.strip():
            labels.append((f"{theorem.label_prefix}:".lstrip(":") + key.text.strip(), key))
    elif "proof" in name.lower() and name != "proof" and not (macro and macro.parameters == ()):
        title = frame.word() or title
    if (
        option
        and "=" in option.text
        and (theorem or name in scan.declared.literal or name in _LABELLED_BY_OPTION)
    ):
        options = settings(option.text)
        if key := options.get("label"):
            labels.append((key.text, Argument("", option.start + key.start, option.start + key.end)))
        if restate := options.get("restate"):
            command = restate.text
            scan.declared.restatable.add(command)
        if options.keys() & {"label", "name", "note", "restate"} and "=" in title:
            title = next((options[key].text for key in ("name", "note") if key in options), "")
    scan.mark(frame, "begin", name, live_words(scan, title), shown, command)
    for label, key in labels:
        frame.key(key.start, key.end)
        scan.mark(frame, "label", label)
    frame.position = after_name
    if macro and not theorem and name not in STANDARD_ENVIRONMENTS and scan.hides_structure(macro):
        scan.call(frame, macro)


def _end(scan: Scanner, frame: Frame) -> None:
    name = scan.macros.plain(frame.word())
    if name == "document":
        # A listing that we did not know for one may quote a whole document.
        quoted = scan.scopes and (closed := _end_of(scan, frame, scan.scopes[-1][0]))
        if quoted and frame.code.find("\\end{document}", closed) > 0:
            return
        frame.cut(frame.start, frame.position)
        if frame.file.subfile:
            frame.file.stop = frame.file.position
        else:
            scan.ended = scan.in_body and not scan.doubts
    elif name and "#" not in name:
        macro = scan.macros.current.get(f"{{{name}}}")
        own = macro and name not in scan.declared.theorems and name not in STANDARD_ENVIRONMENTS
        if macro and own and scan.expands(macro) and scan.hides_structure(macro):
            scan.expand(frame, macro, macro.ending, scan.given.get(macro, []))
        scan.mark(frame, "end", name)
        _close_scope(scan, frame, name)
        if name == "abstract" and scan.early_text and scan.early_text[-1][1] < 0:
            scan.early_text[-1] = scan.early_text[-1][0], frame.closing(frame.position)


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
        scan.early_text.append((start, -1))
    frame.position = text.start
    scan.mark(frame, "begin", "abstract", "", "abstract", "")
    scan.run_within(frame, text)
    frame.start, frame.position = text.end, end
    scan.mark(frame, "end", "abstract")
    if early:
        scan.early_text[-1] = start, frame.closing(end)


BEGIN_END: dict[str, Handler] = {"begin": _begin, "end": _end, "abstract": _abstract}
GROUPS: dict[str, Handler] = {
    **{gate[1:-1]: lambda scan, frame: scan.gates.append(scan.doubts) for gate in (SHOWS, HIDES)},
    "begingroup": lambda scan, frame: _open_scope(scan, ""),
    "endgroup": lambda scan, frame: _close_scope(scan, frame, ""),
}
