"""A paper's formula in the TeX that GitHub renders."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from itertools import accumulate

from bot.render.macros import defined, expand

# What common packages offer, in terms of amsmath.
PACKAGES = defined(
    {
        "ensuremath": "#1{#1}",
        "label": "#1{}",
        "mathchoice": "#1#2#3#4{#2}",
        "bm": r"{\boldsymbol}",
        "mathbbm": r"{\mathbb}",
        "mathds": r"{\mathbb}",
        "emph": r"{\textit}",
        "textsc": r"{\text}",
        "coloneqq": "{:=}",
        "eqqcolon": "{=:}",
        "llbracket": r"{[\![}",
        "rrbracket": r"{]\!]}",
        **dict.fromkeys(("xspace", "nonumber", "notag", "qedhere", "protect", "relax", "nobreak"), "{}"),
    }
)
_LONGEST = 2000
_ENVIRONMENTS = re.compile(r"aligned|gathered|split|cases|array|subarray|(?:small|[pbBvV])?matrix")


@cache
def _known() -> frozenset[str]:
    """MathJax's commands, less those that GitHub refuses and those that link, restyle or move text."""
    return frozenset((files("bot.render") / "templates/github-math.txt").read_text().split())


def for_github(source: str, macros: Mapping[str, str]) -> str | None:
    """One line of TeX, or None if the formula would not render and is better shown as code."""
    tex = expand(source, {**PACKAGES, **macros}) if len(source) <= _LONGEST else None
    if tex is None or len(tex) > _LONGEST:
        return None
    tex = re.sub(r"\\operatorname\*?\s*\{([^{}]*)\}", r"\\mathop{\\mathrm{\1}}\\nolimits ", tex)
    tex = re.sub(r"(\\(?:begin|end)\{)(align|gather)\*?\}", r"\1\2ed}", tex)
    tex = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", tex)
    tex = " ".join(re.sub(r"<(?=[A-Za-z!/?])", "< ", tex).split())
    bare = re.sub(r"\\(?:[A-Za-z]+|.)", "", tex)
    depths = [0, *accumulate((character == "{") - (character == "}") for character in bare)]
    commands = re.findall(r"\\(?:([A-Za-z]+)|.)", tex)
    sound = (
        min(depths) == depths[-1] == 0
        and not re.search(r"[`$@]|/lemmata", tex, re.IGNORECASE)
        and not re.search(r"[#%\\]", bare)
        and all(command in _known() for command in commands if command)
        and commands.count("left") == commands.count("right")
        and commands.count("begin") == commands.count("end")
        and all(_ENVIRONMENTS.fullmatch(name) for name in re.findall(r"\\begin\s*\{([^}]*)", tex))
    )
    return tex if tex and sound else None
