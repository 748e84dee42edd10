"""Commands that define macros and environments."""

import re
from dataclasses import replace
from itertools import chain

from bot.latex.begin_end import STANDARD_ENVIRONMENTS
from bot.latex.conditionals import branch_end, set_switch
from bot.latex.cursor import Argument, Cursor
from bot.latex.frames import Frame
from bot.latex.macros import HIDES, NO_VALUE, SHOWS, Macro, Parameter
from bot.latex.scanner import Handler, Scanner
from bot.latex.structure import BLUEPRINT
from bot.latex.tape import Mark
from bot.latex.words import words

_NAME = re.compile(r"\\csname\s*(.{1,200}?)\s*\\endcsname|\\([a-zA-Z@]+|.)", re.DOTALL)
_PARAMETER_TEXT = re.compile(r"[^{}]{0,200}(?=\{)")
_LET_VALUE = re.compile(r"(?:=\s*)?(?:\\([a-zA-Z@]+|.)|[^\s}])", re.DOTALL)
_SPECIFIER = re.compile(r"[+!\s]*([a-zA-Z])")
_IF_FALSE = re.compile(r"\\iffalse(?![a-zA-Z])")
_INNER_END = re.compile(
    r"\\(?:csname\s*end([a-zA-Z*]+)\s*\\endcsname|end(?!csname|group|graf|list)([a-zA-Z]+))"
)
_SETS = re.compile(r"(?:def|let|command\*?|advance)\s*\{?\\([a-zA-Z]+)|(?<!ifnum)(?<!ifnum )\\([a-zA-Z]+) ?=")
_PRIVATE = re.compile(r"ignore|comment|hide|omit|remove|todo|^cut|^note", re.IGNORECASE)
_SWALLOWS = re.compile(r"\\comment(?![a-zA-Z])|\\setbox\s*(?:0|\\z@)\s*=?\s*\\[hv]box\s*\\bgroup")
_REQUIRED = Parameter("required")


def _command_name(frame: Frame) -> str:
    group = frame.group()
    match = _NAME.fullmatch(group.text.strip()) if group else frame.take(_NAME)
    name = (match[1] or match[2]) if match else ""
    return "" if name in ("expandafter", "csname", "noexpand") else name


def _typed(scan: Scanner, frame: Frame) -> str:
    """The definition in hand, less any text that it switches off for good."""
    code = frame.code[frame.start : frame.position]
    text = frame.file.source.text[frame.start : frame.position] if frame is frame.file else code
    parts, position = [], 0
    while (dead := _IF_FALSE.search(code, position)) and (end := branch_end(scan, code, dead.end(), "else")):
        parts.append(text[position : dead.end()] + end[0])
        frame.cut(frame.start + dead.end(), frame.start + end.start())
        position = end.end()
    return "".join(parts) + text[position:]


def _define(scan: Scanner, frame: Frame, macro: Macro) -> None:
    name = macro.name
    if not name or (
        "rovide" in frame.name
        and (name in scan.macros.current or (name in scan.vocabulary.handlers and name not in BLUEPRINT))
    ):
        return
    body = macro.body.strip()
    if body in ("\\iffalse", "\\iftrue") and not macro.parameters and not name.startswith("{"):
        set_switch(scan, name, body == "\\iftrue")
    if body == "\\@gobble" and macro.parameters == ():
        macro = replace(macro, body="", parameters=(_REQUIRED,), alias="")
    if macro.alias == "comment":
        _set_dead(scan, name, True)
    if macro.is_program:  # which we may not follow
        scan.declared.set_by_macros.update(filter(None, chain(*_SETS.findall(body + macro.ending))))
    if name in BLUEPRINT and (macro.is_empty or (name == "uses" and "ref" in macro.body)):
        return  # a Lean blueprint defines these away in print, and they keep their meaning for us
    if frame.file.package and macro.is_program and name in scan.vocabulary.handlers:
        return  # a local copy of a package such as natbib, whose commands we know
    if name in scan.vocabulary.fixed or name.strip("{}") in STANDARD_ENVIRONMENTS:  # we will not expand it
        scan.distrust(frame, (counter for counter in macro.counters if counter != name.strip("{}")))
    everywhere = frame.name in ("gdef", "xdef", "csgdef") or frame.code.endswith("\\global", 0, frame.start)
    if name.startswith("the") and name[3:]:
        scan.mark(frame, "counter", "format", name[3:], macro.body)
        if scan.in_body and not everywhere:
            marks = scan.tape.marks
            scan.at_scope_end(frame, lambda at: marks.append(Mark("counter", at, at, "restore", (name[3:],))))
    # \providecommand gives way to a package's command, but no package has the author's flags and notes.
    yields = "rovide" in frame.name and not (re.fullmatch(r"\w+", body) or _PRIVATE.search(name))
    yields |= "rovide" in frame.name and scan.files.build_defines(name)
    doubtful = macro.doubtful or scan.doubts > 0 or yields or scan.may_never_run(frame)
    macro = replace(macro, doubtful=doubtful, in_package=frame.file.package)
    scan.define(frame, name, macro, everywhere)


