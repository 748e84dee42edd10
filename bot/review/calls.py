"""Make the calls that are due, all at once, and store each answer as it arrives."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from bot.llm.protocol import CallError, Models
from bot.review.corpus import Passage
from bot.review.job import Observer
from bot.review.plan import Plan
from bot.review.task import Task

Item = TypeVar("Item")


class Calls:
    def __init__(self, plan: Plan, models: Models, observer: Observer) -> None:
        self.plan, self.models, self.observer = plan, models, observer
        self.tried: set[str] = set()
        self.failures: dict[str, str] = {}  # why a key has no review, or a deep target no verification
        self.refusal: str | None = None  # why no call could be made at all
        self._prepared = False

    def make(self, stage: str, tasks: Sequence[Task]) -> None:
        if not tasks or not self._ready():
            return
        paths: dict[Task, str] = {}

        def work(task: Task) -> None:
            request = task.request
            if len(request.text) > task.role.room:
                raise CallError(f"it is too long for the context of {request.settings.model}")
            reply = self.models.ask(request)
            review = task.interpret(reply.value).model_copy(update={"usage": reply.usage})
            paths[task] = self.plan.store.save(review)

        done, total = 0, sum(len(task.keys) for task in tasks)
        self.tried.update(key for task in tasks for key in task.keys)
        self.observer.progress(stage, done, total)
        for task, failure in self._concurrently(work, tasks):
            if failure:
                self.failures |= dict.fromkeys(task.keys, failure)
            else:
                self.observer.exchanged(paths[task], task.request)
            done += len(task.keys)
            self.observer.progress(stage, done, total)
        self.plan.refresh()

    def verify(self, targets: Sequence[Sequence[Passage]]) -> None:
        if not targets or not self._ready():
            return
        from bot.verify.deep import verify_target

        plan, findings = self.plan, self.plan.findings()

        def work(target: Sequence[Passage]) -> None:
            doubts = plan.version.attention.concerns
            concern = "\n".join(
                dict.fromkeys(doubt for passage in target for doubt in doubts.get(passage, ()))
            )
            verify_target(plan, target, concern, "", findings, self.models)

        for done, (target, failure) in enumerate(self._concurrently(work, targets), 1):
            if failure:
                self.failures[target[0].block.name] = failure
            self.observer.progress("Verifying in depth", done, len(targets))
        plan.refresh()

    def _ready(self) -> bool:
        if not self._prepared:
            self._prepared = True
            try:
                self.models.prepare({role.settings for role in self.plan.panel.roles.values()})
            except CallError as error:
                self.refusal = str(error)
            else:
                self.plan.store.folder.check_writable()
                self.observer.before_spending(self.plan.preview())
        return self.refusal is None

    def _concurrently(
        self, work: Callable[[Item], None], items: Sequence[Item]
    ) -> Iterator[tuple[Item, str]]:
        # Twice the limit on calls, since a call that waits for its twin's cache entry holds a thread.
        pool = ThreadPoolExecutor(2 * self.plan.job.config.jobs)
        try:
            futures = {pool.submit(work, item): item for item in items}
            for future in as_completed(futures):
                try:
                    future.result()
                except CallError as error:
                    yield futures[future], str(error)
                else:
                    yield futures[future], ""
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
