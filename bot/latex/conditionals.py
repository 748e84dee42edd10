"""Conditionals. A branch is dead only when we can decide the test; otherwise both are read."""

import re
from collections.abc import Container
from contextlib import nullcontext

from bot.latex.cursor import Argument
from bot.latex.decisions import COMMAND, decide, expression, is_defined, known_text, negated, same_text
from bot.latex.frames import Frame
from bot.latex.macros import NO_VALUE, Macro, Meaning
from bot.latex.scanner import PREAMBLE_MARKS, Handler, Scanner
from bot.latex.words import words

_BOUNDARY = re.compile(r"\\(?:\\|newif\s*\\[a-zA-Z@]+|([a-zA-Z@]+))")
_PRIMITIVE = re.compile(r"if(|x|num|dim|odd|case|cat|defined|csname|[hvm]mode|inner|void|[hv]box|eof)")
_HIDING = re.compile(
    r"\\(?P<switch>(?!iff\b)if[a-zA-Z]*)(?P<then>.*?)(?:\\else\b(?P<otherwise>.*?))?\\fi\b"
    r"|\\(?P<macro>[a-zA-Z]+)(?:\[[^]]*\])?\{(?:[^{}]|\{[^{}]*\})*\}",
    re.DOTALL,
)
_BRANCH = r"((?:(?!\\(?:if|else\b|fi\b)).)*+)"
_INNERMOST = re.compile(rf"\\(if[a-zA-Z]+)\b{_BRANCH}(?:\\else\b{_BRANCH})?\\fi\b", re.DOTALL)
_BUILT_SWITCH = re.compile(r"(\\?[a-zA-Z@]+?) ?(true|false)\\endcsname")
_MOST_GROUPS = 4
_LONGEST_TITLE = 600


def _is_conditional(scan: Scanner, name: str, code: str, end: int, guess: bool = True) -> bool:
    if name in scan.switches or _PRIMITIVE.fullmatch(name):
        return True
    # Commands such as \ifthenelse take their branches in braces and have no \fi.
    unknown = guess and name not in scan.macros.current and name not in BRANCHES
    return name.startswith("if") and name != "iff" and unknown and not code.startswith("{", end)


def branch_end(scan: Scanner, code: str, start: int, *stops: str) -> re.Match[str] | None:
    """The next \\fi or other stop. An unknown \\if... is taken for a conditional if that leaves one."""
    for guess in (True, False):
        depth = 0
        for match in _BOUNDARY.finditer(code, start):
            name = match[1] or ""
            meaning = macro.alias if (macro := scan.macros.current.get(name)) else name
            if depth == 0 and meaning in ("fi", *stops):
                return match
            depth += -1 if meaning == "fi" else _is_conditional(scan, name, code, match.end(), guess)
        scan.spend(len(code) - start)
    return None


def conditional(scan: Scanner, frame: Frame) -> None:
    if not _is_conditional(scan, frame.name, frame.code, frame.position):
        _if_unknown(scan, frame)
        return
    value = decide(scan, frame)
    frame.tested()
    if frame.code.endswith("\\unless", 0, frame.start):
        value, frame.start = negated(value), frame.start - len("\\unless")
    end = branch_end(scan, frame.code, frame.position, "else") if value is False else None
    if end:
        if frame.name != "iffalse":
            scan.note_hidden(frame.code[frame.position : end.start()])
        frame.position = end.end()
    decided = bool(value or end)
    if decided:
        frame.cut(frame.start, frame.position)
    if not end or end[1] == "else":
        scan.conditions.append(decided)
        scan.doubts += not decided


def _else(scan: Scanner, frame: Frame) -> None:
    if scan.conditions[-1:] == [True] and (end := branch_end(scan, frame.code, frame.position)):
        scan.note_hidden(frame.code[frame.position : end.start()])
        frame.position = end.end()
        _fi(scan, frame)


def _fi(scan: Scanner, frame: Frame) -> None:
    if not scan.conditions:
        return
    if scan.conditions.pop():
        frame.cut(frame.start, frame.position)
    else:
        scan.doubts -= 1


def set_switch(scan: Scanner, name: str, value: bool | None) -> None:
    stem = name.removeprefix("if")
    if name not in scan.switches:
        for command in (name, f"{stem}true", f"{stem}false"):
            scan.forget(command)
    scan.switches[name] = None if scan.doubts and scan.switches.get(name, value) != value else value
    # A macro that tests the switch means something else once it is flipped.
    state = {True: f"\\{stem}true", False: f"\\{stem}false", None: f"\\newif\\{name}"}[scan.switches[name]]
    file = scan.open_files[-1]
    scan.macros.history.setdefault(name, []).append(
        Meaning(file.opening(file.position), Macro(name, state, ""))
    )


