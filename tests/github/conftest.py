import pytest

from tests.github.site import FLAW, SOUND, open_site


@pytest.fixture
def site(tmp_path, models, script):
    script.plant(FLAW)
    with open_site(tmp_path, models) as site:
        yield site


@pytest.fixture
def flawed(site):
    """A pull request that breaks a proof, and has been reviewed."""
    job = site.run(site.open_pull(site.edit(SOUND, FLAW)))
    assert (job.code, site.state) == (0, "failure"), job.log
    return site
