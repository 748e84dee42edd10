"""A small paper in a real repository, to be edited and reviewed."""

import subprocess
from pathlib import Path

PAPER = r"""\documentclass{article}
\usepackage{amsthm}
\newtheorem{theorem}{Theorem}[section]
\newtheorem{lemma}[theorem]{Lemma}
\theoremstyle{definition}
\newtheorem{definition}[theorem]{Definition}
\newcommand{\size}[1]{\lVert #1\rVert}
\begin{document}
\begin{abstract}
We bound sums of tame numbers.
\end{abstract}
\section{Setting}
Throughout, all numbers are positive.

\begin{definition}\label{def:tame}
A number is \emph{tame} if it is at most one.
\end{definition}
\begin{lemma}\label{lem:square}
If $x\le 1$ then $x^2\le x$.
\end{lemma}
\begin{proof}
Multiply both sides by $x$, which gives
\begin{equation}\label{eq:product}
x\cdot x\le 1\cdot x.
\end{equation}
Nothing more is needed.
\end{proof}
\section{Sums}
\begin{lemma}\label{lem:norm}
We have $\size{x+y}\le\size{x}+\size{y}$.
\end{lemma}
\begin{proof}
This is the triangle inequality.
\end{proof}
\begin{lemma}\label{lem:pair}
Two tame numbers add up to at most two.
\end{lemma}
\begin{proof}
Add the two bounds.
\end{proof}
\section{Main result}
\begin{theorem}\label{thm:main}
If $x,y\le 1$ then $x^2+y^2\le x+y$.
\end{theorem}
\begin{proof}
Apply Lemma~\ref{lem:square} twice and add the results.
\end{proof}
\begin{lemma}\label{lem:cube}
If $x\le 1$ then $x^3\le x$.
\end{lemma}
\begin{proof}
Use \eqref{eq:product} and multiply once more.
\end{proof}
\end{document}
"""


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class Draft:
    def __init__(self, folder: Path, lemmata, models):
        self.folder, self.lemmata, self.models = folder, lemmata, models
        self.calls = []  # of the last review
        folder.mkdir()
        git(folder, "init", "-q", "-b", "main")
        self.write("main.tex", PAPER)
        self.commit()

    @property
    def text(self):
        return (self.folder / "main.tex").read_text()

    @property
    def records(self):
        return self.folder / ".git" / "lemmata" / "records"

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def edit(self, old, new):
        assert old in self.text
        self.write("main.tex", self.text.replace(old, new))

    def line_of(self, phrase):
        return self.text[: self.text.index(phrase)].count("\n") + 1

    def commit(self):
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-q", "--allow-empty", "-m", "Edit")
        return git(self.folder, "rev-parse", "HEAD")

    def review(self, *options):
        start = len(self.models.calls)
        ran = self.lemmata("review", self.folder, "--yes", "--format", "json", *options)
        self.calls = self.models.calls[start:]
        assert ran.out, ran.err
        assert ran.code == {"pass": 0, "fail": 1, "incomplete": 3}[ran.json["verdict"]]
        return ran.json
