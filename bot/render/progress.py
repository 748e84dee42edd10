"""A live line on the terminal while models read."""

import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

from bot.render.plain import one_line, printable
from bot.render.wording import money

if TYPE_CHECKING:
    import rich.progress


class Progress(ExitStack):
    """Silent unless standard error is a terminal. `update` may be called from any thread."""

    _bar: "rich.progress.Progress | None" = None

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich import console, progress

            bar = progress.Progress(
                progress.SpinnerColumn(),
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(bar_width=24),
                progress.TextColumn("{task.fields[tally]}", markup=False),
                progress.TimeElapsedColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            # The task is left open-ended in Rich's eyes: a finished one stops its clock and spinner.
            self._task = bar.add_task("Starting", total=None, tally="")
            self._bar = self.enter_context(bar)
        return self

    def update(self, stage: str, done: int, total: int, dollars: float) -> None:
        if self._bar:
            self._bar.update(
                self._task,
                description=printable(one_line(stage)),
                completed=min(done / max(total, 1), 0.999),
                total=1,
                tally=f"{done:,}/{total:,}  {money(dollars)}",
            )
