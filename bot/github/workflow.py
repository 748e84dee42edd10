"""The workflow that a paper's repository runs."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files

from bot.errors import InputError

# The one place that says where the Action is published: OWNER/REPO@COMMIT.
# Until it is, this names no commit of any repository.
PUBLISHED_AT = f"REPLACE_ME/lemmata@{'0' * 40}"
WORKFLOW_PATH = ".github/workflows/lemmata.yml"


def workflow(action: str, branch: str, secrets: Sequence[str]) -> str:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+", action, re.ASCII):
        raise InputError(f"--action: {action!r} is not of the form OWNER/REPO@REF")
    inputs = [f"          {name.lower()}: ${{{{ secrets.{name} }}}}\n" for name in secrets]
    values = {
        "action%": action,
        # In a branch filter these characters are patterns.
        "branch%": json.dumps(re.sub(r"[+!]", r"\\\g<0>", branch), ensure_ascii=False),
        "keys%\n": "".join(["        with:\n", *inputs] if inputs else []),
    }
    template = files("bot.github").joinpath("templates/workflow.yml").read_text(encoding="utf-8")
    return re.sub(f"%({'|'.join(values)})", lambda found: values[found[1]], template)
