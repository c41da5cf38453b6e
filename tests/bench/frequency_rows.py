"""Rows that time the frequency-domain solver, as whole commands."""

from collections.abc import Iterator

import numpy as np
from cases import Config, job, turbulent_comb
from report import Line
from runner import HOST_CORES, Run, Runner, held_to, require_below

RECORD_SECONDS = 5e-4  # It fills several blocks of solutions, so their memory is at its peak.


def solve(
    runner: Runner, config: Config, backend: str, repeats: int = 1, threads: int | None = None
) -> Run:
    runs = runner.runs(config | {"solver": "frequency"}, backend, repeats=repeats, threads=threads)
    return min(runs, key=lambda run: run.wall_seconds)


def distance(first: Run, second: Run, group: str) -> float:
    """The largest distance between two runs' `co`, over the values that both have."""
    a, b = first.co(group), second.co(group)
    shared = min(a.shape[-1], b.shape[-1])
    return float(np.abs(a[..., :shared] - b[..., :shared]).max())


def gpu_comb(runner: Runner) -> Iterator[Line]:
    with held_to(HOST_CORES):
        run = solve(runner, job("tokamak_comb"), "cuda", repeats=3)
    # The two backends factor their equations, and the project's target is 1e-10.
    error = distance(run, solve(runner, job("tokamak_comb"), "cpu"), "receiver")
    require_below(error, 1e-10, "the distance from the CPU's signal")
    what = "A comb of 200 µs in a tokamak, frequency domain, whole command, s"
    yield Line(what, [run.wall_seconds], [1], [0.5])


def ten_times_the_record(runner: Runner) -> Iterator[Line]:
    short, long = (
        solve(runner, turbulent_comb(factor * RECORD_SECONDS), "cpu", threads=1)
        for factor in (1, 10)
    )
    error = distance(short, long, "receiver")
    require_below(error, short.error + long.error, "the distance between the two records")
    growth = long.wall_seconds / short.wall_seconds
    yield Line("A comb of 5 ms over one of 0.5 ms, frequency domain, time", [growth], [11])
    peaks = [short.peak_bytes / 1e6, long.peak_bytes / 1e6]
    yield Line("Peak host memory of those combs, MB", peaks)
    extra = long.path.stat().st_size - short.path.stat().st_size
    # While they are written, the samples exist by channel, in one block, and in real numbers.
    per_byte = (long.peak_bytes - short.peak_bytes) / extra
    yield Line("Growth of that peak over the growth of the file", [per_byte], [3])
