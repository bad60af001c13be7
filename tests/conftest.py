import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data sets, which the repository does not hold."""
    folder = os.environ.get("SIGNLAB_TEST_DATA")
    if not folder:
        pytest.skip("SIGNLAB_TEST_DATA does not name the real data sets")
    return Path(folder).resolve()
