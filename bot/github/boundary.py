"""The Action's one error boundary. However a run ends, it keeps its records and leaves no status pending."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from bot.errors import InputError
from bot.github.checkout import open_checkout
from bot.github.client import Client
from bot.github.events import handle
from bot.github.gate import Gate, Standing
from bot.github.runner import Runner, add_job_summary, log, read_event, set_outputs
from bot.github.transport import GitHubError, RefusedError
from bot.github.work import Work
from bot.llm.secrets import redact
from bot.records.branch import RecordsError
from bot.render.markdown import inline
from bot.render.plain import one_line, printable

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# The runner kills a cancelled step ten seconds after its first signal.
_GRACE_SECONDS = 3
_CANCELLED = "the run was cancelled or timed out; run it again to go on"
_PERMISSIONS = "; the job needs write permission for `pull-requests`, `statuses` and `contents`"


class _Cancelled(BaseException):
    """Not an Exception, so that no library takes it for a failure of its own."""


def run_action() -> int:
    """The exit code, unless the failure is the user's to mend: that raises InputError."""
    runner = Runner.from_environment()
    name, event = read_event()
    client = Client(runner)
    gate, work = Gate(client, runner), None
    with ExitStack() as stack:
        try:
            stack.enter_context(_cancellable())
            if name.startswith("pull_request") and event.pull_request and not event.comment:
                gate.claim(event.pull_request.head.sha)
            work = Work(runner, client, gate, stack.enter_context(open_checkout(runner)))
            handle(work, name, event)
        except _Cancelled:
            client.transport.patience = 1
            _give_up(gate, work, _CANCELLED)
            # Python would wait minutes for the calls in flight.
            os._exit(3)
        except InputError as error:
            _give_up(gate, work, str(error))
            raise InputError(printable(one_line(redact(str(error))))) from None
        except (GitHubError, RecordsError) as error:
            forbidden = isinstance(error, RefusedError) and error.status == 403
            _give_up(gate, work, f"{error}{_PERMISSIONS * forbidden}")
        except Exception as error:  # noqa: BLE001  (a bug must not leave the status pending)
            log(traceback.format_exc())
            _give_up(gate, work, f"an internal error ({type(error).__name__}); the job's log has the details")
        else:
            return 0
    return 3


def finish_for_killed_run() -> None:
    """What a process that was killed outright could not do for itself."""
    runner = Runner.from_environment()
    client = Client(runner)
    gate = Gate(client, runner)
    if gate.inherit():
        _give_up(gate, None, _CANCELLED)
        with open_checkout(runner) as checkout:
            Work(runner, client, gate, checkout).try_saving()


def _give_up(gate: Gate, work: Work | None, why: str) -> None:
    _ignore_signals()
    if work and work.session:
        work.session.stop()
    log(f"Not reviewed: {one_line(why)}")
    add_job_summary(f"### Lemmata did not finish\n\n{inline(redact(why), {})}")
    set_outputs({"verdict": "incomplete", "status": "error"})
    try:
        gate.settle(Standing("error", f"Not reviewed: {why}"))
    except GitHubError as error:
        log(str(error))
    if work and work.session:
        _await_calls()
        # An interrupted read would leave git's pipe out of step.
        work.checkout.repo.git.clear_cache()
        if work.session.spent.calls:
            work.try_saving()


def _await_calls() -> None:
    """Those in flight are paid for."""
    deadline = time.monotonic() + _GRACE_SECONDS
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join(max(0, deadline - time.monotonic()))


def _ignore_signals() -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def _cancellable() -> Iterator[None]:
    def cancel(*_: object) -> None:
        _ignore_signals()
        raise _Cancelled

    before = {number: signal.signal(number, cancel) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
