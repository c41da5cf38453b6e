"""Runs the yeecho program, and reads and draws its files."""

from .commands import analyze, cutoffs, fit, run, sweep
from .errors import InputError, RunError, YeechoError, YeechoWarning
from .figures import plot
from .files import Data, open
from .measured import Signal, signal

__all__ = [
    "Data",
    "InputError",
    "RunError",
    "Signal",
    "YeechoError",
    "YeechoWarning",
    "analyze",
    "cutoffs",
    "fit",
    "open",
    "plot",
    "run",
    "signal",
    "sweep",
]
