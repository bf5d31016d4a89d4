import shutil
from contextlib import ExitStack

import pytest
from hypothesis import settings

from harness.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    programs = [name for mark in item.iter_markers("requires") for name in mark.args]
    if missing := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"needs {' and '.join(missing)}")


@pytest.fixture
def serve(tmp_path):
    """Starts real servers, and kills them when the test ends."""
    with ExitStack() as running:
        count = iter(range(100))

        def start(*options, **details):
            directory = tmp_path / f"dealer-{next(count)}"
            return running.enter_context(Server(directory, *options, **details))

        yield start