def _latex_parameters(frame: Frame) -> tuple[Parameter, ...] | None:
    count, default = frame.optional_word() or "0", frame.option()
    text = default.text if default else ""
    if frame.name.endswith("commandx") and default:  # whose defaults are numbered, as in [1=a, 3=b]
        count, text = count if re.fullmatch("1=[^,]*", text) else "", text[2:]
    if not re.fullmatch("[0-9]", count):
        return None
    first = (Parameter("optional", text),) if default else ()
    return first + (_REQUIRED,) * (int(count) - len(first))


def _xparse_parameters(frame: Frame) -> tuple[Parameter, ...] | None:
    cursor, found = Cursor(frame.word()), []
    while match := cursor.take(_SPECIFIER):
        if match[1] in "mb":
            found.append(_REQUIRED if match[1] == "m" else Parameter("delimited", "\\end"))
        elif match[1] in "oO":
            found.append(Parameter("optional", cursor.word() if match[1] == "O" else NO_VALUE))
        elif match[1] == "s":
            found.append(Parameter("symbol", "*"))
        elif match[1] == "t" and (symbol := cursor.argument()):
            found.append(Parameter("symbol", symbol.text))
        else:
            return None
    return None if cursor.code[cursor.position :].strip() else tuple(found)


def _parameters(frame: Frame) -> tuple[Parameter, ...] | None:
    return _xparse_parameters(frame) if "Document" in frame.name else _latex_parameters(frame)


def _new_command(scan: Scanner, frame: Frame) -> None:
    frame.symbol()
    name, parameters = _command_name(frame), _parameters(frame)
    if body := frame.argument():
        _define(scan, frame, Macro(name, _typed(scan, frame), body.text, parameters))


def _def(scan: Scanner, frame: Frame) -> None:
    name = frame.word() if frame.name in _DEFINE_BY_NAME else _command_name(frame)
    text = frame.take(_PARAMETER_TEXT)
    if text and (body := frame.group()):
        prefix, *delimiters = (part.strip() for part in re.split("#[1-9]", text[0]))
        parameters = tuple(Parameter("delimited", part) if part else _REQUIRED for part in delimiters)
        macro = Macro(name, _typed(scan, frame), body.text, None if prefix else parameters)
        if frame.name in ("edef", "xdef") and name in macro.names:
            macro = replace(macro, parameters=None)  # built from its old meaning, so it does not loop
        _define(scan, frame, macro)


def _let(scan: Scanner, frame: Frame) -> None:
    name = _command_name(frame)
    value = frame.take(_LET_VALUE) if frame.name == "let" else None
    other = (value[1] or "") if value else _command_name(frame)
    if name.startswith("c@") and other.startswith("c@"):
        scan.mark(frame, "counter", "share", name[2:], other[2:])
    elif other in scan.declared.theorems:
        scan.declared.theorems.setdefault(name, scan.declared.theorems[other])
    elif name in "[]" and (display := re.fullmatch("(end)?(equation|align|gather)", other)):
        _define(scan, frame, Macro(name, _typed(scan, frame), f"\\{display[1] or 'begin'}{{{display[2]}}}"))
    elif other in scan.switches:
        set_switch(scan, name, scan.switches[other])
    elif (meaning := scan.macros.current.get(other)) and other not in scan.vocabulary.fixed:
        typed = meaning.typed.replace(f"\\{other}", f"\\{name}", 1) if not meaning.alias else meaning.typed
        _define(scan, frame, replace(meaning, name=name, typed=typed))
    else:
        _define(scan, frame, Macro(name, _typed(scan, frame), f"\\{other}", alias=other or "relax"))


def _operator(scan: Scanner, frame: Frame) -> None:
    """Definers whose macros are only ever symbols."""
    frame.symbol()
    name, parts = _command_name(frame), []
    frame.option()
    for _ in range(_SYMBOL_DEFINERS[frame.name]):
        parts.append(part.text if (part := frame.argument()) else "")
    typed = _typed(scan, frame)
    names = " ".join(parts).replace(f"\\{name}", name)
    _define(scan, frame, Macro(name, typed, f"\\mathop{{{names}}}", None))


