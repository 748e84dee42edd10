import pytest

from bot.latex.reader import read_papers
from tests.latex.sources import MemoryTree, document, read, text_of


@pytest.mark.parametrize(
    ("preamble", "dead"),
    [
        ("", "% secret\n"),
        ("", r"\iffalse secret \ifx\a\b \else \fi $a \iff b$ secret \fi"),
        ("", "\\iffalse secret % \\fi\n secret \\fi"),
        ("", r"\iftrue\else secret\fi"),
        ("", r"\if0 secret \fi"),
        ("", r"\unless\iftrue secret \fi"),
        (r"\newif\ifdraft", r"\ifdraft secret \ifthenelse{a}{b}{c} \fi"),
        (r"\newif\iffinal\finaltrue", r"\iffinal\else secret\fi"),
        (r"\let\ifnotes\iffalse", r"\ifnotes secret\fi"),
        (r"\def\full{0}", r"\ifnum\full=1 secret\fi"),
        (r"\def\short{}", r"\ifdefined\short\else secret\fi"),
        (r"\newboolean{long}", r"\ifthenelse{\boolean{long}}{secret}{}"),
        (r"\newtoggle{final}\toggletrue{final}", r"\iftoggle{final}{}{secret}"),
        ("", "\\begin{comment}\nsecret \\begin{lemma} {\n\\end{comment}"),
        (r"\excludecomment{aside}", r"\begin{aside}secret\end{aside}"),
        (r"\newenvironment{aside}{\comment}{\endcomment}", r"\begin{aside}secret\end{aside}"),
        (r"\NewEnviron{aside}{}", r"\begin{aside}secret\end{aside}"),
        (r"\NewDocumentEnvironment{aside}{+b}{}{}", r"\begin{aside}secret\end{aside}"),
        (r"\newcommand{\ignore}[1]{}", r"\ignore{secret \ref{gone}}"),
        (r"\newcommand{\hide}[1]{\iffalse #1\fi}", r"\hide{secret}"),
        (r"\newif\iflong\newcommand{\longonly}[1]{\iflong #1\fi}", r"\longonly{secret \ref{gone}}"),
        (r"\newcommand{\eq}[1]{\begin{equation}#1\end{equation}}", r"\eq{a \iffalse secret\fi}"),
        ("\\newcommand{\\m}{a % secret\n\\iffalse secret\\fi b}", r"$\m$"),
        ("", r"\ifdefined\notes secret\fi \ifx\notes\undefined\else secret\fi \ifdef{\notes}{secret}{}"),
        ("", r"\ifcsname notes\endcsname secret\fi \ifthenelse{\isundefined{\notes}}{}{secret}"),
        ("", r"\expandafter\ifx\csname notes\endcsname\relax\else secret\fi"),
        ("", r"\iffalse $\ifrac12$ secret\fi"),
        (r"\newcommand{\blind}{0}", r"\if1\blind secret\fi \ifodd\blind secret\fi"),
        (r"\def\a{x}\def\b{y}", r"\ifx\a\b secret\fi \ifdefstring{\a}{y}{secret}{}"),
        (
            r"\providecommand{\full}{0}\providecommand{\ignore}[1]{}",
            r"\ifnum\full=1 secret\fi\ignore{secret}",
        ),
        (r"\newcount\Notes\Notes=0 \newcommand{\note}[1]{\ifnum\Notes=1 #1\fi}", r"\note{secret}"),
        (r"\newcounter{long}\setcounter{long}{2}", r"\ifthenelse{\value{long}<2}{secret}{}"),
        (r"\newboolean{a}", r"\ifthenelse{\boolean{a}\OR\NOT\(1<2\)}{secret}{}"),
        (r"\providetoggle{a}", r"\ifboolexpr{togl{a} and togl{unknown}}{secret}{}"),
        (r"\usepackage[disable]{todonotes}\newcommandx{\ann}[2][1=]{\todo[#1]{A: #2}}", r"\ann{secret}"),
        (r"\usepackage[final]{changes}", r"\deleted{secret}\replaced{new}{secret}"),
        (r"\newcommand{\change}[2]{\textbf{#2}}", r"\change{secret \ref{gone}}{new}"),
        (r"\let\note\@gobble\renewcommand{\footnote}[1]{}", r"\note{secret}\footnote{secret}"),
        (r"\newif\ifa\NewEnviron{aside}{\ifa\BODY\fi}", r"\begin{aside}secret\end{aside}"),
        (r"\newenvironment{aside}{\setbox0\vbox\bgroup}{\egroup}", r"\begin{aside}secret\end{aside}"),
        (r"\let\aside\comment\let\endaside\endcomment", r"\begin{aside}secret\end{aside}"),
        ("", "\\begin{filecontents}{a.tex}\n% secret\n\\end{filecontents}"),
        (r"\newif\ifa\newcommand{\m}{x\ifa secret\else y\fi}", r"\m \section[\ifa secret\fi]{Title}"),
        ("", "\\begin{lstlisting}[a=b, % secret\n c=d]\nx\n\\end{lstlisting}"),
        ("", r"\IfFileExists{absent.tex}{secret \input{absent}}{}"),
    ],
)
def test_dead_text_is_in_no_block_and_no_macro(preamble, dead):
    paper = read(f"Before. {dead} After.", preamble)
    assert "secret" not in text_of(paper) + "".join(paper.macros.values())
    assert text_of(paper).startswith("Before.") and text_of(paper).endswith("After.")
    assert not paper.references and not paper.unbalanced and not paper.unread


