import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.command import JOB, ROOT


@pytest.mark.slow
def test_the_wheel_holds_all_that_the_main_job_needs(provider, cli, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    where = [sys.executable, "-c", "import agency, agents; print(agency.__file__, agents.__file__)"]

    assert subprocess.check_output(where, text=True).count(str(tmp_path / "site")) == 2
    assert "<html" in cli(*JOB, "--out", "piece.html").piece
