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


def pytest_configure():
    """Keep the developer's own data and downloads out of the tests."""
    os.environ.pop("SIGNLAB_DATA", None)
    os.environ["SIGNLAB_CACHE"] = str(Path(__file__).parent.parent / ".signlab" / "test-cache")


@pytest.fixture(scope="session")
def built_site(tmp_path_factory):
    """The traffic-sign site with drawn pictures. Tests that change it must copy it first."""
    import signlab

    root = tmp_path_factory.mktemp("site")
    return signlab.build(root, out=root / "repo").out


@pytest.fixture(scope="session")
def models():
    """The shipped models in CPython, by name."""
    import signlab
    from signlab.models import SHIPPED, shipped_names

    return {name: signlab.load_model(SHIPPED / f"{name}.signlab") for name in shipped_names()}
