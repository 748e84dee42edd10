"""A review through a real Chat Completions server. It shows plumbing and harmlessness, not accuracy."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bot.finding import EXIT_CODES

URL = os.environ.get("LEMMATA_TEST_LOCAL_URL")
MODEL = f"local:{os.environ.get('LEMMATA_TEST_LOCAL_MODEL', 'small')}"
EXAMPLE = Path(__file__).parents[2] / "docs" / "example"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(not URL, reason="set LEMMATA_TEST_LOCAL_URL to a llama.cpp server to run this test")
def test_a_tiny_models_junk_does_no_harm(tmp_path):
    paper = shutil.copytree(EXAMPLE, tmp_path / "paper")
    (paper / "lemmata.toml").write_text("local_context = 8192\n")
    before = contents(paper)
    records = {"LEMMATA_RECORDS": str(tmp_path / "records")}
    env = os.environ | records | {"LEMMATA_LOCAL_URL": URL, "LEMMATA_LOCAL_JOBS": "1"}
    env.pop("LEMMATA_TIMEOUT_SECONDS", None)

    def lemmata(*arguments):
        command = [Path(sys.executable).with_name("lemmata"), *arguments]
        done = subprocess.run(command, cwd=paper, env=env, capture_output=True, text=True, timeout=1200)
        assert "Traceback" not in done.stderr
        return done

    models = ["--strong-model", MODEL, "--fast-model", MODEL, "--max-tokens", "150"]
    done = lemmata("review", "--yes", "--format", "json", *models)
    review = json.loads(done.stdout)
    assert done.returncode == EXIT_CODES[review["verdict"]]
    assert review["verdict"] != "pass"
    # A server that was never reached would also give no pass.
    assert not any("could not be reached" in str(gap) for gap in review["not_reviewed"])
    for finding in review["findings"]:
        assert 1 <= finding["line"] <= len((paper / finding["file"]).read_text().splitlines())
    certain = {
        finding["id"] for finding in json.loads(lemmata("check", "--format", "json").stdout)["findings"]
    }
    assert certain <= {finding["id"] for finding in review["findings"] if finding["state"] == "open"}
    assert lemmata("audit").returncode == 0
    assert contents(paper) == before
