"""A script written for the Python package of releases 0.1.0 and 0.2.0 still runs."""

import os
import subprocess
import sys

from package import FOLDER
from releases import FROZEN


def test_the_script_runs(tmp_path):
    done = subprocess.run(
        [sys.executable, "-B", FROZEN / "script.py"],
        cwd=tmp_path,
        # Optimisation would remove the script's assertions.
        env={**os.environ, "PYTHONPATH": str(FOLDER), "PYTHONOPTIMIZE": ""},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
