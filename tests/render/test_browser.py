import shutil
import time

import pytest

from bot.render.html import html_report
from tests.render.samples import example_review, finding_at, outcome, paper_with, read

QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("put chromium on PATH to run this test")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report offline. Afterwards: it asked for nothing but itself, and nothing went wrong."""
    page, file, events = browser.new_page(offline=True), tmp_path / "report.html", []
    page.on("request", lambda request: events.append(request.url))
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, events.append)

    def visit(html):
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())
        page.evaluate("new Promise(painted => requestAnimationFrame(() => setTimeout(painted)))")
        return page

    yield visit
    page.close()
    assert events == [file.as_uri()]


@pytest.fixture
def example(visit):
    paper, reviewed = example_review()
    return visit(html_report(reviewed, [paper]))


def test_a_finding_stands_in_the_margin_beside_its_highlighted_quote(example):
    quote = example.locator("mark", has_text="every Lipschitz map")
    card = example.locator(f"#{quote.get_attribute('data-for')}")
    card.scroll_into_view_if_needed()
    text, margin = quote.bounding_box(), card.bounding_box()
    assert margin["x"] > text["x"] + text["width"]
    assert abs(margin["y"] - text["y"]) < 60


def test_filters_hide_findings_and_the_text_without_any(example):
    example.uncheck("input[value=major]")
    example.check("#only")
    assert example.locator(".passage:not([hidden])").count() == 2
    assert example.locator(".index li:visible").count() == 2
    example.click("#next")
    assert "square root" in example.locator(".finding.lit").text_content()


def test_the_map_shows_what_a_result_rests_on_and_leads_to_it(example):
    assert example.locator(".chip.open").all_text_contents() == ["Proposition 2.4", "Proposition 3.3"]
    theorem = example.locator(".chip", has_text="Theorem 3.1")
    theorem.hover()
    near = set(example.locator(".chip.near").all_text_contents())
    assert near == {"Definition 2.1", "Lemma 2.2", "Lemma 2.3", "Theorem 3.1", "Proposition 3.3"}
    theorem.click()
    assert "A contraction" in example.locator(":target").text_content()


def test_text_from_a_paper_or_a_model_stays_text(visit, tmp_path):
    sly = '"></title></script><img src=x onerror=alert(1)><script>alert(2)</script>'
    body = rf"\section{{{sly}}}\begin{{lemma}}[{sly}]Claim {sly} $\text{{{sly}}}$\end{{lemma}}"
    paper = paper_with(tmp_path, body, rf"\title{{{sly}}}")
    found = finding_at(
        paper, "Claim", sly, analysis=f"$\\text{{{sly}}}$ `{sly}`", suggested_fix=sly, note=sly
    )
    page = visit(html_report(outcome(paper, [found], summary=sly, not_reviewed=(sly,)), [paper]))
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.locator(".summary").text_content() == sly


def test_a_paper_of_over_200_kb_opens_within_three_seconds(visit, shared):
    paper = read(shared / "papers/equational-theories", "paper/main.tex")
    html = html_report(outcome(paper), [paper])
    start = time.perf_counter()
    page = visit(html)
    seconds = time.perf_counter() - start
    print(f"opened in {seconds:.2f} s")
    assert sum(len(block.text) for block in paper.blocks) > 200_000
    assert seconds < 3
    assert page.evaluate("[...document.links].every(a => document.getElementById(a.hash.slice(1)))")
