"""Conditionals. A branch is dead only when we can decide the test; otherwise both are read."""

import operator
import re

from bot.latex.cursor import Argument
from bot.latex.frames import Frame
from bot.latex.macros import NO_VALUE, Macro, Meaning
from bot.latex.scanner import Handler, Scanner
from bot.latex.words import words

_BOUNDARY = re.compile(r"\\(?:\\|newif\s*\\[a-zA-Z@]+|([a-zA-Z@]+))")
_PRIMITIVE = re.compile(r"if(|x|num|dim|odd|case|cat|defined|csname|[hvm]mode|inner|void|[hv]box|eof)")
_COMMAND = re.compile(r"\\([a-zA-Z@]+)")
_COMPARISON = re.compile(r"(-?\d{1,9}|\\[a-zA-Z]+)\s*([<=>])\s*(-?\d{1,9}|\\[a-zA-Z]+)")
_DIGITS = re.compile(r"(\d)(\d|\s)")
_HIDING = re.compile(
    r"\\(?P<switch>if[a-zA-Z]{2,})(?P<then>.*?)(?:\\else\b(?P<otherwise>.*?))?\\fi\b"
    r"|\\(?P<macro>[a-zA-Z]+)(?:\[[^]]*\])?\{(?:[^{}]|\{[^{}]*\})*\}",
    re.DOTALL,
)
_LONGEST_TITLE = 600
_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def _is_conditional(scan: Scanner, name: str, code: str, end: int) -> bool:
    if name in scan.switches or _PRIMITIVE.fullmatch(name):
        return True
    # Commands such as \ifthenelse take their branches in braces and have no \fi.
    unknown = name not in scan.macros.current and name not in BRANCHES
    return name.startswith("if") and name != "iff" and unknown and not code.startswith("{", end)


def branch_end(scan: Scanner, code: str, start: int, at_else: bool) -> re.Match[str] | None:
    depth = 0
    for match in _BOUNDARY.finditer(code, start):
        name = match[1] or ""
        if depth == 0 and (name == "fi" or (at_else and name == "else")):
            return match
        depth += -1 if name == "fi" else _is_conditional(scan, name, code, match.end())
    scan.spend(len(code) - start)
    return None


def _compare(scan: Scanner, match: re.Match[str] | None) -> bool | None:
    left, right = (_known_text(scan, match[side]) if match else "" for side in (1, 3))
    if match and all(re.fullmatch(r"-?\d{1,9}", side) for side in (left, right)):
        return bool(_RELATIONS[match[2]](int(left), int(right)))
    return None


def _known_text(scan: Scanner, text: str) -> str:
    macro = scan.macros.current.get(text.strip()[1:])
    return text if macro and macro.doubtful else scan.macros.plain(text)


def _is_defined(scan: Scanner, name: str) -> bool | None:
    """Never False: a package, or the command that starts TeX, may define what we do not see."""
    macro = scan.macros.current.get(name.strip().lstrip("\\"))
    return True if macro and not macro.doubtful and macro.alias not in ("relax", "undefined") else None


def _negated(value: bool | None) -> bool | None:
    return None if value is None else not value


def _decide(scan: Scanner, frame: Frame) -> bool | None:
    if frame.name in scan.switches:
        return scan.switches[frame.name]
    if frame.name == "ifnum":
        return _compare(scan, frame.take(_COMPARISON))
    if frame.name == "if" and (digits := frame.take(_DIGITS)):
        return digits[1] == digits[2]
    if frame.name == "ifdefined" and (command := frame.take(_COMMAND)):
        return _is_defined(scan, command[1])
    if frame.name == "ifx":
        names = [command[1] for _ in range(2) if (command := frame.take(_COMMAND))]
        others = [name for name in names if name not in ("undefined", "@undefined")]
        return _negated(_is_defined(scan, others[0])) if len(names) == 2 and len(others) == 1 else None
    return None


