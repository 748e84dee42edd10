import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("LEMMATA_TEST_DATA")
    if not folder:
        pytest.skip("set LEMMATA_TEST_DATA to the folder of real papers to run this test")
    return Path(folder).resolve()
