"""Rows that time the frequency-domain solver, as whole commands."""

import time
from collections.abc import Iterator

import numpy as np
from cases import Config, job, tokamak_pulse, turbulent_comb
from report import Line
from runner import TOLERANCE, Failure, Run, Runner, held_to, output_of, require_below

SHORT_RUN_SECONDS = 2e-7  # Five samples. With the receiver's margins, FDTD steps for 1 µs.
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


def cpu_band(runner: Runner) -> Iterator[Line]:
    release = runner.released()
    with held_to(1):
        run = solve(runner, tokamak_pulse(), "cpu", repeats=3, threads=1)
        stepped = release.best(tokamak_pulse(), "cpu", threads=1)
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            said = output_of(release.program, "verify", stepped.path)
            seconds.append(time.perf_counter() - start)
    if run.co("reflection").size != 201 or "201 frequencies" not in said:
        raise Failure("the two programs did not both solve 201 frequencies")
    # `verify` has just found the stepped result within TOLERANCE of its own solution.
    error = distance(run, stepped, "reflection")
    require_below(error, TOLERANCE + run.error, "the distance from the release's reflection")
    what = "201 frequencies in a tokamak on one core"
    yield Line(f"{what}, this solver / the release's verify, s", [run.wall_seconds, min(seconds)])
    gain = min(seconds) / run.wall_seconds
    yield Line("Ratio of those two times", [gain], [4], [10], higher_is_better=True)


def cpu_comb(runner: Runner) -> Iterator[Line]:
    release, config = runner.released(), job("tokamak_comb")
    with held_to(1):
        run = solve(runner, config, "cpu", threads=1)
        short = config | {"duration_s": SHORT_RUN_SECONDS}
        stepped = release.best(short, "cpu", threads=1, tolerance=None)
    # "auto" chose the release's grid for TOLERANCE.
    error = distance(run, stepped, "receiver")
    require_below(error, TOLERANCE + run.error, "the distance from the release's first samples")
    more_steps = (config["duration_s"] - SHORT_RUN_SECONDS) / stepped.attributes["dt_s"]
    scaled = stepped.wall_seconds + float(more_steps) * stepped.ns_a_step / 1e9
    what = "A comb of 200 µs in a tokamak on one core"
    yield Line(f"{what}, this solver / the release's FDTD, scaled, s", [run.wall_seconds, scaled])
    gain = scaled / run.wall_seconds
    yield Line("Ratio of those two times", [gain], [500], [2000], higher_is_better=True)


def gpu_comb(runner: Runner) -> Iterator[Line]:
    run = solve(runner, job("tokamak_comb"), "cuda", repeats=3)
    # The two backends share their equations, and the project's target is 1e-10.
    error = distance(run, solve(runner, job("tokamak_comb"), "cpu"), "receiver")
    require_below(error, 1e-10, "the distance from the CPU's signal")
    what = "A comb of 200 µs in a tokamak, frequency domain, whole command, s"
    yield Line(what, [run.wall_seconds], [1.5], [0.7])


def ten_times_the_record(runner: Runner) -> Iterator[Line]:
    short, long = (
        solve(runner, turbulent_comb(share * RECORD_SECONDS), "cpu", threads=1) for share in (1, 10)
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