def conditional(scan: Scanner, frame: Frame) -> None:
    if not _is_conditional(scan, frame.name, frame.code, frame.position):
        return
    value = _decide(scan, frame)
    if frame.code.endswith("\\unless", 0, frame.start):
        value, frame.start = _negated(value), frame.start - len("\\unless")
    end = branch_end(scan, frame.code, frame.position, at_else=True) if value is False else None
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
    if scan.conditions[-1:] == [True] and (
        end := branch_end(scan, frame.code, frame.position, at_else=False)
    ):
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
    """A title, on one line, less what a switch or a macro such as \\ignore keeps out of print."""

    def live(match: re.Match[str]) -> str:
        if match["macro"]:
            macro = scan.macros.current.get(match["macro"])
            return "" if macro and macro.discards else match[0]
        value = scan.switches.get(match["switch"])
        return match[0] if value is None else match["then"] if value else match["otherwise"] or ""

    return " ".join(_HIDING.sub(live, text[:_LONGEST_TITLE]).split())


def switch(scan: Scanner, frame: Frame) -> None:
    # In a package, braces around it mean an option or a hook that may never run.
    deferred = frame.file.package and frame.enclosing(frame.start)
    name = "if" + re.sub("(true|false)$", "", frame.name)
    set_switch(scan, name, None if deferred else frame.name.endswith("true"))


def _new_switch(scan: Scanner, frame: Frame) -> None:
    if frame.name != "newif":
        set_switch(scan, f"if{frame.word()}", False)
    elif (command := frame.take(_COMMAND)) and command[1] not in ("iftrue", "iffalse"):
        set_switch(scan, command[1], False)


def _set_named_switch(scan: Scanner, frame: Frame) -> None:
    name = frame.word()
    value = _known_text(scan, frame.word()).lower() if frame.name.startswith("set") else frame.name
    set_switch(
        scan, f"if{name}", True if value.endswith("true") else False if value.endswith("false") else None
    )


def choose(scan: Scanner, frame: Frame, value: bool | None, sides: str = "TF") -> None:
    """Take the branches that follow in braces, and scan those that TeX may run."""
    tested = frame.position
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
    test = frame.word()
    value = _compare(scan, _COMPARISON.fullmatch(test))
    if match := re.fullmatch(r"(\\(?:not|NOT) ?)?\\boolean ?\{(\w+)\}", test):
        value = scan.switches.get(f"if{match[2]}")
        value = _negated(value) if match[1] else value
    elif match := re.fullmatch(r"\\(?:equal ?\{([^{}]*)\} ?|isempty ?)\{([^{}]*)\}", test):
        left, right = _known_text(scan, match[1] or ""), _known_text(scan, match[2])
        value = None if "\\" in left + right else left == right
    choose(scan, frame, value)


def _if_named_switch(scan: Scanner, frame: Frame) -> None:
    value = scan.switches.get(f"if{frame.word()}")
    choose(scan, frame, _negated(value) if frame.name.startswith("not") else value)


def _if_defined(scan: Scanner, frame: Frame) -> None:
    command = frame.argument()
    value = _is_defined(scan, command.text) if command else None
    choose(scan, frame, _negated(value) if "undef" in frame.name else value)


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
    frame.symbol()
    frame.argument()
    choose(scan, frame, None, "T" if frame.name == "DeclareOption" else "TF")


def _hook(scan: Scanner, frame: Frame) -> None:
    """Code that is added to a command or environment, to run at some other time."""
    frame.option()
    frame.argument()
    if frame.name.endswith("patchcmd"):
        frame.argument()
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
}
BRANCHES: dict[str, Handler] = {
    **SWITCHED,
    **dict.fromkeys(("newif", "newboolean", "provideboolean", "newbool", "newtoggle"), _new_switch),
    **dict.fromkeys(("ifdef", "ifundef", "ifcsdef", "ifcsundef", "@ifundefined"), _if_defined),
    **dict.fromkeys(
        ("@ifpackageloaded", "@ifclassloaded", "ifstrempty", "ifblank", "DeclareOption"), _if_unknown
    ),
    **{
        f"If{test}{sides}": _if_argument
        for test in ("Boolean", "Value", "NoValue")
        for sides in ("T", "F", "TF")
    },
    **dict.fromkeys(
        words(
            """pretocmd apptocmd patchcmd xpretocmd xapptocmd xpatchcmd g@addto@macro appto preto
            AddToHook AtBeginEnvironment AtEndEnvironment BeforeBeginEnvironment AfterEndEnvironment"""
        ),
        _hook,
    ),
    **dict.fromkeys(("string", "meaning", "detokenize"), _quoted),
    "ifthenelse": _if_then_else,
    "else": _else,
    "fi": _fi,
}
