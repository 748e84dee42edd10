"""A formula as MathML, which browsers typeset without scripts."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate

from math_core import LatexError, LatexToMathML

from bot.latex.paper import Label
from bot.render.formula import PACKAGES
from bot.render.macros import Tokens, defined, expand, joined

SIZES = (
    "tiny",
    "scriptsize",
    "footnotesize",
    "small",
    "normalsize",
    "large",
    "Large",
    "LARGE",
    "huge",
    "Huge",
)
# What the converter lacks, in terms of what it has.
_SUBSTITUTES = {name: PACKAGES[name] for name in PACKAGES if name not in ("label", "ensuremath")} | defined(
    {
        **dict.fromkeys(("mbox", "hbox", "textup", "textnormal", "textmd", "fbox"), r"{\text}"),
        **dict.fromkeys(("allowbreak", "displaybreak", "hfill", "hfil", "unskip", "noindent", "qed"), "{}"),
        **dict.fromkeys(("upshape", "normalfont", "mathstrut", "strut", "limits", "nolimits", *SIZES), "{}"),
        **dict.fromkeys(("index", "vspace", "noalign", "footnote", "cline", "vphantom"), "#1{}"),
        **dict.fromkeys(("smash", "mathclap", "mathllap", "mathrlap", "vcenter", "lefteqn"), "#1{{#1}}"),
        **dict.fromkeys(("shoveleft", "shoveright", "mathinner", "cramped", "rlap", "llap"), "#1{{#1}}"),
        **dict.fromkeys(("raisebox", "scalebox"), r"#1{\text}"),
        **dict.fromkeys(("dotsc", "dotso"), r"{\ldots}"),
        **dict.fromkeys(("dotsb", "dotsi", "dotsm"), r"{\cdots}"),
        **dict.fromkeys(("nicefrac", "sfrac"), "#1#2{{#1}/{#2}}"),
        "substack": r"#1{\begin{subarray}{c}#1\end{subarray}}",
        "varinjlim": r"{\mathop{\underrightarrow{\lim}}}",
        "varprojlim": r"{\mathop{\underleftarrow{\lim}}}",
        "varliminf": r"{\liminf}",
        "varlimsup": r"{\limsup}",
        "smallsetminus": r"{\setminus}",
        "centerdot": r"{\cdot}",
        "colon": r"{\mathord{:}\;}",
        "mathnormal": r"{\mathit}",
        "num": r"{\mathrm}",
        **dict.fromkeys(("begingroup", "endgroup"), "{}"),
        "crefname": "#1#2#3{}",
        "textcolor": "#1#2{{#2}}",
        "color": "#1{}",
        "intertext": r"#1{&\text{#1}\\}",
        "shortintertext": r"{\intertext}",
        "textsl": r"{\textit}",
        "pmb": r"{\boldsymbol}",
        "mathpzc": r"{\mathcal}",
        "eqno": r"{\qquad}",
        "cr": r"{\\}",
        "sp": "{^}",
        "sb": "{_}",
    }
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\\\\*?(?:\[[-\d. ]+[a-z]{2}\])?", r"\\\\ "),
        (r"\\(?:begin|end)\{(?:displaymath|math|subequations)\}", ""),
        (r"(\\begin\{align(?:ed)?)at\*?\}\s*\{\d+\}", r"\1}"),
        (r"(\\end\{align(?:ed)?)at\*?\}", r"\1}"),
        (r"(\\(?:begin|end))\{(?:eqnarray|flalign)\*?\}", r"\1{align}"),
        (r"(\\(?:begin|end))\{split\}", r"\1{aligned}"),
        (r"(\\(?:begin|end))\{smallmatrix\}", r"\1{matrix}"),
        (r"(\\(?:begin|end))\{multlined\}", r"\1{gathered}"),
        # The converter would count equations itself; only the paper's own numbers are shown.
        (r"(\\(?:begin|end))\{(equation|align|gather|multline)\}", r"\1{\2*}"),
        (r"(\\begin\{(?:aligned|gathered|array)\})\[[tbc]\]", r"\1"),
        (r"(?<=[{lcr|])@\{(?:[^{}]|\{[^{}]*\})*\}", ""),
        (r"\\hspace\*", r"\\hspace"),
        (r"\\(?:m?kern|[hm]skip)\s*-[\d.]+\s*[a-z]{2}", r"\\!"),
        (r"\\(?:m?kern|[hm]skip)\s*[\d.]+\s*[a-z]{2}", r"\\,"),
        (r"\\operatorname\*?\s*\{(?=\s*[\\{])", r"\\mathop{"),
        (r"\\\n", r"\\ "),
    )
]
# With common fonts, Chromium sets a prime too high, a vector's arrow on the letter before, and no wide tilde.
_TOUCH_UPS = (
    (
        re.compile("<msup>(<mi>[^<]*</mi>)<mo>([′″‴])</mo></msup>"),
        r'<mrow>\1<mo lspace="0" rspace="0">\2</mo></mrow>',
    ),
    (re.compile('<mo stretchy="false">\u20d7</mo>'), '<mo stretchy="false" class="vector">→</mo>'),
    (re.compile('<mo stretchy="true">~</mo>'), '<mo stretchy="true">\u0303</mo>'),
)
_TEXTS = (r"\text", r"\textrm", r"\textsf", r"\textit", r"\textbf", r"\texttt")
_REFERENCE = re.compile(r"\\(eqref|ref|[cC]ref|autoref|label)\s*\{([^{}]*)\}")
# Without its braces, a command's arguments would run together; so only one that has none can stand in.
_SYMBOL = re.compile(r"(?<!\\)\\([A-Za-z]+)(?![A-Za-z@]|\s*[{\[])")
_FLAG = "\u2063"
_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_LONGEST, _DEEPEST = 12_000, 60


def mathml(tex: str, labels: Mapping[str, Label], display: bool) -> str | None:
    """`tex` has had the paper's macros expanded. None if it cannot be typeset."""

    def reference(found: re.Match[str]) -> str:
        label = labels.get(found[2].strip())
        number = re.sub(r"[^\w.'-]", "", label.number or "") if label else ""
        if found[1] == "label":
            return rf"\tag{{{number}}}" if number and display and r"\tag" not in tex else ""
        shown = number or re.sub(r"[^A-Za-z0-9:.-]", "-", found[2])
        if found[1] == "ref":
            return rf"\text{{{shown}}}"
        return (
            rf"\text{{{label.word} {shown}}}"
            if label and label.word != "equation"
            else rf"\text{{({shown})}}"
        )

    return _converted(_REFERENCE.sub(reference, tex), display) if len(tex) <= _LONGEST else None


