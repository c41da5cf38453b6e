"""Shows the progress that the program reports."""

import sys
import time

QUIET_SECONDS = 1.0  # A call that is over by then shows nothing.
LOG_SECONDS = 10.0


class Progress:
    """One line that is drawn again in a terminal or a notebook. A log gets a new line at times."""

    def __init__(self, command: str) -> None:
        self._command = command
        self._redraws = "ipykernel" in sys.modules or sys.stderr.isatty()
        self._due = time.monotonic() + QUIET_SECONDS
        self._width = 0

    def show(self, text: str) -> None:
        if time.monotonic() < self._due:
            return
        line = f"yeecho {self._command} {text}"
        if self._redraws:
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        else:
            self._due = time.monotonic() + LOG_SECONDS
            print(line, file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
