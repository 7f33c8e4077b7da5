"""The Python in the README, the manual and the docstrings runs."""

import doctest
import re

import pytest

import unthink


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_examples_run(project, page, monkeypatch):
    monkeypatch.chdir(project)
    blocks = re.findall(r"^```python\n(.*?)^```", (project / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert blocks or page == "README.md"
    names = {}
    for block in blocks:
        if block.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(block, names, page, page, 0)
            assert doctest.DocTestRunner().run(session, clear_globs=False).failed == 0
            names = session.globs
        else:
            exec(compile(block, page, "exec"), names)


def test_the_packages_example_runs():
    failed, attempted = doctest.testmod(unthink)
    assert attempted and not failed
