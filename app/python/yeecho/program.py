"""Finds the yeecho program and calls it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import IO, Any

from .errors import InputError, RunError, YeechoWarning
from .progress import Progress

_SET, _PROGRESS = "--set=", "progress: "


def find_program() -> str:
    """$YEECHO, or the program that came with this package, or the one on the path."""
    if named := os.environ.get("YEECHO"):
        if found := shutil.which(named):
            return found
        raise RunError(f"YEECHO: {named} is not a program; correct the variable, or unset it")
    package = Path(__file__).parent
    in_wheel, in_prefix = package / "native/bin", package.parent.parent.parent.parent / "bin"
    for candidate in (in_wheel / "yeecho", in_prefix / "yeecho", "yeecho"):
        if found := shutil.which(candidate):
            return found
    raise RunError("there is no yeecho program on the path; put it there, or name it in YEECHO")


def call(arguments: list[str], text: str = "", *, warn: bool = False) -> dict[str, Any]:
    """Gives the program `text` as its standard input, and returns its summary as JSON.

    With `warn`, the warnings that it prints are issued here.
    """
    with tempfile.TemporaryDirectory(prefix="yeecho-") as folder:
        given, printed, overrides = (Path(folder, name) for name in ("in", "out", "overrides"))
        given.write_text(text)
        words = [word for word in arguments if not word.startswith(_SET)] + ["--json"]
        if settings := [word.removeprefix(_SET) for word in arguments if word.startswith(_SET)]:
            overrides.write_bytes(os.fsencode("\n".join(settings)))  # Too long for an argument.
            words.append(f"--set-from={overrides}")
        with given.open() as source, printed.open("w") as sink:
            status, messages = _follow(words, source, sink)
        output = printed.read_text(encoding="utf-8", errors="replace")
    if status == 0:
        for line in messages.splitlines() if warn else []:
            if line.startswith("warning: "):
                warnings.warn(line.removeprefix("warning: "), YeechoWarning, stacklevel=3)
        return dict(json.loads(output))
    error = InputError if status == 2 else RunError
    message = messages.strip().removeprefix("error: ")
    raise error(message or f"yeecho ended with status {status}")


def _follow(words: list[str], source: IO[str], sink: IO[str]) -> tuple[int, str]:
    """Runs the program and shows its progress. Returns its exit status and its messages."""
    progress, messages = Progress(words[0]), []
    with subprocess.Popen(
        [find_program(), *words],
        env={"YEECHO_PYTHON": sys.executable, "YEECHO_PROGRESS": "lines", **os.environ},
        stdin=source,
        stdout=sink,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in process.stderr or ():
                if line.startswith(_PROGRESS):
                    progress.show(line.removeprefix(_PROGRESS).rstrip())
                else:
                    messages.append(line)
            return process.wait(), "".join(messages)
        except BaseException:
            process.terminate()  # Unlike a kill, this lets the program save its work.
            process.communicate()
            raise
        finally:
            progress.wipe()
