"""Runs the yeecho program, and reads and draws its files."""

from .commands import analyze, check, cutoffs, devices, export, fit, import_shot, run, sweep, verify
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
    "check",
    "cutoffs",
    "devices",
    "export",
    "fit",
    "import_shot",
    "open",
    "plot",
    "run",
    "signal",
    "sweep",
    "verify",
]
