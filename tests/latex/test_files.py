import pytest

from bot.errors import InputError, NoPaperError
from bot.latex.reader import read_papers, read_versions
from tests.latex.sources import MemoryTree, document, lemma, read, text_of

BODY = "\\section{One}\n" + lemma("a", proof="Clear.")


def roots(files, **options):
    return [paper.root for paper in read_papers(MemoryTree(files), **options)]


@pytest.mark.parametrize(
    "command",
    [
        r"\input{parts/a}",
        r"\input{./parts/a.tex}",
        "\\input parts/a\n",
        r"\input{Parts/A}",
        r'\input{"parts/a"}',
        r"\include{parts/a}",
        r"\import{parts/}{a}",
        r"\subimport{parts}{a.tex}",
        r"\InputIfFileExists{parts/a}{}{}",
        r"\IfFileExists{parts/a.tex}{\input{parts/a}}{\input{no}}",
        r"\def\folder{parts}\input{\folder/a}",
        r"\newcommand{\chap}[1]{\input{parts/#1}}\chap{a}",
    ],
)
def test_every_way_to_input_a_file_reads_it_in_place(command):
    paper = read(f"Before.\n\n{command}\n\nAfter.", files={"parts/a.tex": "\n" + lemma("a")})
    assert (paper.by_id["a"].file, paper.by_id["a"].line) == ("parts/a.tex", 2)
    assert paper.blocks[-1].text == "After." and not paper.unread


def test_paths_start_from_the_root_the_top_or_the_imported_folder():
    files = {"p/main.tex": document(r"\input{a}\input{common/b}\import{sub/}{c}"), "p/a.tex": "A"}
    files |= {"common/b.tex": "B", "p/sub/c.tex": r"C \input{a}", "p/sub/a.tex": "D"}
    assert text_of(read_papers(MemoryTree(files))[0]) == "A B C D"


def test_a_subfile_gives_its_body_and_is_no_paper():
    sub = document(r"Inner \ref{a}.", head=r"\documentclass[main]{subfiles}") + "secret"
    tree = MemoryTree({"main.tex": document(r"\subfile{sub} Outer." + lemma("a", "")), "sub.tex": sub})
    [paper] = read_papers(tree)
    assert paper.blocks[0].text.split() == ["Inner", r"\ref{a}.", "Outer."]
    assert read_papers(tree, "sub.tex")[0].unseen_labels == {"a"}


def test_local_classes_and_packages_declare_things_and_give_no_text():
    files = {"own.cls": r"\LoadClass{article}\RequirePackage{mine} junk", "mine.sty": r"\newtheorem{t}{Satz}"}
    paper = read(lemma("a", kind="t"), files=files, head=r"\documentclass{own}")
    assert [block.name for block in paper.blocks] == ["Satz 1"]
    assert set(paper.files) == {"main.tex", *files}


def test_a_cycle_of_inputs_is_broken():
    assert (
        text_of(read(r"\input{a}", files={"a.tex": r"A \input{b}", "b.tex": r"B \input{a}\input{main}"}))
        == "A B"
    )


def test_inputs_that_are_not_read_are_named_with_the_reason():
    body = "\\input{gone}\n\\input{../up}\n\\input{/top}\n\\input{old/a}\\input{xy}"
    [paper] = read_papers(MemoryTree({"main.tex": document(body), "old/a.tex": "secret"}), exclude=["old"])
    assert [(unread.path, unread.reason, unread.line) for unread in paper.unread] == [
        ("gone", "missing", 4),
        ("../up", "outside", 5),
        ("/top", "outside", 6),
        ("old/a.tex", "excluded", 7),
    ]
    assert not paper.blocks


@pytest.mark.parametrize(
    "pattern", ["old", "old/", "./old", "OLD/*", "old\\b.tex", "**/b.tex", "b.*", "old/**"]
)
def test_an_exclusion_may_be_typed_in_many_ways(pattern):
    assert roots({"a.tex": document(BODY), "old/b.tex": document(BODY)}, exclude=[pattern]) == ["a.tex"]


