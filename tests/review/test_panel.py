import pytest

from bot.review.roles import EXPOSITION, FORMAL, SKEPTIC, prompt
from tests.scripted import blocks_of, reread, role_of


def test_the_protocol_and_any_one_lane_stay_short():
    lanes = (
        "formal_verifier",
        "adversarial_skeptic",
        "exposition_referee",
        "notation_auditor",
        "claim_auditor",
    )
    assert max(len(prompt("protocol")) + len(prompt(lane)) for lane in lanes) < 4_200


def test_an_added_reviewer_reads_the_blocks_that_call_for_it_and_can_block(draft, script):
    def units(call):
        (block,) = blocks_of(call, "review")
        return {"findings": [{"block": block.handle, "quote": "triangle", "title": "Wrong units"}]}

    script.overrides[None] = units
    draft.write(
        ".lemmata/reviewers/Units.md", "\ufeff---\r\nTier: Fast\r\nwords: [Triangle]\r\n---\r\nCheck units."
    )
    result = draft.review()
    assert (result["verdict"], result["findings"][0]["reviewer"]) == ("fail", "Units")
    assert [call.model for call in draft.calls if role_of(call) is None] == ["claude-sonnet-5-6"]


def test_an_added_reviewer_can_read_the_whole_paper(draft):
    draft.write(".lemmata/reviewers/Arc.md", "---\nscope: paper\n---\nCheck the arc.")
    draft.review()
    (call,) = (call for call in draft.calls if "Check the arc." in call.text)
    assert "We bound sums" in call.text and "multiply once more" in call.text


def test_guidance_and_concerns_reread_only_the_blocks_that_they_bear_on(draft):
    draft.review()
    draft.write(".lemmata/guidance/norms.md", "---\nwords:\n  - triangle\n---\nNorms may be seminorms.")
    draft.write("lemmata.toml", '[[focus]]\ntarget = "lem:pair"\nconcerns = "Is two sharp?"')
    draft.review()
    assert {b.name for b in reread(draft.calls)} == {"Proof of Lemma 2.1", "Lemma 2.2", "Proof of Lemma 2.2"}
    assert all("seminorms" in call.text and "Is two sharp?" in call.text for call in draft.calls)


def test_a_light_section_is_read_by_the_formal_verifier_alone(draft):
    draft.write("lemmata.toml", '[[focus]]\ntarget = "Section 2"\ndepth = "light"')
    assert draft.review()["verdict"] == "pass"
    readers = [
        r for r in (FORMAL, SKEPTIC, EXPOSITION) if "Lemma 2.1" in {b.name for b in reread(draft.calls, r)}
    ]
    assert readers == [FORMAL]


def test_a_focus_on_nothing_is_named(draft):
    draft.write("lemmata.toml", '[[focus]]\ntarget = "thm:gone"\ndepth = "deep"')
    assert "thm:gone" in draft.review()["not_reviewed"][0]


def test_every_reviewer_is_asked_for_the_configured_language(draft):
    draft.write("lemmata.toml", 'language = "German"')
    draft.review()
    assert draft.calls and all("in German" in call.system for call in draft.calls)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nteir: fast\n---\nRead.", "teir"),
        ("---\ntier: best\n---\nRead.", "strong or fast"),
        ("", "no instr"),
    ],
)
def test_a_faulty_reviewer_file_is_refused_by_name(draft, lemmata, text, cause):
    draft.write(".lemmata/reviewers/Mine.md", text)
    ran = lemmata("review", draft.folder, "--dry-run")
    assert ran.code == 2 and "Mine.md" in ran.err and cause in ran.err
