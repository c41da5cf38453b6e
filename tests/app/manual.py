"""Does what a page of the manual says."""

import os
import re
import shlex
import subprocess
import sys

from package import FOLDER
from program import BINARY, ROOT


def follow(page, folder, until=None, since=""):
    """Saves each config of a page and runs each block of commands. Returns what they print."""
    # One thread, since the tests run side by side.
    prelude = f"""
        yeecho() {{
          case $1 in run | sweep | check) set -- "$@" --backend cpu --threads 1 ;; esac
          {shlex.quote(str(BINARY))} "$@"
        }}
    """
    manual, printed = (ROOT / "docs" / page).read_text(), ""
    manual = manual[manual.index(since) :]
    if until:
        manual = manual[: manual.index(until)]
    for language, text in re.findall(r"```(\w+)\n(.*?)```", manual, re.S):
        if language == "jsonc":
            (folder / text.split()[1]).write_text(text)
            continue
        command = {
            "sh": ["bash", "-ec", prelude + text],
            "python": [sys.executable, "-B", "-c", text],
        }[language]
        environment = {**os.environ, "PYTHONPATH": str(FOLDER)}
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stderr
        assert "warning" not in done.stderr.lower()
        printed += done.stdout
    return printed
