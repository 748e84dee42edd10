import re

import pytest

from bot.llm.protocol import Usage
from bot.records.schema import Cause
from bot.render.mermaid import change_graph
from bot.render.report import cost_line, coverage_line, finding_body, headline, report
from tests.render.samples import EXAMPLE, example_review, finding, finding_at, outcome, paper_with, read


def sections(markdown):
    return dict(part.split("\n", 1) for part in markdown.split("\n## ")[1:])


@pytest.mark.parametrize(
    ("fields", "section"),
    [
        ({"blocking": True, "severity": "moderate"}, "Main concerns"),
        ({"severity": "minor"}, "Other concerns"),
        ({"type": "exposition"}, "Exposition"),
        ({"type": "overclaim", "blocking": True}, "Main concerns"),
        ({"type": "overclaim"}, "Claims and scope"),
        ({"opinion": "unsettled"}, "Questions for the authors"),
        ({"in_base": True}, "Already in the base"),
        ({"state": "dismissed"}, "Dismissed"),
        ({"state": "fixed"}, "Fixed"),
        ({"state": "refuted"}, None),
    ],
)
def test_a_finding_appears_in_its_one_section(fields, section):
    parts = sections(report(outcome(findings=[finding("Needle", **fields)]), []))
    assert [name for name, text in parts.items() if "Needle" in text] == ([section] if section else [])


def test_the_example_report_is_small_and_expands_the_papers_macros():
    paper, reviewed = example_review()
    text = report(reviewed, [paper])
    assert r"$`\mathbb{R}`$" in sections(text)["Summary"]
    assert "Proposition 2.4, `estimates.tex:35`" in text
    assert "None" not in sections(text)["Claims and scope"]  # its overclaim blocks, so it is a main concern
    assert len(text) < 4000


def test_unread_text_is_named_with_its_lines():
    paper = read(EXAMPLE)
    marks = "".join("-" if block.file == "fixed-points.tex" else "r" for block in paper.blocks)
    unfinished = outcome(
        paper, marks={paper.root: marks}, verdict="incomplete", not_reviewed=("Out of money",)
    )
    told = sections(report(unfinished, [paper]))["What was and was not read"]
    assert "`fixed-points.tex:1-39`" in told
    assert "Out of money" in told


def test_a_dismissal_shows_its_reason_and_a_stubborn_finding_asks_for_a_person():
    assert "By design" in report(outcome(findings=[finding(state="dismissed", note="By design")]), [])
    assert "needs a person" in finding_body(finding(attempts=2), {})


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "Nothing found in what was read."),
        ({"findings": [finding()]}, "Nothing blocking found in what was read; 1 finding to consider."),
        ({"findings": [finding(blocking=True), finding()]}, "1 blocking finding and 1 other finding."),
        ({"verdict": "incomplete", "read": 0}, "Incomplete: no proof was read."),
        (
            {"verdict": "incomplete", "findings": [finding(blocking=True), finding()] * 12},
            "Incomplete: part of the review is missing; 12 blocking findings and 12 other findings so far.",
        ),
    ],
)
def test_the_headline_claims_no_more_than_was_read(fields, expected):
    assert headline(outcome(**fields)) == expected


def test_every_block_is_accounted_for():
    assert coverage_line(outcome(blocks=10, read=1, reused=2, unread_in_base=3)) == (
        "Of 10 blocks: 1 read in this run, 2 unchanged since an earlier reading, "
        "3 untouched by this change and never read, 4 not read."
    )


def test_an_unknown_price_is_never_shown_as_free():
    assert cost_line(Usage(1, 1000, 0, 20, 0.0, False)).endswith("pricing unknown.")
    assert cost_line(Usage(2, 1000, 0, 20, 1.234)).endswith("about 1.23 USD.")


def test_the_graph_leads_from_an_edited_lemma_to_the_results_that_use_it():
    paper = read(EXAMPLE)
    users = [block for block in paper.blocks if "lem:geometric" in block.depends_on]
    changes = [Cause(root=paper.root, block=b.id, name=b.name, reason="Lemma 2.2 changed") for b in users]
    changes.append(Cause(root=paper.root, block="lem:geometric", name="Lemma 2.2", reason="edited"))
    graph = change_graph(outcome(paper, [finding_at(paper, "Cauchy")], changes=tuple(changes)), [paper])
    assert graph.split("\n")[:5] == [
        "```mermaid",
        "flowchart LR",
        '  n0["Lemma 2.2<br>edited"]:::changed',
        '  n1["Theorem 3.1<br>affected, open finding"]:::open',
        "  n0 --> n1",
    ]
    assert change_graph(outcome(paper), [paper]) == ""


def test_a_large_graph_is_cut_and_its_labels_stay_text(tmp_path):
    paper = paper_with(tmp_path, r"\begin{sly}A.\end{sly}" * 50, r'\newtheorem{sly}{A"] <img> `b` @c; click}')
    changes = tuple(Cause(root=paper.root, block=b.id, name=b.name, reason="new") for b in paper.blocks)
    graph = change_graph(outcome(paper, changes=changes), [paper])
    assert len(re.findall(r'(?m)^  n\d+\["[\w ]+<br>new"\]:::changed$', graph)) == 16
    assert "and 34 more results" in graph
