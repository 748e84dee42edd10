"""Requests for second opinions: one fresh call for each block's findings."""

from collections import defaultdict
from collections.abc import Sequence

from bot.finding import Finding
from bot.records.schema import Review, Ruling
from bot.review.background import add_premises, add_surroundings, fill
from bot.review.corpus import Passage
from bot.review.ledger import opinion_key
from bot.review.packets import PACKET_CHARACTERS, SURROUNDING_CHARACTERS, described
from bot.review.page import Page, listing, paragraphs
from bot.review.replies import Judgements
from bot.review.roles import OPINION
from bot.review.task import Task, blank_review, request
from bot.review.version import Version


def opinion_tasks(version: Version, waiting: Sequence[Finding], findings: Sequence[Finding]) -> list[Task]:
    by_block: defaultdict[Passage, list[Finding]] = defaultdict(list)
    # Those that the authors know come first, since a duplicate is to name the first of its kind.
    for finding in sorted(waiting, key=lambda finding: finding.opinion is None):
        by_block[version.sites(finding)[0]].append(finding)
    return [_task(version, home, judged, findings) for home, judged in by_block.items()]


def _task(version: Version, home: Passage, judged: Sequence[Finding], findings: Sequence[Finding]) -> Task:
    role, corpus = version.panel.roles[OPINION], version.corpus
    sites = sorted({site for finding in judged for site in version.sites(finding)}, key=lambda p: p.index)
    page = Page()
    for site in sites:
        page.show(site, "in question")
        for link in version.links.get(site, ()):
            if cause := corpus.by_digest.get(link.cause):
                page.show(cause)
    add_premises(page, corpus, sites)
    add_surroundings(page, corpus, sites, min(SURROUNDING_CHARACTERS, role.room // 8))
    nearest_first = sorted(corpus.section(home), key=lambda passage: abs(passage.index - home.index))
    fill(page, nearest_first, min(PACKET_CHARACTERS, role.room // 3))
    keys = {finding.id: opinion_key(finding, version) for finding in judged}
    settled = [
        finding
        for finding in findings
        if finding.state == "open" and finding.opinion and finding.id not in keys
        if (finding.root, finding.block) == (home.paper.root, home.block.id)
    ]

    def interpret(reply: Judgements) -> Review:
        rulings = {
            keys[opinion.id]: Ruling(
                key=keys[opinion.id],
                opinion=opinion.verdict,
                reason=opinion.reason,
                duplicate_of=opinion.duplicate_of,
                replacement=opinion.replacement,
            )
            for opinion in reply.opinions
            if opinion.id in keys
        }
        return blank_review(role, tuple(rulings), rulings=tuple(rulings.values()))

    guidance = (f"Guidance from the authors:\n{text}" for text in version.panel.guidance_for(home.block))
    task = paragraphs(*guidance, listing("Already judged", settled), listing("To judge", judged))
    subject = f"the findings on {described([home])}"
    return Task(role, subject, tuple(keys.values()), request(role, page.text(), task, Judgements), interpret)
