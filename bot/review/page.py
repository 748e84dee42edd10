"""Blocks laid out for a model, and its findings traced back to them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.finding import Finding, finding_id
from bot.review.anchor import locate
from bot.review.corpus import Passage
from bot.review.replies import AuditDraft, Draft

_INDENT = re.compile(r"[ \t]*\n\s*")
_SPACES = re.compile(r"[ \t]+")
_HEADER = re.compile(r"<(?=<B\d)")


def tidy(text: str) -> str:
    """Without the layout that costs tokens, and unable to pass for one of our headers."""
    return _HEADER.sub("< ", _SPACES.sub(" ", _INDENT.sub("\n", text))).strip()


class Page:
    """Passages in reading order, each under a header `<<B7 tag: name>>`."""

    def __init__(self) -> None:
        self._entries: dict[Passage, tuple[str, dict[str, str] | None]] = {}
        self._macros: dict[str, None] = {}

    def __contains__(self, passage: Passage) -> bool:
        """Whether it is shown whole."""
        return passage in self._entries and self._entries[passage][1] is None

    def show(self, passage: Passage, tag: str = "") -> None:
        if passage not in self:
            self._entries[passage] = tag, None
            self._use(passage, passage.block.macros)

    def excerpt(self, passage: Passage, name: str, text: str, macros: Iterable[str] = ()) -> None:
        """Show a piece of the passage as background."""
        pieces = self._entries.setdefault(passage, ("background", {}))[1]
        if pieces is not None and not any(text in piece for piece in pieces):
            pieces[text] = name
            self._use(passage, macros)

    @property
    def passages(self) -> list[Passage]:
        return sorted(self._entries, key=lambda passage: passage.index)

    def handles(self) -> dict[Passage, str]:
        return {passage: f"B{number}" for number, passage in enumerate(self.passages, 1)}

    def named(self, handle: str) -> Passage | None:
        number = re.fullmatch(r"\W*B?(\d{1,6})\b.*", handle, re.IGNORECASE | re.DOTALL)
        return (
            self.passages[int(number[1]) - 1] if number and 0 < int(number[1]) <= len(self._entries) else None
        )

    def text(self) -> str:
        parts = ["<<Macros>>\n" + "\n".join(map(tidy, self._macros))] if self._macros else []
        for passage, handle in self.handles().items():
            tag, pieces = self._entries[passage]
            block = passage.block
            name = "" if block.name.startswith("Text") else block.name
            for text, title in (pieces or {block.text: name}).items():
                header = " ".join(filter(None, (handle, f"{tag}:" if tag and title else tag, title)))
                parts.append(f"<<{header}>>\n{tidy(text)}")
        return "\n".join(parts)

    def finding(
        self, draft: Draft, reviewer: str, seed: str, own: Sequence[Passage]
    ) -> tuple[Finding, Passage]:
        """The draft as a finding, and which of the reviewer's `own` passages it was found under."""
        named = self.named(draft.block)
        first = [named] if named else []
        searches = [(first, False), (own, False), (first, True), (self.passages, False), (own, True)]
        home = next(
            (p for among, fuzzy in searches for p in among if locate(draft.quote, p.block.text, fuzzy=fuzzy)),
            named or own[0],
        )
        citing = [p for p in own if home.block.id in p.block.depends_on]
        owner = next(p for p in (home, *first, *citing, own[0]) if p in own)
        # Background is quoted to show that it is misused, unless it is said to be false itself.
        misuses = owner in citing and draft.type not in ("false_statement", "edge_case")
        others = map(self.named, draft.other_blocks) if isinstance(draft, AuditDraft) else ()
        sites = dict.fromkeys(p for p in (home, owner if named is owner or misuses else None, *others) if p)
        finding = Finding(
            id=finding_id(reviewer, seed, home.block.basis, draft.title, draft.quote),
            reviewer=reviewer,
            title=draft.title.strip() or draft.type.replace("_", " ").capitalize(),
            severity=draft.severity,
            type=draft.type,
            file="",
            line=0,
            end_line=0,
            quote=draft.quote,
            analysis=draft.analysis,
            suggested_fix=draft.suggested_fix,
            confidence=draft.confidence,
        )
        return placed(finding, list(sites)), owner

    def _use(self, passage: Passage, macros: Iterable[str]) -> None:
        known = passage.paper.macros
        self._macros |= {known[name]: None for name in macros if name in known}


def placed(finding: Finding, passages: Sequence[Passage]) -> Finding:
    """The finding at its quote in the first passage or, failing that, at that passage's start."""
    home = passages[0]
    block = home.block
    file, line = last_file, end_line = block.file, block.line
    if span := locate(finding.quote, block.text):
        (file, line), (last_file, end_line) = block.position(span[0]), block.position(span[1] - 1)
    return replace(
        finding,
        file=file,
        line=line,
        end_line=max(line, end_line) if last_file == file else line,
        root=home.paper.root,
        block=block.id,
        subject=block.name,
        digest=block.digest,
        sites=tuple(passage.site for passage in passages),
    )


def listing(heading: str, findings: Iterable[Finding]) -> str:
    """Findings as a model is shown them; nothing if there are none."""
    items = [f"{f.id} in {f.subject}: {f.title}\nQuote: {f.quote}\n{f.analysis}" for f in findings]
    return "\n\n".join([f"{heading}:", *items]) if items else ""


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
