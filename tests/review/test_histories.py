"""Random histories, read by models that are right in substance and unreliable in everything else."""

import copy
import os
import random
import re
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from bot.config import Config
from bot.llm.protocol import CallError, Reply, Usage
from bot.records.audit import audit_records
from bot.records.store import Folder, Store
from bot.review.job import Job
from bot.review.plan import Plan
from bot.review.roles import FORMAL, NOTATION, OPINION, REFEREE, SKEPTIC
from bot.review.run import review
from bot.source.folder import FolderTree
from tests.scripted import blocks_of

SEEDS = int(os.environ.get("LEMMATA_TEST_SEEDS", "6"))
WORDS = (
    "ring",
    "ideal",
    "sheaf",
    "bound",
    "map",
    "limit",
    "prime",
    "curve",
    "norm",
    "basis",
    "cover",
    "root",
)
# A slip is wrong until it is deleted; a want, also until the introduction grants it; a decoy is sound.
MARK = re.compile(r"\b(?:slip|want|decoy)\d+")
LISTED = re.compile(r"^(F-\w+) in .*\nQuote: .*\nAbout (\w+)", re.MULTILINE)


@dataclass
class Result:
    statement: list
    proof: list
    cites: int | None = None


@dataclass
class Manuscript:
    results: dict = field(default_factory=dict)
    granted: list = field(default_factory=list)
    root: str = "main.tex"
    space: str = " "

    @property
    def faults(self):
        marks = MARK.findall(" ".join(s for r in self.results.values() for s in r.statement + r.proof))
        return {mark for mark in marks if "decoy" not in mark and mark not in self.granted}

    def tree(self, folder):
        text = "\\documentclass{article}\\newtheorem{lemma}{Lemma}\\begin{document}\n\\section{Setting}\n"
        text += "We study rings. " + " ".join(f"We grant {mark.upper()}." for mark in self.granted)
        for number, result in self.results.items():
            cited = f" Use \\ref{{l{result.cites}}}." if result.cites in self.results else ""
            statement, proof = (
                " ".join(s).replace(" ", self.space) for s in (result.statement, result.proof)
            )
            text += f"\n\\begin{{lemma}}\\label{{l{number}}}{statement}\\end{{lemma}}"
            text += f"\n\\begin{{proof}}{proof}{cited}\\end{{proof}}"
        folder.mkdir()
        (folder / self.root).write_text(text + "\n\\end{document}")
        return FolderTree(folder)


def sentence(chance, mark=""):
    words = chance.choices(WORDS, k=5)
    return " ".join(filter(None, ["The", *words[:2], mark, *words[2:]])) + f" {chance.randrange(999)}."


def edit(paper, chance):
    number = chance.randrange(10**6)
    kinds = ["plant"] * 3 + ["mend", "reword"] * 2 + ["add", "delete", "move", "grant", "wrap", "rename"]
    kind = chance.choice(kinds) if len(paper.results) > 2 else "add"
    if kind == "add":
        cites = chance.choice([None, *paper.results])
        paper.results[number] = Result([sentence(chance)], [sentence(chance), sentence(chance)], cites)
        return
    name = chance.choice(list(paper.results))
    result = paper.results[name]
    block = chance.choice([result.statement, result.proof, result.proof])
    flawed = [b for r in paper.results.values() for b in (r.statement, r.proof) if MARK.search(" ".join(b))]
    if kind == "plant":
        block.append(sentence(chance, f"{chance.choice(['slip', 'slip', 'want', 'decoy'])}{number}"))
    elif kind == "mend" and flawed:
        block = chance.choice(flawed)
        block.remove(chance.choice([s for s in block if MARK.search(s)]))
    elif kind == "reword":
        block = chance.choice([block, *flawed])
        index = chance.randrange(len(block))
        block[index] = sentence(chance, "".join(MARK.findall(block[index])))
    elif kind == "delete":
        del paper.results[name]
    elif kind == "move":
        paper.results[name] = paper.results.pop(name)
    elif kind == "grant":
        paper.granted += sorted(mark for mark in paper.faults if "want" in mark)[:1]
    elif kind == "wrap":
        paper.space = chance.choice([" ", "\n", " % private\n"])
    elif kind == "rename":
        paper.root = chance.choice(["main.tex", "paper.tex"])


