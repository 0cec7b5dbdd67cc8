import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from crackgauge.datasets.demo_wall import render_wall

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

collect_ignore = [] if find_spec("torch") else ["training"]


@pytest.fixture(scope="session")
def wall():
    """The demo's photo, and the centre lines of its cracks."""
    return render_wall()


@pytest.fixture(scope="session")
def reference_data():
    """Other people's photos and references, which are not part of the project."""
    if not (folder := os.environ.get("CRACKGAUGE_DATA")):
        pytest.skip("CRACKGAUGE_DATA is not set")
    return Path(folder)