@lru_cache(maxsize=16384)
def _converted(tex: str, display: bool) -> str | None:
    if max(accumulate((c == "{") - (c == "}") for c in tex), default=0) > _DEEPEST:
        return None
    if not (portable := expand(tex, _SUBSTITUTES)):
        return None
    if "{eqnarray" in portable:
        portable = re.sub(r"&([^&\n]{0,24})&", r"&\1 ", portable)
    for pattern, replacement in _REWRITES:
        portable = pattern.sub(replacement, portable)
    portable = _in_math(portable)
    if r"\tag" in portable and not re.match(r"\s*\\begin\{\w+\*\}", portable):
        portable = rf"\begin{{equation*}}{portable}\end{{equation*}}"
    portable = _SYMBOL.sub(
        lambda found: found[0] if _knows(found[1]) else rf"\text{{{_FLAG}{found[1]}}}", portable
    )
    try:
        converted = _CONVERTER.convert_with_local_state(portable, displaystyle=display)
    except LatexError:
        return None
    for pattern, replacement in _TOUCH_UPS:
        converted = pattern.sub(replacement, converted)
    return re.sub(f"<mtext>{_FLAG}([A-Za-z]+)</mtext>", lambda found: by_name(found[1], "mtext"), converted)


@lru_cache(maxsize=4096)
def _knows(command: str) -> bool:
    try:
        _CONVERTER.convert_with_local_state(f"\\{command}", displaystyle=False)
    except LatexError as error:
        return "Unknown command" not in str(error)
    return command != "P"  # in a formula this is some package's, never the pilcrow


def by_name(command: str, tag: str) -> str:
    """A command of a package that we cannot read. A capitalised one usually prints its own name."""
    shown = command if command[0].isupper() or command[-1].isupper() else f"\\{command}"
    return f'<{tag} class="unknown">{shown}</{tag}>'


def _in_math(tex: str) -> str:
    """The converter takes no formula inside text, so each is lifted out."""
    tokens, done = Tokens(tex), list[str]()
    while token := tokens.next():
        if token in _TEXTS:
            done.append(f"{{{_in_text(joined(tokens.argument()), token)}}}")
        elif token != r"\ensuremath":
            done.append(token)
    return joined(done)


def _in_text(source: str, command: str) -> str:
    tokens, parts, words = Tokens(source), list[str](), list[str]()

    def flush() -> None:
        plain = re.sub(r"\\(?:rm|it|bf|sf|tt|sc|em)\b\s*", "", joined(words))
        plain = re.sub(r"(?<!\\)[{}]", "", plain) if "\\" not in plain else plain
        parts.extend([f"{command}{{{plain}}}"] if plain else [])
        words.clear()

    while token := tokens.next():
        if token in ("$", r"\(", r"\ensuremath"):
            flush()
            inside = tokens.argument() if token == r"\ensuremath" else tokens.until(token.replace("(", ")"))
            parts.append(f"{{{_in_math(joined(inside))}}}")
        elif token in _TEXTS or (token == "{" and not (words and words[-1][0] == "\\")):
            flush()
            inside = tokens.until("}") if token == "{" else tokens.argument()
            parts.append(_in_text(joined(inside), command if token in ("{", r"\text") else token))
        else:
            words.append(token)
    flush()
    return "".join(parts)
