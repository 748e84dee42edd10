"""Papers written inline."""

from bot.latex.reader import read_papers

THEOREMS = r"""\newtheorem{theorem}{Theorem}[section]\newtheorem{lemma}[theorem]{Lemma}
\newtheorem{definition}[theorem]{Definition}\newtheorem{remark}[theorem]{Remark}"""


class MemoryTree:
    def __init__(self, files):
        self._files = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}

    def files(self):
        return sorted(self._files)

    def read(self, path):
        return self._files.get(path)


def document(body, preamble="", head=r"\documentclass{article}" + THEOREMS):
    """With a preamble of one line, the body starts on line 4."""
    return f"{head}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def read(body, preamble="", files=(), **options):
    tree = MemoryTree({"main.tex": document(body, preamble, **options), **dict(files)})
    return read_papers(tree, "main.tex")[0]


def text_of(paper):
    return " ".join(" ".join(block.text for block in paper.blocks).split())


def lemma(label, text="It holds.", proof=None, kind="lemma"):
    statement = f"\\begin{{{kind}}}\\label{{{label}}}\n{text}\n\\end{{{kind}}}\n"
    return statement + (f"\\begin{{proof}}\n{proof}\n\\end{{proof}}\n" if proof else "")