class Fickle:
    spent = Usage()

    def __init__(self, seed, paper, failing):
        self.seed, self.paper, self.failing, self.calls = seed, paper, failing, 0

    def prepare(self, settings):
        pass

    def ask(self, request):
        self.calls += 1
        assert "private" not in request.text
        chance = random.Random(f"{self.seed}{self.failing}{request.text}")
        if chance.random() < self.failing:
            raise CallError("overloaded")
        blocks = blocks_of(SimpleNamespace(segments=[SimpleNamespace(role="user", text=request.material)]))
        answer = {FORMAL: self.read, SKEPTIC: self.read, OPINION: self.judge, NOTATION: self.audit}
        reply = answer[request.role](request, blocks, chance) if request.role in answer else {"findings": []}
        reply = {"summary": "", "assessment": ""} if request.role == REFEREE else reply
        return Reply(request.shape.model_validate(reply), Usage())

    def read(self, request, blocks, chance):
        earlier, faults = LISTED.findall(request.task), self.paper.faults
        findings = [
            self.finding(block, mark, blocks, chance)
            for block in blocks
            for mark in MARK.findall(block.text)
            if block.tag == "review" and mark not in self.paper.granted
            if chance.random() < (1 if request.role == FORMAL and mark not in dict(earlier).values() else 0.4)
        ]
        answers = [
            {"id": chance.choice([name, name.upper()]), "status": "open" if mark in faults else "fixed"}
            for name, mark in earlier
            if chance.random() < 0.6
        ]
        return {"findings": findings, "earlier": answers}

    def finding(self, block, mark, blocks, chance):
        exact = re.search(rf"\w+ {mark} \w+", block.text)[0]
        quote = chance.choice([exact, exact, f"${mark}$", exact.replace(" ", " a ", 1), "words of its own"])
        return {
            "block": (block if mark not in quote or chance.random() < 0.8 else chance.choice(blocks)).handle,
            "quote": quote,
            "title": " ".join(chance.choices(WORDS, k=4)),
            "analysis": f"About {mark}",
            "type": chance.choice(["gap", "invalid_step", "computation"]),
            "severity": chance.choice(["moderate", "major"]),
            "confidence": chance.random(),
        }

    def judge(self, request, blocks, chance):
        shown = LISTED.findall(request.task)
        return {
            "opinions": [
                {
                    "id": name,
                    "verdict": "confirmed" if mark in self.paper.faults else "refuted",
                    "duplicate_of": next((n for n, m in shown if m == mark and n != name), ""),
                }
                for name, mark in LISTED.findall(request.task.partition("To judge")[2])
            ]
        }

    def audit(self, request, blocks, chance):
        """It sees a grant withdrawn, but a grant made only if it is told what was wanting."""
        edited = next((b for b in blocks if b.tag == "EDITED" and "We study" in b.text), None)
        wanted = set(re.findall(r"About (want\d+)", request.task)) & set(self.paper.granted)
        wanted |= {mark.lower() for mark in re.findall(r"WANT\d+", request.task)} - set(self.paper.granted)
        named = [b for b in blocks if edited and wanted.intersection(MARK.findall(b.text))]
        return {"findings": [], "undermined": [{"block": b.handle, "cause": edited.handle} for b in named]}


@pytest.mark.parametrize("pull", [False, True])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_exactly_the_live_faults_are_open_under_steady_ids_and_a_rerun_is_free(tmp_path, seed, pull):
    chance, paper, history = random.Random(seed), Manuscript(), []
    folder, base, line, ids = Folder(tmp_path / "records"), None, "branch/main", {}

    def run(failing=0.0, follows=()):
        store, models = Store(folder), Fickle(seed, paper, failing)
        job = Job(
            tree, Config(jobs=1, disable_checks=["vanished-paper"]), tree, line, base=base, follows=follows
        )
        result = review(Plan(job, store), models)
        store.seal()
        standing = [f for f in result.outcome.findings if f.state == "open" and f.sites]
        return result, sorted((f.analysis.split()[1], f.id) for f in standing), models.calls

    for step in range(24):
        if history and chance.random() < 0.15:
            paper, ids = copy.deepcopy(chance.choice(history)), {}
        else:
            for _ in range(chance.choice([1, 1, 3])):
                edit(paper, chance)
        history.append(copy.deepcopy(paper))
        tree = paper.tree(tmp_path / str(step))
        if chance.random() < 0.3:
            interrupted, standing, _ = run(failing=0.4)
            if interrupted.outcome.verdict != "incomplete":
                assert {mark for mark, _ in standing} == paper.faults
            elif chance.random() < 0.5:
                ids = {mark: name for mark, name in ids.items() if mark in paper.faults}
                continue
        result, standing, _ = run()
        assert result.outcome.verdict != "incomplete", (step, result.outcome.not_reviewed)
        assert [mark for mark, _ in standing] == sorted(paper.faults), step
        assert all(ids.get(mark, name) == name for mark, name in standing), step
        ids = dict(standing)
        again, same, calls = run()
        assert (same, calls, again.run.path) == (standing, 0, result.run.path), step
        if pull and chance.random() < 0.3:
            merged, line, base = line, "branch/main", None
            assert run(follows=(merged,))[1:] == (standing, 0), step
            line, base = f"pull/{step}", tree
    assert not audit_records(Store(folder)).problems
