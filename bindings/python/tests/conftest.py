from collections import Counter
from pathlib import Path

import pytest

CASES = Counter()


@pytest.fixture
def project():
    return Path(__file__).parents[3]


@pytest.fixture
def tally():
    return CASES


def pytest_terminal_summary(terminalreporter):
    if CASES:
        kinds = ", ".join(f"{number} {kind}" for kind, number in CASES.items() if kind != "all")
        applied = CASES.total() - CASES["all"]
        terminalreporter.write_line(f"{applied} of the project's {CASES['all']} cases apply to Python: {kinds}")
