"""The words that name results, in the languages that mathematics is written in."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from bot.latex.paper import Kind

# For each kind of block: the English word, then its abbreviations and translations.
_NAMES: dict[Kind, str] = {
    "statement": """
        Theorem thm theo theor teo theoreme teorema satz hauptsatz stelling twierdzenie теорема 定理
        Lemma lem lemm lemmata lemme lema hilfssatz lemat sublemma лемма 引理 補題
        Proposition prop propn pro proposicion proposicao proposizione stwierdzenie предложение 命题 命題
        Corollary cor coro corol corollaries corollaire corolario corollario korollar folgerung gevolg
            wniosek следствие 推论 系
        Claim clm behauptung beh affirmation afirmacion assertion утверждение
        Fact fait
        Observation obs beobachtung
        Conjecture conj vermutung conjetura congettura гипотеза""",
    "definition": """
        Definition def defn defi dfn definicion definicao definizione definitie definicja определение
            定义 定義
        Assumption assum ass annahme voraussetzung
        Hypothesis hyp hypotheses hypothese hipotesis ipotesi
        Axiom axiome axioma assioma postulate аксиома
        Notation notacion notazione bezeichnung
        Convention konvention
        Condition bedingung
        Situation setting setup
        Construction konstruktion""",
    "prose": """
        Remark rem rmk remarque bemerkung bem observacion observacao osservazione opmerking uwaga замечание 注
        Example eg exa exmp exemple beispiel bsp ejemplo exemplo esempio voorbeeld przyklad counterexample
            пример 例
        Exercise exercice aufgabe ubung ejercicio exercicio esercizio упражнение
        Problem probleme problema задача
        Question frage pregunta
        Note nota todo
        Heuristic
        Solution losung solucion""",
    "proof": """
        Proof pf prf beweis bew preuve demonstration demostracion demonstracao prueba prova dimostrazione
            bewijs dowod доказательство 证明 証明""",
}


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
    _fold(word): Theorem(row.split()[0], kind)
    for kind, rows in _NAMES.items()
    for row in re.findall("[A-Z][^A-Z]+", rows)
    for word in row.split()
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
