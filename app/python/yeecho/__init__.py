"""Runs the yeecho program, and reads and draws its files."""

from .commands import analyze, cutoffs, run, sweep
from .errors import InputError, RunError, YeechoError, YeechoWarning
from .figures import plot
from .files import Data, open

__all__ = [
    "Data",
    "InputError",
    "RunError",
    "YeechoError",
    "YeechoWarning",
    "analyze",
    "cutoffs",
    "open",
    "plot",
    "run",
    "sweep",
]
