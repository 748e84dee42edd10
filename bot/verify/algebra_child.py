"""The process in which SymPy runs: a question on standard input, an answer on standard output."""

import json
import math
import sys
import time
from contextlib import suppress

from bot.verify.algebra_answers import Answer, Question
from bot.verify.algebra_exact import RefusedError, TooLargeError, UndecidedError
from bot.verify.algebra_points import Range


def main() -> None:
    asked = json.load(sys.stdin)
    _limit(asked["seconds"], asked["memory"])
    answer: Answer
    try:
        ranges = [Range.parsed(*variable) for variable in asked["variables"]]
        question = Question(asked["tree"], asked["conditions"], ranges, asked["seconds"])
        match asked["operation"]:
            case "identity":
                answer = question.identity()
            case "search":
                answer = question.search()
            case operation:
                answer = question.value(operation)
    except (RefusedError, TooLargeError) as error:
        answer = "refused", f"Refused: {error}."
    except UndecidedError as error:
        answer = "undecided", f"Could not decide: {error}."
    json.dump(answer, sys.stdout)


def _limit(seconds: int, memory: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    processor = math.ceil(time.process_time() + seconds)
    for limit, most in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, processor),
        (resource.RLIMIT_AS, memory),
    ):
        # A limit cannot be raised past one that is already set, and macOS has none on memory.
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (most, most))