@pytest.mark.parametrize(
    ("preamble", "live"),
    [
        ("", r"50\% kept"),
        ("", r"\url{http://x.org/a%20b} kept"),
        ("", r"\href{http://x.org/a%20b}{kept}"),
        ("", r"\verb|%| kept"),
        ("", r"\lstinline{a % b} kept"),
        ("", r"\iffalse\else kept\fi"),
        ("", r"\ifpdf\else kept\fi"),
        ("", r"\ifdefined\href \href{a}{kept}\fi"),
        ("", r"\ifx\pdfoutput\undefined\else kept\fi"),
        ("", r"\ifdefined\boxed\boxed{kept}\fi"),
        (r"\input{absent}", r"\ifdefined\full kept\fi"),
        (r"\def\load{\@ifstar{\gdef\full{}}{}}\load*", r"\ifdefined\full kept\fi"),
        (r"\newcommand{\N}[1]{\ifthenelse{\equal{#1}{kept}}{a}{b}}", r"\N{kept}"),
        (r"\newcommand{\mail}[1]{\href{mailto:#1}{mail}}", r"\mail{kept}"),
        (r"\pdfstringdefDisableCommands{\def\x#1{}}{\def\y#1{}}", r"\x{\y{kept}}"),
        (r"\newcommand{\x}[1]{}\csdef{x}#1{#1}", r"\x{kept}"),
        (r"\newtheorem{comment}{Comment}", r"\begin{comment}kept\end{comment}"),
        (r"\newif\ifa\atrue", r"\begin{center}\afalse\end{center} {\afalse} \ifa kept\fi"),
        (r"\newif\ifa\csname atrue\endcsname", r"\ifa kept\fi"),
        (r"\newbool{a}\booltrue{a}\providebool{a}", r"\ifbool{a}{kept}{}"),
        (r"\newcounter{n}", r"\stepcounter{n}\ifnum\value{n}>0 kept\fi"),
        (r"\newif\ifa\atrue\NewEnviron{aside}{\ifa\BODY\fi}", r"\begin{aside}kept\end{aside}"),
        (r"\NewEnviron{later}{\global\let\saved\BODY}", r"\begin{later}kept\end{later}"),
        (r"\def\save#1{\gdef\saved{#1}}\NewEnviron{later}{\save{\BODY}}", r"\begin{later}kept\end{later}"),
        (r"\MakeShortVerb{\|}", r"|5% \end{document}| kept"),
        ("", r"\begin{sample}\documentclass{article}\begin{document}\end{document}\end{sample} kept"),
        ("", r"\iffalse kept, since nothing closes the switch"),
        (r"\ifpdf\newcommand{\x}[1]{#1}\else\newcommand{\x}[1]{}\fi", r"\x{kept}"),
        (r"\providecommand{\textcolor}[2]{}", r"\textcolor{red}{kept}"),
        (r"\newif\iflong\ifpdf\longtrue\fi", r"\iflong kept\fi"),
        (r"\newif\iflong\newcommand{\both}[1]{\iflong #1\else (#1)\fi}", r"\both{kept}"),
    ],
)
def test_text_that_tex_may_print_is_read(preamble, live):
    assert "kept" in text_of(read(live, preamble))


