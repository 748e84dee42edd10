"""The tests that conditionals make. Each gives None where the source does not settle it."""

import operator
import re

from bot.latex.frames import Frame
from bot.latex.scanner import Scanner

COMMAND = re.compile(r"\\([a-zA-Z@]+)")
_NUMBER = r"(-?\d{1,9}|\\(?:the\\)?value ?\{\w+\}|\\[a-zA-Z]+)"
_ONE_NUMBER = re.compile(_NUMBER)
_COMPARISON = re.compile(rf"{_NUMBER}\s*([<=>])\s*{_NUMBER}")
_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_TOKEN = r"(\\csname\s*[a-zA-Z@]+\s*\\endcsname|\\[a-zA-Z@]+\s*|[^\\#~])"
_TWO_TOKENS = re.compile(_TOKEN * 2)
_BUILT_NAME = re.compile(r"([a-zA-Z@]+)\s*\\endcsname")
_NO_MEANING = re.compile(r"@?(?:undefined|UnDeFiNeD)\w*|relax")
# Names that tell engines, classes and packages apart.
_OF_TEX = re.compile(
    r".*@.*|pdf.*|(?i:xetex|luatex|etex).*|directlua|Umath.*|kanjiskip|fmt.*|(?:the|end|if|math|text)[a-z]+"
    r"|[a-z]+(?:name|matter|size)|hyper[a-z]+|href|url|color|tikz|qed|proof|DocumentMetadata"
)
_ATOM = re.compile(
    r"""(?:\\boolean|\bbool|\btogl)\ ?\{(?P<switch>[\w@:-]+)\}|\\isundefined\ ?\{?\\(?P<name>[a-zA-Z@]+)\}?
    |\\(?:equal\ ?\{(?P<left>[^{}]*)\}\ ?|isempty\ ?)\{(?P<right>[^{}]*)\}"""
    rf"|{_COMPARISON.pattern.replace(' ', '[ ]')}",
    re.VERBOSE,
)
_REACH = 2_000


def negated(value: bool | None) -> bool | None:
    return None if value is None else not value


def _is_unsure(scan: Scanner, name: str) -> bool:
    macro = scan.macros.current.get(name)
    return bool(macro and macro.doubtful) or name in scan.declared.set_by_macros


def known_text(scan: Scanner, text: str) -> str:
    """Some text with its macros put in; a backslash is left in it if one of them is unsure."""
    unsure = any(_is_unsure(scan, name) for name in COMMAND.findall(text))
    return text if unsure else scan.macros.plain(text)


def same_text(scan: Scanner, *texts: str) -> bool | None:
    left, right = (known_text(scan, text) for text in texts)
    return None if re.search(r"[\\#]", left + right) else left == right


def number(scan: Scanner, text: str) -> int | None:
    key = text.replace(" ", "").replace("\\the\\", "\\")
    digits = known_text(
        scan, text if key[1:] in scan.declared.set_by_macros else scan.registers.get(key, text)
    )
    return int(digits) if re.fullmatch(r"-?[0-9]{1,9}", digits) else None


def _compare(scan: Scanner, match: re.Match[str] | None) -> bool | None:
    left, right = (number(scan, match[side]) if match else None for side in (1, 3))
    if not match or left is None or right is None:
        return None
    return bool(_RELATIONS[match[2]](left, right))


def is_defined(scan: Scanner, frame: Frame, name: str) -> bool | None:
    """A name that nothing defines is a flag that is off, unless it may be a command from elsewhere."""
    name, declared = name.strip().lstrip("\\"), scan.declared
    if macro := scan.macros.current.get(name):
        absent = _NO_MEANING.fullmatch(macro.alias)
        return None if macro.doubtful or macro.alias == "relax" else not absent
    if name in declared.theorems or name in scan.switches or f"{{{name}}}" in scan.macros.current:
        return True
    elsewhere = (
        not name.isalpha()
        or name in scan.vocabulary.handlers
        or name in declared.set_by_macros
        or _OF_TEX.fullmatch(name)
        or (scan.in_body and not declared.document_class)
        or declared.lacks_definitions
        or frame.file.source.path.endswith(".cls")
    )
    near = frame.code[frame.position : frame.position + _REACH]
    with_arguments = rf"(?<!def)(?<!command)\\{name}\{{|\\{name}\}}?[#[]|(?:m|t|begin)\*?\{{{name}\}}"
    if elsewhere or re.search(with_arguments, near) or scan.files.build_defines(name):
        return None
    declared.varies = True  # another root may set the flag
    return False


