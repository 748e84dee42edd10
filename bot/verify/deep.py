"""Deep verification, from a request to its records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.errors import InputError
from bot.finding import Finding
from bot.hashing import fingerprint
from bot.llm.protocol import CallError, Models
from bot.records.history import now
from bot.records.schema import Turn, Unfinished, Verification
from bot.render.verification import transcript
from bot.review.corpus import Passage
from bot.review.plan import Plan
from bot.review.roles import DEEP, room_for
from bot.verify.conclusion import Conclusion
from bot.verify.desk import Desk
from bot.verify.dialogue import Dialogue, briefings, speakers
from bot.verify.question import question_for
from bot.verify.request import every_finding, understood
from bot.verify.together import together

# How many earlier conversations on a target a follow-up is told of.
_REMEMBERED = 5


@dataclass(frozen=True)
class Verified:
    """What came of one target: a stored verification, or else the reason why there is none."""

    target: str
    verification: Verification | None = None
    path: str = ""
    failure: str = ""

    @property
    def status(self) -> Literal["verified", "issues", "unresolved", "failed"]:
        return self.verification.status if self.verification else "failed"

    def gated(self, findings: Sequence[Finding]) -> "Verified":
        """For display: its findings block as they do among `findings`, which only an outcome decides."""
        if (found := self.verification) is None:
            return self
        blocking = {finding.id for finding in findings if finding.blocking}
        marked = {
            field: tuple(replace(finding, blocking=finding.id in blocking) for finding in own)
            for field, own in (("findings", found.findings), ("upheld", found.upheld))
        }
        return replace(self, verification=found.model_copy(update=marked))


def verify_request(
    plan: Plan,
    text: str,
    request: str,
    models: Models,
    finding_id: str | None = None,
    *,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Verified]:
    """`text` is a target, then a concern; both may be left out. A `request` is paid for once."""
    plan.refresh()
    stored = {
        found.bases[0]: Verified(found.target, found, path)
        for path, found in plan.verifications.items()
        if request and found.request == request
    }
    # A statement that was edited after the request was answered is known by its name.
    edited = {each.target: each for basis, each in stored.items() if basis not in plan.corpus.by_basis}
    findings = every_finding(plan)
    try:
        targets, concern = understood(plan, text, finding_id, findings)
    except InputError:
        if not stored:
            raise
        return list(stored.values())

    def verified(target: Sequence[Passage]) -> Verified:
        name = target[0].block.name
        if earlier := stored.get(target[0].block.basis) or edited.get(name):
            return earlier
        try:
            models.prepare(speakers(plan.job.config).values())
            return verify_target(plan, target, concern, request, findings, models)
        except CallError as error:
            return Verified(name, failure=str(error))

    results = together(verified, targets, plan.job.config.jobs, progress)
    plan.refresh()
    return results


def verify_target(
    plan: Plan,
    target: Sequence[Passage],
    concern: str,
    request: str,
    findings: Sequence[Finding],
    models: Models,
) -> Verified:
    """Raises CallError if a call fails; the same question then goes on from where it stopped."""
    config, store = plan.job.config, plan.store
    settings = speakers(config)
    room = room_for(config, settings[DEEP])
    question = question_for(plan.version, target, concern, findings, room)
    previous, history = _history(plan, question.bases[0])
    desk = Desk(plan, target[0].paper, room, history)
    asked = question.material, question.worded(), desk.catalogue(), previous or ""
    setup = *briefings(config).values(), *(each.model for each in settings.values())
    folder = f"{Unfinished.folder}/{fingerprint(*asked, *setup)}"
    attempts = filter(None, (store.load(Unfinished, path) for path in store.paths(folder)))
    begun = max(filter(desk.is_current, attempts), key=lambda a: len(a.conversation), default=None)
    if begun:
        desk.recall(begun)
    dialogue = Dialogue(question, desk, config, models, begun)

    def keep() -> None:
        if len(dialogue.conversation) > 1:
            unfinished = Unfinished(
                conversation=dialogue.conversation,
                report=dialogue.report.model_dump_json() if dialogue.report else "",
                blocks_read=desk.blocks_read(),
                artifacts=desk.artifacts,
                usage=dialogue.usage,
            )
            store.save(unfinished, folder)

    try:
        conclusion = Conclusion(question, *dialogue.hold(keep))
    except CallError:
        keep()
        raise
    new, upheld = conclusion.findings(list(desk.passages), previous or "", plan.corpus)
    if not request and target in plan.version.attention.deep:
        # Nobody is sent a reply about a result marked deep, so a doubt must reach the review itself.
        new = new or conclusion.doubt(previous or "")
    verification = Verification(
        target=question.name,
        bases=question.bases,
        concern="\n".join(question.concerns),
        request=request,
        time=now(),
        previous=previous,
        status=conclusion.status(),
        summary=conclusion.report.summary,
        confidence=conclusion.report.confidence,
        claims=conclusion.claims(desk.decided()),
        findings=new,
        refutations=conclusion.refutations(),
        turns=dialogue.turns,
        conversation=dialogue.conversation,
        transcript="",
        blocks_read={p.block.id: p.block.digest for p in question.page.passages} | desk.blocks_read(),
        artifacts=desk.artifacts,
        models={role: each.model for role, each in settings.items()},
        usage=dialogue.usage,
        accepted=not conclusion.objections,
        responses=conclusion.responses(),
        upheld=upheld,
        assumed=tuple(conclusion.report.assumed),
        absent=desk.absent,
        open_points=conclusion.open_points(),
    )
    text = transcript(verification, target[0].paper.macros).encode(errors="replace")
    verification = verification.model_copy(update={"transcript": store.write("transcripts", text, ".md")})
    return Verified(question.name, verification, store.save(verification))


def _history(plan: Plan, basis: str) -> tuple[str | None, list[Turn]]:
    """The last verification of this statement, whatever its proof was then, and the turns that led to it."""
    earlier = [item for item in plan.verifications.items() if item[1].bases[:1] == (basis,)][-_REMEMBERED:]
    return earlier[-1][0] if earlier else None, [turn for _, each in earlier for turn in each.conversation]
