"""Compile a paper with latexmk, running none of its code and writing nothing beside it."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from bot.source.folder import FolderTree

_SECONDS = 300
# LuaLaTeX is left out: its documents run Lua even without shell escape.
_ENGINES = ("-pdf", "-pdfxe")
_KEPT_VARIABLES = re.compile(r"PATH|HOME|LANG|LC_\w+|TMPDIR|SYSTEMROOT|PERL5LIB|TEX\w+|\w+(?:INPUTS|FONTS)")
# latexmk hands the name to a shell.
_PLAIN_NAME = re.compile(r"[\w .,+()-]+")
_ERROR = re.compile(r"^(?:[^\n:]+:\d+: |! ).+", re.MULTILINE)


class Builder:
    """Only a paper that compiled before an edit can show that the edit broke it."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._engines: dict[str, str] = {}
        self._obstacles: dict[str, str] = {}

    def obstacle(self, root: str) -> str:
        """Why this paper cannot be compiled here, if so. The first call must come before any edit."""
        if root not in self._obstacles:
            self._obstacles[root] = self._first_build(root)
        return self._obstacles[root]

    def error(self, root: str) -> str:
        return "" if self.obstacle(root) else _compiled(self._top / root, self._engines[root])

    def _first_build(self, root: str) -> str:
        if not shutil.which("latexmk"):
            return "latexmk is not installed"
        if not _PLAIN_NAME.fullmatch(Path(root).name):
            return "latexmk cannot safely take its name"
        errors = []
        for engine in _ENGINES:
            if not (error := _compiled(self._top / root, engine)):
                self._engines[root] = engine
                return ""
            errors.append(error)
        return f"it did not compile before the edit ({errors[0]})"


def _compiled(root: Path, engine: str) -> str:
    """The first error, or nothing."""
    tex_files = [file for file in FolderTree(root.parent).files() if file.lower().endswith(".tex")]
    with tempfile.TemporaryDirectory(prefix="lemmata-") as output:
        # \include writes an .aux file under its chapter's path, and TeX makes no folders.
        for file in tex_files:
            Path(output, file).parent.mkdir(parents=True, exist_ok=True)
        kept = {name: value for name, value in os.environ.items() if _KEPT_VARIABLES.fullmatch(name)}
        settings = {"MISSFONT_LOG": f"{output}/missfont.log", "openout_any": "p", "max_print_line": "500"}
        options = "-norc", engine, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"
        with subprocess.Popen(
            ["latexmk", *options, "-file-line-error", f"-outdir={output}", f"./{root.name}"],
            cwd=root.parent,
            env=kept | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as latexmk:
            try:
                log = latexmk.communicate(timeout=_SECONDS)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                return f"it took more than {_SECONDS} seconds"
            finally:
                if latexmk.poll() is None:
                    # TeX is latexmk's child, and would go on looping without it.
                    os.killpg(latexmk.pid, signal.SIGKILL)
    if latexmk.returncode == 0:
        return ""
    return found[0].strip()[:300] if (found := _ERROR.search(log)) else "latexmk failed"