def _same_meaning(scan: Scanner, frame: Frame, tokens: tuple[str, ...]) -> bool | None:
    names = [re.sub(r"\\csname|\\endcsname|[\\\s]", "", token) for token in tokens if token[0] == "\\"]
    if not names:
        return tokens[0] == tokens[1]
    others = [name for name in names if not _NO_MEANING.fullmatch(name)]
    if len(names) == 2 and len(others) == 1 and ("relax" in names) == ("\\csname" in "".join(tokens)):
        return negated(is_defined(scan, frame, others[0]))
    bodies = []
    for name in names:
        macro = scan.macros.current.get(name)
        if macro and not (_is_unsure(scan, name) or macro.alias or macro.parameters != ()):
            bodies.append(macro.body)
        elif name in ("empty", "@empty"):
            bodies.append("")
    return bodies[0] == bodies[1] if len(bodies) == 2 else None


def decide(scan: Scanner, frame: Frame) -> bool | None:
    """Take the test of a conditional that ends in \\fi."""
    if frame.name in scan.switches:
        return scan.switches[frame.name]
    if frame.name == "ifnum":
        return _compare(scan, frame.take(_COMPARISON))
    if frame.name == "ifodd":
        return None if (count := take_number(scan, frame)) is None else count % 2 == 1
    if frame.name in ("ifdefined", "ifcsname"):
        name = frame.take(COMMAND if frame.name == "ifdefined" else _BUILT_NAME)
        return is_defined(scan, frame, name[1]) if name else None
    before = frame.position
    if frame.name in ("if", "ifx") and (tokens := frame.take(_TWO_TOKENS)):
        if frame.name == "ifx":
            value = _same_meaning(scan, frame, tokens.groups())
        else:
            first, second = (
                known_text(scan, token) if token[0] == "\\" else token for token in tokens.groups()
            )
            text = (first + second)[:2]
            value = None if "\\" in text or len(text) < 2 else text[0] == text[1]
        if value is not None:
            return value
        frame.position = before if frame.name == "if" else frame.position
    return None


def take_number(scan: Scanner, frame: Frame) -> int | None:
    match = frame.take(_ONE_NUMBER)
    return number(scan, match[0]) if match else None


def expression(scan: Scanner, frame: Frame, test: str) -> bool | None:
    """The test of \\ifthenelse or \\ifboolexpr. Both work from left to right."""

    def atom(match: re.Match[str]) -> str:
        if match["switch"]:
            value = scan.switches.get(f"if{match['switch']}")
        elif match["name"]:
            value = negated(is_defined(scan, frame, match["name"]))
        elif match["right"] is not None:
            value = same_text(scan, match["left"] or "", match["right"])
        else:
            value = _compare(scan, _COMPARISON.fullmatch(match[0]))
        return {True: " 1 ", False: " 0 ", None: " ? "}[value]

    text = re.sub(r"[\\\s]", "", _ATOM.sub(atom, test[:_REACH])).lower().replace("{", "(").replace("}", ")")
    for _ in range(len(test) // 4):
        step = re.search(r"\(([01?])\)|not([01?])|(?<![a-z])([01?])(and|or)([01?])", text)
        if not step:
            break
        if step[4]:
            sides, settles = (step[3], step[5]), "0" if step[4] == "and" else "1"
            result = settles if settles in sides else max(sides)
        else:
            result = step[1] or {"0": "1", "1": "0", "?": "?"}[step[2]]
        text = text[: step.start()] + result + text[step.end() :]
    return {"1": True, "0": False}.get(text) if len(test) <= _REACH else None
