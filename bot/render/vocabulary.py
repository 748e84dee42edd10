"""What LaTeX's common commands and environments become on a web page."""

import re

from bot.render.mathml import SIZES


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


# Commands that style their argument, and switches that style the rest of their group: the CSS class.
STYLES = {
    **_each("emph", "em"),
    **_each("textit textsl", "it"),
    **_each("textbf", "bf"),
    **_each("texttt", "tt"),
    **_each("textsc", "sc"),
    **_each("textsf", "sf"),
    **_each("textrm textup textnormal", "up"),
    **_each("underline uline", "ul"),
    **_each("textsuperscript", "sup"),
    **_each("footnote footnotetext marginpar todo thanks", "footnote"),
    **_each("caption", "caption"),
    **_each("paragraph subparagraph subsubsection subsection section chapter", "run-in"),
    **_each("text mbox hbox makebox fbox centerline num rlap llap", ""),
}
SWITCHES = {
    **_each("em", "em"),
    **_each("it itshape sl slshape", "it"),
    **_each("bf bfseries", "bf"),
    **_each("tt ttfamily", "tt"),
    **_each("sc scshape", "sc"),
    **_each("sf sffamily", "sf"),
    **_each("rm upshape normalfont rmfamily", "up"),
}
# Commands that print nothing, with the number of arguments that go with them.
SILENT = {
    name: arguments
    for arguments, names in enumerate(
        (
            f"""{" ".join(SIZES)} noindent indent centering maketitle tableofcontents newpage clearpage
            cleardoublepage pagebreak nopagebreak linebreak nolinebreak smallskip medskip bigskip vfill hfill
            qedhere qed relax protect xspace hline toprule midrule bottomrule appendix allowbreak sloppy
            leanok mathlibok notready phantomsection frontmatter mainmatter backmatter printbibliography
            printindex raggedright makeatletter makeatother unskip ignorespaces leavevmode footnotemark
            begingroup endgroup nobreak allowdisplaybreaks FloatBarrier null
            hfil addlinespace raggedbottom""",
            """label index glossary vspace hspace uses lean proves bibliography bibliographystyle nocite
            pagestyle thispagestyle pagenumbering color cline cmidrule stepcounter refstepcounter input
            include title author date address email keywords subjclass markright phantom vphantom textcolor
            href hypertarget hyperlink scalebox raisebox rotatebox parbox theoremstyle institute
            colorbox sisetup message""",
            "setcounter addtocounter setlength addtolength markboth numberwithin resizebox rule multicolumn",
            "addcontentsline definecolor crefname Crefname",
        )
    )
    for name in names.split()
}
SYMBOLS = {
    **dict.fromkeys(("~", r"\ ", "\\\n", r"\;", r"\:", r"\space"), "\xa0"),
    **{"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "'": "’", r"\,": "\u202f", r"\!": ""},
    **{
        r"\quad": "\u2003",
        r"\qquad": "\u2003\u2003",
        r"\LaTeX": "LaTeX",
        r"\TeX": "TeX",
        r"\slash": "/",
        r"\S": "§",
    },
    **{f"\\{character}": character for character in "{}$%&#_"},
}
REFERENCES = frozenset({"ref", "eqref", "cref", "Cref", "autoref", "vref", "pageref", "nameref", "labelcref"})
CITATION = re.compile(r"(?:[pP]aren|[tT]ext|[aA]uto|foot)?[cC]ite[a-z]*")
DEFINITION = re.compile(r"(?:re)?newcommand|providecommand|[gex]?def|let|DeclareMathOperator")
LIST = re.compile(r"(?:compact|inpara)?(?:item(?:ize)?|enum(?:erate)?|desc(?:ription)?)\*?|thebibliography")
TABLE = re.compile(r"tabular[x*]?|longtable")
DISPLAY = re.compile(r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath)\*?")
LISTING = re.compile(r"[vV]erbatim\*?|lstlisting|minted|alltt")
DRAWING = re.compile(
    r"tikzpicture|tikzcd|picture|pspicture|xy|algorithmic|algorithm2e|prooftree|mathpar|forest|asy|tabbing"
)
# Environments that set their text apart: the CSS class, and the number of arguments to skip.
BOXES = {
    **dict.fromkeys(("figure", "figure*", "table", "table*", "center", "algorithm"), ("float", 0)),
    **dict.fromkeys(("quote", "quotation"), ("quote", 0)),
    **dict.fromkeys(("minipage", "subfigure", "multicols"), ("", 1)),
    "wrapfigure": ("float", 2),
}
# Authors redefine these for the printed page; here they keep their usual meaning.
OWN = frozenset(
    f"\\{name}"
    for name in (
        *REFERENCES,
        *STYLES,
        "label",
        "item",
        "cite",
        "uses",
        "lean",
        "leanok",
        "left",
        "right",
        "url",
    )
    if name not in ("num", "todo")
)

_COUNTER = re.compile(r"\\(arabic|[aA]lph|[rR]oman)\*")
_SAMPLES = {"arabic": "1", "alph": "a", "Alph": "A", "roman": "i", "Roman": "I"}
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def marker(options: str, number: int) -> str:
    """An item's marker in a list with these options, such as `(i)` or `label=(\\alph*)`."""
    if not options:
        return "•"
    label = found[1] if (found := re.search(r"label\s*=([^,]*)", options)) else options
    sample = re.sub(r"\\[a-zA-Z]+|[{}\s]", "", _COUNTER.sub(lambda counter: _SAMPLES[counter[1]], label))
    if not (parts := re.fullmatch(r"(\W?[B-HJ-Z]?)([1aAiI])(\W{0,2})", sample)):
        return f"{number}."
    forms = {"a": chr(ord("a") + (number - 1) % 26), "i": "x" * (number // 10 % 4) + _UNITS[number % 10]}
    shown = forms.get(parts[2].lower(), str(number))
    return parts[1] + (shown.upper() if parts[2].isupper() else shown) + parts[3]