def test_the_root_is_the_file_that_inputs_the_preamble():
    files = {"head.tex": r"\documentclass{article}\begin{document}", "p.tex": r"\input{head}" + BODY}
    assert roots(files) == ["p.tex"]


def test_figures_slides_covers_and_quoted_documents_are_not_papers():
    files = {
        f"{name}.tex": document(BODY, head=rf"\documentclass{{{name}}}") for name in ("standalone", "beamer")
    }
    files |= {
        "note.tex": document("Dear editor."),
        "listing.tex": rf"\begin{{verbatim}}{document(BODY)}\end{{verbatim}}",
    }
    assert roots(files | {"p.tex": document(BODY)}) == ["p.tex"]


def test_several_papers_come_longest_first_unless_named():
    files = {"a/x.tex": document(BODY), "b/y.tex": document(BODY + "More.")}
    assert roots(files) == ["b/y.tex", "a/x.tex"]
    assert roots(files, scope="a") == roots(files, roots=["./a/X"]) == ["a/x.tex"]


def test_roots_that_only_set_the_page_size_are_one_paper():
    files = {
        "main.tex": document(BODY),
        "a4.tex": r"\def\p{a4}\input{main}",
        "us.tex": r"\def\p{us}\input{main}",
    }
    assert roots(files) == ["a4.tex"]


@pytest.mark.parametrize("setting", [r"\def\short{}", r"\excludecomment{proof}"])
def test_a_root_that_hides_text_does_not_stand_for_one_that_shows_it(setting):
    body = lemma("a") + r"\ifdefined\short\else\begin{proof}Kept.\end{proof}\fi"
    papers = read_papers(MemoryTree({"main.tex": document(body), "s.tex": setting + r"\input{main}"}))
    assert ["Kept." in text_of(paper) for paper in papers] == [True]


def test_a_named_fragment_is_read_and_what_it_refers_to_is_unknown():
    tree = MemoryTree({"part.tex": BODY + r"By \ref{elsewhere} and \cite{x}."})
    [paper] = read_papers(tree, "part.tex")
    assert [block.kind for block in paper.blocks] == ["heading", "statement", "proof", "prose"]
    assert (
        paper.by_id["a"].number is None
        and paper.unseen_labels == {"elsewhere"}
        and paper.bibliography is None
    )
    with pytest.raises(NoPaperError, match=r"name a \.tex file"):
        read_papers(tree)


def test_a_misspelt_root_or_a_file_that_is_not_latex_is_refused():
    tree = MemoryTree(
        {"a.tex": document(BODY), "b.tex": b"%PDF-1.5", "c.md": "x", "d.tex": BODY.encode("utf-16")}
    )
    for scope, cause in (("b.tex", "not PDF"), ("c.md", "not a LaTeX paper"), ("d.tex", "UTF-16")):
        with pytest.raises(InputError, match=cause):
            read_papers(tree, scope)
    for base in (None, tree):
        with pytest.raises(InputError, match=r"roots: z\.tex"):
            read_versions(tree, base, roots=["z.tex"])


def test_a_configured_root_may_be_renamed_by_the_change():
    after, before = read_versions(
        MemoryTree({"new.tex": document(BODY)}), MemoryTree({"old.tex": document(BODY)}), roots=["old.tex"]
    )
    assert (after[0].root, before[0].root) == ("new.tex", "old.tex")


def test_encodings_and_line_ends_make_no_difference():
    text = document("% é\n" + lemma("é", "Poincaré\n% gone\nholds."))
    forms = [text.encode(name) for name in ("utf-8-sig", "latin-1")] + [
        text.replace("\n", end) for end in ("\r\n", "\r")
    ]
    forms.append(text.encode().replace(b"gone", b"\xa1\xca"))
    clean, *others = (read_papers(MemoryTree({"a.tex": form}))[0].blocks for form in [text, *forms])
    assert others == [clean] * 5


def test_a_package_named_by_a_path_is_missed_and_one_of_tex_is_not():
    paper = read("Text.", r"\usepackage{amsmath,style/macros}")
    assert [unread.path for unread in paper.unread] == ["style/macros.sty"]
