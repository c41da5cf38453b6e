"""The file behind a result for which no output was named."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked process has a copy of the object, but not of the file.
        shutil.rmtree(folder, ignore_errors=True)


class TemporaryFile:
    """A file that is deleted with this object. A pickle carries its bytes, to make a new one."""

    def __init__(self, name: str, contents: bytes | None = None) -> None:
        folder = tempfile.mkdtemp(prefix="yeecho-")
        self.path = Path(folder, name)
        self.remove = weakref.finalize(self, _remove, folder, os.getpid())
        if contents is not None:
            self.path.write_bytes(contents)

    def __reduce__(self) -> tuple[Any, ...]:
        return TemporaryFile, (self.path.name, self.path.read_bytes())
