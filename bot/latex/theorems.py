"""The words that name results, in the languages that mathematics is written in."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from bot.latex.paper import Kind

# Each row: the English word, what kind of block it makes, then its abbreviations and translations.
_ROWS: tuple[tuple[str, Kind, str], ...] = (
    ("Theorem", "statement", "thm theo theor teo theoreme teorema satz hauptsatz stelling twierdzenie теорема 定理"),
    ("Lemma", "statement", "lem lemm lemmata lemme lema hilfssatz lemat sublemma лемма 引理 補題"),
    ("Proposition", "statement", "prop propn pro proposicion proposicao proposizione stwierdzenie предложение 命题 命題"),
    ("Corollary", "statement", "cor coro corol corollaries corollaire corolario corollario korollar folgerung gevolg wniosek следствие 推论 系"),
    ("Claim", "statement", "clm behauptung beh affirmation afirmacion assertion утверждение"),
    ("Fact", "statement", "fait"),
    ("Observation", "statement", "obs beobachtung"),
    ("Conjecture", "statement", "conj vermutung conjetura congettura гипотеза"),
    ("Definition", "definition", "def defn defi dfn definicion definicao definizione definitie definicja определение 定义 定義"),
    ("Assumption", "definition", "assum ass annahme voraussetzung"),
    ("Hypothesis", "definition", "hyp hypotheses hypothese hipotesis ipotesi"),
    ("Axiom", "definition", "axiome axioma assioma postulate аксиома"),
    ("Notation", "definition", "notacion notazione bezeichnung"),
    ("Convention", "definition", "konvention"),
    ("Condition", "definition", "bedingung"),
    ("Situation", "definition", "setting setup"),
    ("Construction", "definition", "konstruktion"),
    ("Remark", "prose", "rem rmk remarque bemerkung bem observacion observacao osservazione opmerking uwaga замечание 注"),
    ("Example", "prose", "eg exa exmp exemple beispiel bsp ejemplo exemplo esempio voorbeeld przyklad counterexample пример 例"),
    ("Exercise", "prose", "exercice aufgabe ubung ejercicio exercicio esercizio упражнение"),
    ("Problem", "prose", "probleme problema задача"),
    ("Question", "prose", "frage pregunta"),
    ("Note", "prose", "nota todo"),
    ("Solution", "prose", "losung solucion"),
    ("Proof", "proof", "pf prf beweis bew preuve demonstration demostracion demonstracao prueba prova dimostrazione bewijs dowod доказательство 证明 証明"),
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Theorem:
    """An environment that prints a heading such as "Lemma"."""

    word: str
    kind: Kind
    counter: str | None = None  # None if it is unnumbered, or we do not know how it is numbered
    label_prefix: str | None = None  # tcolorbox takes a title and a label as arguments


def _fold(word: str) -> str:
    accentless = re.sub(r"\\[^a-zA-Z]|[{}]", "", word.lower().replace("ł", "l"))
    return "".join(
        char for char in unicodedata.normalize("NFD", accentless) if not unicodedata.combining(char)
    )


_WORDS = {
    _fold(word): Theorem(english, kind)
    for english, kind, others in _ROWS
    for word in (english, *others.split())
}


@lru_cache(maxsize=1024)
def recognise(name: str) -> Theorem | None:
    """What "Lemme", "Main Theorem" or "thms." means, in English."""
    for word in reversed(re.findall(r"[^\W\d_]+", _fold(name))):
        if known := _WORDS.get(word) or _WORDS.get(word.removesuffix("s")):
            return known
    return None


def guess_environment(name: str, opening: str) -> Theorem | None:
    """An environment that no \\newtheorem declared, told by its name or by the heading that it prints."""
    lower = name.lower()
    if "proof" in lower and not re.search("tree|box|step|case|rule|fig|read|^proofs$", lower):
        return _WORDS["proof"]
    if known := recognise(re.sub("^(my|main|rep|custom|manual|named)|rep$", "", lower)):
        return known if lower not in ("note", "notes", "todo", "setting", "conditions", "pro") else None
    printed = re.search(r"(?<![\\\w])[A-Z][^\W\d_]{3,}", opening)
    known = recognise(printed[0]) if printed and not re.search(r"\\(sub)*section", opening) else None
    return known if known and known.kind != "prose" else None
