import os
import subprocess

import pytest

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_DATASETS_DISABLE_PROGRESS_BARS"] = "1"


@pytest.fixture
def unthink(tmp_path, monkeypatch):
    """Runs the binary that UNTHINK names, in a scratch folder that is also the test's."""
    monkeypatch.chdir(tmp_path)

    def run(*args, status=0, stdin=None):
        done = subprocess.run([os.environ["UNTHINK"], *args], input=stdin or b"", capture_output=True)
        assert done.returncode == status, done.stderr.decode()
        return done

    return run
