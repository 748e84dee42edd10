"""The tools of a conversation, and the log of what they really did."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatch

from pydantic import BaseModel

from bot.errors import InputError
from bot.hashing import sha256
from bot.latex.paper import Paper
from bot.latex.targets import find_target
from bot.llm.protocol import Tool
from bot.records.schema import Turn, Unfinished
from bot.review.corpus import Passage
from bot.review.page import paragraphs, tidy
from bot.review.plan import Plan
from bot.source.text import decode
from bot.verify.algebra import DESCRIPTION, Computation, compute

_PAGE_CHARACTERS = 30_000
_MOST_MATCHES, _MOST_LISTED, _SNIPPET = 20, 200, 150


class Search(BaseModel):
    phrase: str


class Read(BaseModel):
    name: str
    page: int = 1


class Desk:
    def __init__(self, plan: Plan, paper: Paper, room: int, turns: Sequence[Turn] = ()) -> None:
        self._plan, self._paper, self._size = plan, paper, min(_PAGE_CHARACTERS, room // 8)
        matches = {pattern: _matching(pattern, plan) for pattern in plan.job.config.artifacts}
        self._declared = sorted({path for paths in matches.values() for path in paths})
        self.absent = tuple(pattern for pattern, paths in matches.items() if not paths)
        self.turns = list(turns)
        self.in_full: dict[int, str] = {}  # by turn, what was read: the records keep only its hash
        self.passages: dict[Passage, None] = {}
        self.artifacts: dict[str, str] = {}

    def tools(self) -> list[Tool]:
        reading = (
            'Read part of the paper by label, name ("Lemma 3.2", "Section 2") or file:line. Pages start at 1.'
        )
        tools = [
            Tool("search", "Find the blocks of the paper whose LaTeX has a phrase.", Search, self._search),
            Tool("read", reading, Read, self._read),
            Tool("compute", DESCRIPTION, Computation, self._compute),
        ]
        artifact = Tool(
            "read_artifact", "Read a declared file by path. Pages start at 1.", Read, self._artifact
        )
        return [*tools, artifact] if self._declared else tools

    def catalogue(self) -> str:
        if not self._declared:
            return ""
        rest = f" and {len(self._declared) - _MOST_LISTED} more" if self._declared[_MOST_LISTED:] else ""
        return f"Files that the authors declared: {tidy(', '.join(self._declared[:_MOST_LISTED]))}{rest}"

    def decided(self) -> dict[int, str]:
        return {turn.computation: turn.text for turn in self.turns if turn.decided}

    def blocks_read(self) -> dict[str, str]:
        return {passage.block.id: passage.block.digest for passage in self.passages}

    def is_current(self, begun: Unfinished) -> bool:
        """Whether all that the conversation read is still as it was."""
        blocks, tree = self._paper.by_id, self._plan.job.tree
        return all(
            name in blocks and blocks[name].digest == digest for name, digest in begun.blocks_read.items()
        ) and all(sha256(tree.read(path) or b"") == digest for path, digest in begun.artifacts.items())

    def recall(self, begun: Unfinished) -> None:
        self._note(begun.blocks_read)
        self.artifacts |= begun.artifacts

    def _compute(self, computation: Computation) -> str:
        computed = compute(computation)
        number = 1 + max((turn.computation for turn in self.turns), default=0)
        given = [
            f"{v.name} {v.domain}" + (v.low and f" from {v.low}") + (v.high and f" to {v.high}")
            for v in computation.variables
        ]
        asked = "; ".join([computation.expression, *given, *computation.conditions])
        answer = f"{computed.status}: {computed.text}"
        self.turns.append(
            Turn(
                speaker="tool",
                text=f"C{number}, {computation.operation}: {asked}\n{answer}",
                computation=number,
                decided=computed.status in ("true", "false", "value"),
            )
        )
        return f"C{number}, {answer}"

    def _search(self, search: Search) -> str:
        phrase = " ".join(search.phrase.lower().split())
        flat = ((block, " ".join(block.text.split())) for block in self._paper.blocks)
        hits = [(block, text, at) for block, text in flat if (at := text.lower().find(phrase)) >= 0]
        self._note(block.id for block, _, _ in hits[:_MOST_MATCHES])
        lines = [
            f"{block.name} ({block.id}): {text[max(0, at - _SNIPPET) : at + len(phrase) + _SNIPPET]}"
            for block, text, at in hits[:_MOST_MATCHES]
        ]
        did = f"Searched the paper for {search.phrase}; blocks found: {len(hits)}."
        return self._logged(did, tidy("\n".join([did, *lines]))[: self._size])

    def _read(self, read: Read) -> str:
        try:
            blocks = [block for _, block in find_target([self._paper], read.name)]
        except InputError as error:
            return str(error)
        known = self._paper.macros
        macros = dict.fromkeys(known[name] for block in blocks for name in block.macros if name in known)
        texts = [f"<<{block.name}>>\n{tidy(block.text)}" for block in blocks]
        whole = paragraphs(*texts, "\n".join(["<<Macros>>", *map(tidy, macros)]) if macros else "")
        start = 0
        for block, text in zip(blocks, texts, strict=True):
            if start < read.page * self._size and start + len(text) > (read.page - 1) * self._size:
                self._note([block.id])
            start += len(text) + 2
        return self._page(blocks[0].name, whole, read.page)

    def _artifact(self, read: Read) -> str:
        path = read.name.strip().removeprefix("./")
        if path not in self._declared:
            return f"That file is not declared. {self.catalogue()}"
        try:
            data = self._plan.job.tree.read(path)
        except InputError as error:
            return str(error)
        if data is None or b"\0" in data or data.startswith(b"%PDF"):
            return self._logged(f"Could not read {path}: it is not a text file of this repository.")
        self.artifacts[path] = sha256(data)
        return self._page(path, decode(data), read.page)

    def _page(self, name: str, text: str, page: int) -> str:
        pages = max(1, -(-len(text) // self._size))
        if not 1 <= page <= pages:
            return f"The pages of {name} run from 1 to {pages}."
        did = f"Read {name}, page {page} of {pages}."
        return self._logged(did, f"{did}\n{text[(page - 1) * self._size : page * self._size]}")

    def _logged(self, did: str, shown: str = "") -> str:
        self.in_full[len(self.turns)] = shown or did
        self.turns.append(Turn(speaker="tool", text=did))
        return shown or did

    def _note(self, blocks: Iterable[str]) -> None:
        self.passages |= {self._plan.corpus.by_id[self._paper.root, name]: None for name in blocks}


def _matching(declared: str, plan: Plan) -> list[str]:
    """A wide pattern takes in no hidden file, such as .env, and none of the paper's, with its comments."""
    pattern = declared.strip().replace("\\", "/").removeprefix("./").rstrip("/").lower()
    shapes = (pattern, f"{pattern}/*", pattern.replace("**/", ""))
    own = {file for paper in plan.corpus.papers for file in paper.files}
    own |= {unread.path for paper in plan.corpus.papers for unread in paper.unread}

    def matches(path: str) -> bool:
        hidden = f"/{path}".count("/.") > f"/{pattern}".count("/.")
        return path not in own and not hidden and any(fnmatch(path.lower(), shape) for shape in shapes)

    return [path for path in plan.job.tree.files() if path.lower() == pattern or matches(path)]