def live_words(scan: Scanner, text: str) -> str:
    """A title, on one line, less what a switch or a macro such as \\ignore may keep out of print."""

    def live(match: re.Match[str]) -> str:
        if match["macro"]:
            macro = scan.macros.current.get(match["macro"])
            hides = macro and (macro.dropped or any(name.startswith("if") for name in macro.names))
            return "" if hides else match[0]
        value = scan.switches.get(match["switch"])
        return "" if value is None else match["then"] if value else match["otherwise"] or ""

    return " ".join(_HIDING.sub(live, text[:_LONGEST_TITLE]).split())


def live_definition(scan: Scanner, typed: str, settled: Container[str]) -> str:
    """A macro's definition, less the branches that are ruled out by switches that the body never flips."""

    def live(match: re.Match[str]) -> str:
        value = scan.switches.get(match[1]) if match[1] in settled else None
        return (
            match[0]
            if value is None
            else f"\\{match[1]}{match[2] * value}\\else{(match[3] or '') * (not value)}\\fi"
        )

    return _INNERMOST.sub(live, typed)


def _flip(scan: Scanner, frame: Frame, name: str, value: bool | None) -> None:
    """In the body, a switch keeps its new value to the end of the group or environment."""
    if scan.in_body and name in scan.switches and not frame.code.endswith("\\global", 0, frame.start):
        earlier = scan.switches[name]
        scan.at_scope_end(frame, lambda _: set_switch(scan, name, earlier))
    set_switch(scan, name, None if scan.may_never_run(frame) else value)


def switch(scan: Scanner, frame: Frame) -> None:
    _flip(scan, frame, "if" + re.sub("(true|false)$", "", frame.name), frame.name.endswith("true"))


def _built_name(scan: Scanner, frame: Frame) -> None:
    if (built := frame.take(_BUILT_SWITCH)) and (name := f"if{known_text(scan, built[1])}") in scan.switches:
        _flip(scan, frame, name, built[2] == "true")


def _new_switch(scan: Scanner, frame: Frame) -> None:
    if frame.name != "newif":
        name = f"if{frame.word()}"
        set_switch(scan, name, scan.switches.get(name, False) if "provide" in frame.name else False)
    elif (command := frame.take(COMMAND)) and command[1] not in ("iftrue", "iffalse"):
        set_switch(scan, command[1], False)


def _set_named_switch(scan: Scanner, frame: Frame) -> None:
    name = frame.word()
    value = known_text(scan, frame.word()).lower() if frame.name.startswith("set") else frame.name
    _flip(scan, frame, f"if{name}", value.endswith("true") if value.endswith(("true", "false")) else None)


def _new_register(scan: Scanner, frame: Frame) -> None:
    if command := frame.take(COMMAND):
        scan.registers[command[0]] = "0"
        scan.forget(command[1])


def choose(scan: Scanner, frame: Frame, value: bool | None, sides: str = "TF") -> None:
    """Take the branches that follow in braces, and scan those that TeX may run."""
    tested = frame.position
    frame.tested()
    branches: dict[str, Argument | None] = {side: frame.argument() for side in sides}
    if None in branches.values():
        frame.position = tested
    elif value is None:
        with scan.doubting():
            for branch in filter(None, branches.values()):
                scan.run_within(frame, branch)
    else:
        live, dead = (branches.get(side) for side in ("TF" if value else "FT"))
        scan.note_hidden(dead.text if dead else "")
        frame.cut(frame.start, live.start if live else frame.position)
        if live:
            scan.run_within(frame, live)
            frame.cut(live.end, frame.position)


def _if_then_else(scan: Scanner, frame: Frame) -> None:
    choose(scan, frame, expression(scan, frame, frame.word()))


def _if_equal(scan: Scanner, frame: Frame) -> None:
    sides = [side.text if (side := frame.argument()) else "#" for _ in range(2)]
    choose(
        scan,
        frame,
        None if frame.name == "ifstrequal" and "\\" in "".join(sides) else same_text(scan, *sides),
    )


def _if_named_switch(scan: Scanner, frame: Frame) -> None:
    value = scan.switches.get(f"if{frame.word()}")
    choose(scan, frame, negated(value) if frame.name.startswith("not") else value)