def _new_environment(scan: Scanner, frame: Frame) -> None:
    frame.symbol()
    name, parameters = frame.word(), _parameters(frame)
    body = frame.argument()
    collects = frame.name.endswith("Environ")
    ending = Argument("", 0, 0) if collects else frame.argument()
    if not body or not ending:
        return
    opening, closing = body.text, ending.text
    if parameters and parameters[-1].form == "delimited":
        collects, opening, parameters = (
            True,
            opening.replace(f"#{len(parameters)}", "\\BODY "),
            parameters[:-1],
        )
    gate = ""
    _set_dead(scan, name, False)
    if collects:
        gate = (opening + closing).replace("\\BODY", SHOWS)
        opening, shown, closing = (opening + closing).partition("\\BODY")
        _set_dead(scan, name, not shown)
    elif _SWALLOWS.search(opening) and not re.search(r"box\s*(?:0|\\z@)|\\copy", closing):
        gate = _SWALLOWS.sub(lambda _: HIDES, opening)
    elif inner := _INNER_END.search(closing):
        # \equation ... \endequation, as \begin and \end themselves would call them.
        inside = inner[1] or inner[2]
        starter = rf"\\(?:csname\s*{re.escape(inside)}\s*\\endcsname|{re.escape(inside)}(?![a-zA-Z]))"
        if inside in scan.declared.dead_environments:
            _set_dead(scan, name, "\\if" not in opening)
        elif inside in scan.declared.literal:
            scan.declare_literal(name)
        elif re.search(starter, opening):
            opening = re.sub(starter, lambda _: f"\\begin{{{inside}}}", opening, count=1)
            closing = closing.replace(inner[0], f"\\end{{{inside}}}", 1)
    _define(scan, frame, Macro(f"{{{name}}}", _typed(scan, frame), opening, parameters, closing, gate=gate))


def _set_dead(scan: Scanner, name: str, dead: bool) -> None:
    if dead and not scan.doubts:
        scan.declared.dead_environments.add(name)
    else:
        scan.declared.dead_environments.discard(name)


def _comment_environment(scan: Scanner, frame: Frame) -> None:
    _set_dead(scan, frame.word(), frame.name.startswith("exclude"))


def _literal_environment(scan: Scanner, frame: Frame) -> None:
    option, name = frame.optional_word(), frame.word()
    scan.declare_literal((option or f"{name}code") if frame.name == "newminted" else name)
    _latex_parameters(frame)
    frame.group()
    frame.group()


def _short_verbatim(scan: Scanner, frame: Frame) -> None:
    frame.symbol()
    frame.option()
    if (fence := frame.argument()) and re.fullmatch(r"\\?[^\w\s\\{}%]", fence.text):
        scan.declare_literal(fence.text[-1], "Delete" not in frame.name and "Undefine" not in frame.name)


_SYMBOL_DEFINERS = {
    "DeclareMathOperator": 1,
    "DeclarePairedDelimiter": 2,
    "DeclarePairedDelimiterX": 3,
    "DeclareMathSymbol": 3,
    "DeclareMathAlphabet": 4,
    **dict.fromkeys(("newclass", "newlang", "newfunc", "renewclass", "renewlang", "renewfunc"), 1),
}
_DEFINE_BY_NAME = ("csdef", "csgdef", "@namedef")
_VERBS = ("New", "Renew", "Provide", "Declare")
DEFINERS: dict[str, Handler] = {
    **dict.fromkeys(
        words(
            """newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd
            newcommandx renewcommandx"""
        ),
        _new_command,
    ),
    **{f"{verb}{kind}DocumentCommand": _new_command for verb in _VERBS for kind in ("", "Expandable")},
    **dict.fromkeys(("def", "gdef", "edef", "xdef", *_DEFINE_BY_NAME), _def),
    **dict.fromkeys(("let", "LetLtxMacro", "NewCommandCopy", "RenewCommandCopy", "DeclareCommandCopy"), _let),
    **dict.fromkeys(_SYMBOL_DEFINERS, _operator),
    **dict.fromkeys(("newenvironment", "renewenvironment", "NewEnviron", "RenewEnviron"), _new_environment),
    **{f"{verb}DocumentEnvironment": _new_environment for verb in _VERBS},
    **dict.fromkeys(
        ("excludecomment", "includecomment", "excludeversion", "includeversion"), _comment_environment
    ),
    **dict.fromkeys(
        words(
            """MakeShortVerb DeleteShortVerb DefineShortVerb UndefineShortVerb lstMakeShortInline
            lstDeleteShortInline"""
        ),
        _short_verbatim,
    ),
    "specialcomment": _comment_environment,
    **dict.fromkeys(
        ("lstnewenvironment", "DefineVerbatimEnvironment", "newminted", "newtcblisting"), _literal_environment
    ),
}
