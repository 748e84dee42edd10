"""What the scanner learns of a paper, apart from its text and macros."""

from dataclasses import dataclass, field

from bot.latex.lexer import LITERAL_ENVIRONMENTS
from bot.latex.paper import Unread
from bot.latex.theorems import Theorem


@dataclass
class Declarations:
    """What a paper says about itself, mostly in its preamble."""

    document_class: str = ""
    title: str = ""
    packages: set[str] = field(default_factory=set)
    theorems: dict[str, Theorem] = field(default_factory=dict)
    theorem_style: str = "plain"
    theorem_styles: dict[str, str] = field(default_factory=dict)  # the options of each thmtools style
    theorem_numbering: str = "arabic"
    restatable: set[str] = field(default_factory=set)
    literal: frozenset[str] = LITERAL_ENVIRONMENTS
    dead_environments: set[str] = field(default_factory=lambda: {"comment", "CCSXML"})
    external_prefixes: set[str] = field(default_factory=set)
    bibliographies: list[str | None] = field(default_factory=list)  # None for one that is not there
    bibliography_keys: set[str] = field(default_factory=set)
    unread: list[Unread] = field(default_factory=list)
    unexpanded: set[str] = field(default_factory=set)  # commands used by macros that we could not expand
    set_by_macros: set[str] = field(default_factory=set)  # names that some macro defines or assigns to
    lacks_definitions: bool = False  # part of the preamble was not read
    has_body: bool = False
    varies: bool = False  # other settings of its switches would show other text

    @property
    def is_fragment(self) -> bool:
        return not self.has_body or self.document_class == "subfiles"
