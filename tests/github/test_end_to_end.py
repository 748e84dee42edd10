"""The installed command, a real bare remote, and both stand-ins."""

from pathlib import Path

from tests.github.site import TOKEN, open_site
from tests.papers import git
from tests.scripted import reread
from tests.standins.models import KEYS


def break_then_mend(site, script, file, sound, flaw, mended):
    script.plant(flaw)
    first = site.run(site.push_event(), installed=True)
    assert first.code == 0, first.log

    event = site.open_pull(site.edit(sound, flaw, file))
    broken = site.run(event, installed=True)
    (thread,) = site.repository.threads(site.number)
    assert (broken.code, site.state) == (0, "failure"), broken.log
    assert (thread["path"], thread["line"]) == (file, site.line_of(flaw, file))
    assert site.finding_id in thread["body"].partition("\n")[2]
    assert [status["state"] for at, status in site.repository.statuses if at == site.head] == [
        "pending",
        "failure",
    ]

    fixed = site.run(site.push(site.edit(flaw, mended, file)), installed=True)
    assert (fixed.code, site.state) == (0, "success"), fixed.log
    (proof,) = reread(fixed.calls)
    assert mended in proof.text
    assert len(reread(first.calls)) > 10
    assert thread["id"] in site.repository.resolved

    report = site.record(fixed.outputs["report_url"].partition("/lemmata/records/")[2])
    assert "Nothing" in report and fixed.outputs["report_hash"] in site.summary
    return first, broken, fixed


def test_a_broken_proof_in_the_example_fails_on_its_line_and_passes_once_mended(tmp_path, models, script):
    with open_site(tmp_path, models, Path(__file__).parents[2] / "docs" / "example") as site:
        texts = "which is at most $L^m$", "which is at least $L^m$", "which cannot exceed $L^m$"
        jobs = break_then_mend(site, script, "estimates.tex", *texts)

        written = [git(site.bare, "log", "-p", "lemmata/records"), str(site.repository.comments)]
        for job in jobs:
            work = job.folder / "work"
            assert git(work, "status", "--porcelain") == ""
            assert git(work, "rev-parse", "HEAD") == job.env["GITHUB_SHA"]
            written += [job.log, job.summary, (work / ".git" / "config").read_text()]
        assert not any(secret in text for secret in (TOKEN, KEYS["anthropic"]) for text in written)


def test_a_broken_proof_in_a_real_paper_fails_on_its_line_and_passes_once_mended(
    tmp_path, models, script, shared
):
    with open_site(tmp_path, models, shared / "papers" / "equivalence") as site:
        texts = "\\begin{proof}\n", "\\begin{proof}\nEvery set is finite.\n"
        file = "npeqcompleteness.tex"
        text = (site.clone / file).read_text()
        site.push({file: text.replace(texts[0], texts[0] + "Fix the notation above.\n", 1)})
        break_then_mend(
            site, script, file, "Fix the notation above.", "Every set is finite.", "Keep notation."
        )