@pytest.mark.parametrize(
    ("preamble", "name"),
    [("", "verbatim"), ("", "lstlisting"), ("", "minted"), (r"\lstnewenvironment{lean}{}{}", "lean")],
)
def test_a_listing_is_text_and_holds_no_commands(preamble, name):
    quoted = "\\section{No} \\input{no} % kept\n\n\\ref{no} \\end{document}"
    paper = read(f"\\begin{{{name}}}\n{quoted}\n\\end{{{name}}}\nAfter.", preamble)
    [block] = paper.blocks
    assert quoted in block.text and block.text.endswith("After.")
    assert not paper.references and not paper.unread


def test_a_flag_that_a_build_script_sets_may_be_on():
    makefile = {"Makefile": "full:\n\tpdflatex '\\def\\full{}\\input{main}'"}
    assert "kept" in text_of(read(r"\ifdefined\full kept\fi", files=makefile))
    assert "kept" in text_of(read(r"\if1\full kept\fi", r"\providecommand{\full}{0}", makefile))


def test_an_input_is_followed_through_a_local_package_and_input_path():
    package = r"\def\input@path{{parts/}}\newcommand{\load}[1]{\def\@current{#1}\input{#1}}"
    assert "kept" in text_of(
        read(r"\load{a}", r"\usepackage{own}", {"own.sty": package, "parts/a.tex": "kept"})
    )


def test_roots_that_select_different_prose_are_both_read():
    main = document(rf"$x$ \ifdefined\full {'long ' * 20}\else {'short ' * 20}\fi")
    papers = read_papers(MemoryTree({"main.tex": main, "full.tex": r"\def\full{}\input{main}"}))
    assert {paper.root for paper in papers} == {"main.tex", "full.tex"}


def test_a_listing_can_be_labelled_by_an_option_or_an_escape():
    paper = read(
        "\\begin{lstlisting}[caption={a, b}, label={code}]\nx (*@\\label{line}@*)\n\\end{lstlisting}"
    )
    assert set(paper.labels) == {"code", "line"}


def test_reading_stops_at_the_end_of_the_document_and_after_the_line_of_endinput():
    paper = read("\\input{a} Two.\\end{document} secret", files={"a.tex": "One. \\endinput Rest.\nsecret"})
    assert text_of(paper) == "One. Rest. Two."


def test_a_line_of_dead_text_does_not_end_a_paragraph():
    [block] = read("One\n  % no\n\\iffalse\n\nno\n\\fi\ntwo.").blocks
    assert block.position(block.text.index("two")) == ("main.tex", 10)


def test_an_abstract_in_the_preamble_is_read():
    for abstract in (r"\begin{abstract}See \ref{a}.\end{abstract}", r"\abstract{See \ref{a}.}"):
        paper = read("Body.", rf"\title{{Odd sums}}{abstract}\usepackage{{x}}")
        assert [(block.name, block.text) for block in paper.blocks] == [
            ("Abstract", abstract),
            ("Text", "Body."),
        ]
        assert paper.title == "Odd sums" and paper.references[0].block == paper.blocks[0].id


@pytest.mark.parametrize("hook", ["AtBeginDocument", "AtEndDocument"])
@pytest.mark.parametrize("code", [r"\input{more}", r"\begin{lemma}\label{z}All is finite.\end{lemma}"])
def test_a_result_that_the_preamble_places_with_a_hook_is_read(hook, code):
    files = {"more.tex": "\\begin{lemma}\\label{z}All is finite.\\end{lemma}\n\\endinput\nsecret"}
    paper = read(r"Body, by \ref{z}.", rf"\{hook}{{{code}}}\usepackage{{x}}", files)
    assert text_of(paper) == r"\begin{lemma}\label{z}All is finite.\end{lemma} Body, by \ref{z}."
    assert next((block.kind, block.label) for block in paper.blocks) == ("statement", "z")


def test_text_placed_at_the_end_gives_no_wrong_number():
    paper = read(r"\section{A}\label{a}", r"\AtEndDocument{\section{Z}\label{z}}")
    assert paper.labels["a"].number in (None, "1") and paper.labels["z"].number in (None, "2")


def test_a_hook_that_only_sets_things_up_is_no_text():
    paper = read("Body.", r"\AtBeginDocument{\def\a{$x$}\label{top}}\AtEndDocument{\clearpage}")
    assert text_of(paper) == "Body." and not paper.labels


def test_titles_hold_no_dead_text():
    title = r"{One \iffalse secret\fi \ignore{secret} two}"
    paper = read(
        rf"\section{title}\begin{{lemma}}[{title[1:-1]}]\end{{lemma}}", rf"\def\ignore#1{{}}\title{title}"
    )
    assert [paper.title, *(block.title for block in paper.blocks)] == ["One two"] * 3
