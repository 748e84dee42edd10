"""Stale blocks, packed into requests for the readers of blocks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from bot.finding import Finding
from bot.records.schema import Review
from bot.review.answers import reconciled
from bot.review.background import add_premises, add_surroundings
from bot.review.corpus import Corpus, Passage
from bot.review.page import Page, listing, paragraphs
from bot.review.replies import Reading
from bot.review.roles import EXPOSITION, FORMAL, Role
from bot.review.task import Task, blank_review, request
from bot.review.version import Version

PACKET_CHARACTERS = 20_000
SURROUNDING_CHARACTERS = 6_000


def block_tasks(
    version: Version, stale: Mapping[Passage, Sequence[str]], findings: Sequence[Finding]
) -> list[Task]:
    waiting: defaultdict[str, dict[str, Passage]] = defaultdict(dict)
    for passage, names in stale.items():
        for name in names:
            # Equal text under an equal key is read once.
            waiting[name].setdefault(version.keys[passage][name], passage)
    roles = version.panel.roles
    packets = [
        (roles[name], tuple(packet))
        for name, passages in waiting.items()
        for packet in _packed(list(passages.values()), version.corpus, roles[name].room)
    ]
    readers = Counter((role.settings, role.name == EXPOSITION, packet) for role, packet in packets)
    pages: dict[tuple[bool, int, tuple[Passage, ...]], tuple[Page, str]] = {}
    tasks = []
    # Readers of one packet start together, while its cache entry is alive.
    for role, packet in sorted(packets, key=lambda pair: pair[1][0].index):
        light = role.name == EXPOSITION
        if (light, role.room, packet) not in pages:
            page = _page(version, packet, light, role.room)
            pages[light, role.room, packet] = page, page.text()
        shared = readers[role.settings, light, packet] > 1
        tasks.append(_task(version, role, packet, *pages[light, role.room, packet], shared, findings))
    return tasks


def described(passages: Sequence[Passage]) -> str:
    first, last = passages[0].block, passages[-1].block
    if first is last:
        return f"{first.name} ({first.file}:{first.line})"
    return f"{len(passages)} blocks from {first.file}:{first.line} to {last.file}:{last.end_line}"


def _packed(passages: Sequence[Passage], corpus: Corpus, room: int) -> Iterator[list[Passage]]:
    """Whole sections where they fit. A proof stays with its statement, and no block is ever cut."""
    limit = min(PACKET_CHARACTERS, room // 3)
    packet: list[Passage] = []
    for _, group in groupby(passages, key=lambda passage: corpus.section(passage)[0]):
        section = list(group)
        runs = [section]
        if _size(section) > limit:
            runs = [list(run) for _, run in groupby(section, key=lambda p: p.block.proves or p.block.id)]
        for run in runs:
            if packet and (_size(packet) + _size(run) > limit or packet[-1].paper is not run[0].paper):
                yield packet
                packet = []
            packet += run
    if packet:
        yield packet


def _size(passages: Sequence[Passage]) -> int:
    return sum(len(passage.block.text) for passage in passages)


def _page(version: Version, packet: Sequence[Passage], light: bool, room: int) -> Page:
    page = Page()
    for passage in packet:
        page.show(passage, "review")
    add_premises(page, version.corpus, packet)
    for passage in () if light else packet:
        for link in version.links.get(passage, ()):
            if cause := version.corpus.by_digest.get(link.cause):
                page.show(cause, "background")
    add_surroundings(
        page, version.corpus, packet, min(SURROUNDING_CHARACTERS, room // 8) // (3 if light else 1)
    )
    return page


def _task(
    version: Version,
    role: Role,
    packet: Sequence[Passage],
    page: Page,
    material: str,
    shared: bool,
    findings: Sequence[Finding],
) -> Task:
    def key_of(passage: Passage) -> str:
        return version.keys[passage][role.name]

    def is_mine(finding: Finding) -> bool:
        """A finding whose reviewer no longer reads the block passes to the formal verifier."""
        for passage in version.sites(finding):
            reader = finding.reviewer if finding.reviewer in version.keys[passage] else FORMAL
            if reader == role.name and key_of(passage) in keys:
                return True
        return False

    def interpret(reply: Reading) -> Review:
        reported, fixed = reconciled(reply, role, page, packet, key_of, shown, version)
        return blank_review(role, keys, findings=reported, fixed=fixed)

    keys = tuple(map(key_of, packet))
    shown = [finding for finding in findings if not version.is_audit(finding) and is_mine(finding)]
    notes = "" if role.name == EXPOSITION else _notes(version, packet, page)
    task = paragraphs(role.lane, notes, listing("Earlier findings", shown))
    return Task(role, described(packet), keys, request(role, material, task, Reading, shared), interpret)


def _notes(version: Version, packet: Sequence[Passage], page: Page) -> str:
    handles = page.handles()
    guidance = dict.fromkeys(text for passage in packet for text in version.panel.guidance_for(passage.block))
    doubts: defaultdict[str, list[str]] = defaultdict(list)
    for passage in packet:
        for concern in version.attention.concerns.get(passage, ()):
            doubts[f"The authors ask for care: {concern}"].append(handles[passage])
        for link in version.links.get(passage, ()):
            doubts[f"Relies on text that it does not cite: {link.reason}"].append(handles[passage])
    return paragraphs(
        *(f"Guidance from the authors:\n{text}" for text in guidance),
        *(f"{', '.join(blocks)}: {doubt}" for doubt, blocks in doubts.items()),
    )
