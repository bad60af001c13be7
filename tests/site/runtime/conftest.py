import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def pages_host():
    """The benchmark's stand-in for GitHub Pages."""
    return runpy.run_path(Path(__file__).parents[3] / "bench" / "pages_host.py")["PagesHost"]


@pytest.fixture
def context(browser):
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        yield context
