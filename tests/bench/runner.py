"""Runs the real program and its peers, and refuses a wrong answer."""

import itertools
import json
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
from cases import Config

HERE = Path(__file__).resolve().parent
HOST_CORES = 4  # The GPU's targets are for so many.
TOLERANCE = 0.01  # The error above which yeecho itself warns.


class Failure(Exception):
    """A command failed, or its answer is wrong."""


class Absent(Exception):
    """What a row needs is not on this machine."""


@contextmanager
def held_to(count: int) -> Iterator[None]:
    """The programs that start meanwhile get only so many cores."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def require_below(error: float, limit: float, what: str) -> None:
    if not error <= limit:
        raise Failure(f"{what} is {error:.2g}, above {limit:g}")


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Failure(f"{Path(command[0]).name} failed: {done.stderr.strip()[-600:]}")
    return done.stdout


@dataclass(frozen=True)
class Run:
    path: Path
    attributes: dict[str, Any]
    wall_seconds: float
    peak_bytes: int

    @property
    def rate(self) -> float:
        """Cell updates a second while stepping. yeecho 0.1.0 stepped all that it counted."""
        updates = self.attributes.get("stepped_updates") or self.attributes["cell_updates"]
        return float(updates / self.attributes["solver_seconds"])

    @property
    def ns_a_step(self) -> float:
        return float(1e9 * self.attributes["solver_seconds"] / self.attributes["steps"])

    @property
    def error(self) -> float:
        return float(self.attributes["verified_error"])

    def read(self, dataset: str) -> Any:
        with h5py.File(self.path) as file:
            return file[dataset][()]

    def co(self, group: str) -> Any:
        return self.read(f"{group}/co_re") + 1j * self.read(f"{group}/co_im")


class Runner:
    """Remembers every run, so that rows share them and each row still stands alone."""

    def __init__(
        self,
        bin_folder: Path,
        scratch: Path,
        shots: Path | None = None,
    ) -> None:
        self.shots = shots
        self.bin = bin_folder.resolve()
        self.program = self.bin / "yeecho"
        self.scratch = scratch
        self.devices = output_of(self.program, "devices").splitlines()
        self._runs: dict[str, list[Run]] = {}
        self._peers: dict[tuple[str | Path, ...], Any] = {}
        self._numbers = itertools.count()

    @property
    def has_gpu(self) -> bool:
        return any(line.startswith("GPU 0") and line.endswith(": usable") for line in self.devices)

    def runs(
        self,
        config: Config | None,
        backend: str,
        *,
        repeats: int = 1,
        threads: int | None = None,
        precision: str = "double",
        tolerance: float | None = TOLERANCE,
    ) -> list[Run]:
        """None is the built-in example. Without a tolerance, the caller checks the answer."""
        options = [f"--backend={backend}", f"--precision={precision}"]
        options += [f"--threads={threads}"] if threads else []
        runs = self._runs.setdefault(json.dumps([config, options]), [])
        while len(runs) < repeats:
            runs.append(self.measure(config, options))
        if tolerance is not None:
            for run in runs:
                require_below(run.error, tolerance, "verified_error")
        return runs[:repeats]

    def best(self, config: Config | None, backend: str, **options: Any) -> Run:
        """The run that stepped fastest."""
        return max(self.runs(config, backend, **options), key=lambda run: run.rate)

    def measure(self, config: Config | None, options: list[str]) -> Run:
        """A new run, which is not remembered. Threads may call this at once."""
        result = self.scratch / f"{next(self._numbers)}.h5"
        command: list[str | Path] = ["run"]
        if config is not None:
            path = result.with_suffix(".json")
            path.write_text(json.dumps(config))
            command = ["sweep" if "sweep" in config else "run", path]
        stopwatch = [sys.executable, "-IS", HERE / "stopwatch.py"]
        done = subprocess.run(
            [*stopwatch, self.program, *command, "-o", result, "--quiet", *options],
            capture_output=True,
            text=True,
            errors="replace",
            check=True,
        )
        status, seconds, peak = done.stdout.split()[-3:]
        if status != "0":
            raise Failure(f"yeecho ended with status {status}: {done.stderr.strip()[-600:]}")
        with h5py.File(result) as file:
            run = Run(result, dict(file.attrs), float(seconds), int(peak))
        # The choice of the fastest run could drop a NaN.
        if run.attributes.get("solver") != b"frequency" and not 0 < run.rate < math.inf:
            raise Failure(f"the rate of stepping is {run.rate}")
        return run

    def _peer(self, *command: str | Path) -> Any:
        if command not in self._peers:
            self._peers[command] = json.loads(output_of(*command))
        return self._peers[command]

    def baselines(self) -> Any:
        if not (self.bin / "yeecho_bench").exists():
            raise Absent("yeecho_bench is not built")
        return self._peer(self.bin / "yeecho_bench")

    def python_peer(self, module: str, *arguments: str, script: str = "") -> Any:
        """Runs MODULE_peer.py, or SCRIPT_peer.py, in a Python that has the module."""
        probe = f"import importlib.util as u; print(bool(u.find_spec({module!r})))"
        for python in filter(
            None, map(shutil.which, (sys.executable, "python3", "/usr/bin/python3"))
        ):
            if output_of(python, "-c", probe).strip() == "True":
                return self._peer(python, HERE / f"{script or module}_peer.py", *arguments)
        raise Absent(f"{module} is not installed")