def _if_defined(scan: Scanner, frame: Frame) -> None:
    command = frame.argument()
    value = is_defined(scan, frame, command.text) if command else None
    choose(scan, frame, negated(value) if "undef" in frame.name else value)


def _if_argument(scan: Scanner, frame: Frame) -> None:
    test = frame.name.rstrip("TF")
    given = argument.text.strip() if (argument := frame.argument()) else ""
    values = {
        "IfBoolean": given == "\\BooleanTrue",
        "IfValue": given != NO_VALUE,
        "IfNoValue": given == NO_VALUE,
    }
    choose(scan, frame, None if "#" in given else values[test], frame.name.removeprefix(test))


def _if_unknown(scan: Scanner, frame: Frame) -> None:
    """A test whose branches are some of the groups that follow."""
    frame.symbol("[" if frame.name == "@ifnextchar" else "*")
    for _ in range(_MOST_GROUPS):
        if group := frame.group():
            with scan.doubting():
                scan.run_within(frame, group)


def _if_version(scan: Scanner, frame: Frame) -> None:
    choose(scan, frame, frame.word() not in scan.declared.dead_environments, "T")


def _at_start_or_end(scan: Scanner, frame: Frame) -> None:
    """Most of these hooks only set things up. One with a heading or a whole environment is text to read."""
    if not (code := frame.group()):
        return
    marks, ranges = len(scan.tape.marks), len(scan.early_text)
    early, start = not (scan.in_body or frame.file.package), frame.opening(code.start)
    if early:
        scan.early_text.append((start, -1))
    # What runs at the end is met here out of order, so the counters that it steps are lost.
    with scan.doubting() if frame.name == "AtEndDocument" else nullcontext():
        scan.run_within(frame, code)
    if early:
        made = scan.tape.marks[marks:]
        kinds = {mark.kind for mark in made}
        if "heading" in kinds or {"begin", "end"} <= kinds:
            scan.early_text[ranges:] = [(start, frame.closing(code.end))]
        else:
            del scan.early_text[ranges:]
            scan.tape.marks[marks:] = [mark for mark in made if mark.kind in PREAMBLE_MARKS]


def _hook(scan: Scanner, frame: Frame) -> None:
    """Code that is added to a command or environment, to run at some other time."""
    frame.option()
    frame.argument()
    if frame.name.endswith("patchcmd"):
        frame.argument()
    frame.option()
    choose(scan, frame, None, "T")


def _quoted(scan: Scanner, frame: Frame) -> None:
    frame.argument()


SWITCHED: dict[str, Handler] = {
    **dict.fromkeys(("iftoggle", "nottoggle", "ifbool", "notbool"), _if_named_switch),
    **dict.fromkeys(
        ("setboolean", "setbool", "settoggle", "booltrue", "boolfalse", "toggletrue", "togglefalse"),
        _set_named_switch,
    ),
    "boolean": lambda scan, frame: None,
    "processifversion": _if_version,
}
BRANCHES: dict[str, Handler] = {
    **SWITCHED,
    **{verb + kind: _new_switch for verb in ("new", "provide") for kind in ("boolean", "bool", "toggle")},
    **dict.fromkeys(("ifdefstring", "ifstrequal", "IfStrEq"), _if_equal),
    **dict.fromkeys(
        words("AtBeginDocument AtEndDocument AtEndPreamble AfterPreamble AtEndOfPackage"), _at_start_or_end
    ),
    **dict.fromkeys(("ifdef", "ifundef", "ifcsdef", "ifcsundef", "@ifundefined"), _if_defined),
    **dict.fromkeys(("ifstrempty", "ifblank", "DeclareOption", "opt", "tagged", "untagged"), _if_unknown),
    **{
        f"If{test}{sides}": _if_argument
        for test in ("Boolean", "Value", "NoValue")
        for sides in ("T", "F", "TF")
    },
    **dict.fromkeys(
        words(
            """pretocmd apptocmd patchcmd xpretocmd xapptocmd xpatchcmd g@addto@macro appto preto
            AddToHook AtBeginEnvironment AtEndEnvironment BeforeBeginEnvironment AfterEndEnvironment
            newcolumntype"""
        ),
        _hook,
    ),
    **dict.fromkeys(("string", "cmd", "meaning", "detokenize", "pdfstringdefDisableCommands"), _quoted),
    **dict.fromkeys(("ifthenelse", "ifboolexpr"), _if_then_else),
    "newif": _new_switch,
    "newcount": _new_register,
    "csname": _built_name,
    "else": _else,
    "fi": _fi,
}
