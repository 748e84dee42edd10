"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

_PATH = "A root .tex file, or a folder."
PathArgument = Annotated[Path, Argument(help=_PATH, show_default=False)]
PathOption = Annotated[Path, Option("--path", help=_PATH)]
Base = Annotated[
    str | None, Option("--base", metavar="REF", help="Only what changed since branching from REF.")
]
Commit = Annotated[str | None, Option("--commit", metavar="REF", help="The version at this commit.")]
Format = Annotated[Literal["text", "json"], Option("--format", case_sensitive=False)]
FindingsFormat = Annotated[Literal["text", "json", "sarif"], Option("--format", case_sensitive=False)]
Yes = Annotated[bool, Option("--yes", "-y", help="Go ahead without asking.")]
Preset = Annotated[
    str | None, Option("--preset", metavar="NAME", help="opus-sonnet (the default) or sol-luna.")
]
StrongModel = Annotated[
    str | None, Option("--strong-model", metavar="PROVIDER:MODEL", help="Reads the proofs.")
]
FastModel = Annotated[
    str | None, Option("--fast-model", metavar="PROVIDER:MODEL", help="Reads for exposition and notation.")
]
Effort = Annotated[
    str | None, Option("--effort", metavar="LEVEL", help="For every role: low, medium, high, xhigh or max.")
]
MaxTokens = Annotated[int | None, Option("--max-tokens", help="The longest reply, thinking included.")]
MaxCost = Annotated[
    float | None, Option("--max-cost", metavar="DOLLARS", help="Start no call beyond this (10).")
]
Jobs = Annotated[int | None, Option("--jobs", help="The most calls at once.")]
