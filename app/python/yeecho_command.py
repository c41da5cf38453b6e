"""A wheel's `yeecho` command. It stands outside the package, so that it starts without xarray."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "yeecho/native/bin/yeecho"
    os.environ.setdefault("YEECHO_PYTHON", sys.executable)
    os.execv(program, [str(program), *sys.argv[1:]])
