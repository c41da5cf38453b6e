"""Rows that time long chirps and large sweeps, as whole commands."""

from collections.abc import Iterator

import numpy as np
from cases import NEAR_RAMP, Config, chirp, pulse, seed_scan, with_keys, with_turbulence
from report import Line
from runner import Failure, Run, Runner, require_below

CHIRP_SECONDS = 10e-6


def chirp_run(runner: Runner, backend: str, seconds: float) -> Run:
    if backend == "cuda":
        return runner.best(chirp(seconds), "cuda")
    config = with_keys(chirp(seconds), "grid", cells="auto", phase_tolerance_rad=0.1)
    return runner.best(config, "cpu", threads=2, tolerance=0.1)


def cpu_chirp(runner: Runner) -> Iterator[Line]:
    run = chirp_run(runner, "cpu", CHIRP_SECONDS)
    yield Line(
        "A 10 µs chirp to 0.1 rad on two threads, whole command, s", [run.wall_seconds], [60]
    )


def check_against_frozen(runner: Runner, config: Config, run: Run) -> None:
    """A slow plasma reflects as it would if frozen, and a frozen one is verified."""
    first, last = run.read("snapshots/density")
    # The turbulence has an rms of 1%, so a new pattern differs by far more than this.
    if not np.abs(last - first).max() >= 1e-3 * first.max():
        raise Failure("the turbulence has not moved")
    time = run.read("receiver/time")
    sample = np.abs(time - run.read("snapshots/time")[-1]).argmin()
    low, high = config["source"]["band_hz"]
    rate = (high - low) / config["source"]["sweep_time_s"]
    start, seconds = low + rate * time[sample], 1e-7
    frozen = with_keys(
        config, "source", band_hz=[start, start + rate * seconds], sweep_time_s=seconds
    ) | {
        "plasma": {
            "density_m3": {"x_m": run.read("snapshots/x").tolist(), "values": last.tolist()}
        },
        "output": {"snapshots": 0},
    }
    expected = runner.best(frozen, "cuda").co("receiver")[0, 0]
    # The sample, the reflection and the snapshot are some ns apart, which makes a few mrad.
    error = abs(run.co("receiver")[0, sample] - expected)
    require_below(error, 0.02, "the distance from the frozen plasma's signal")


def gpu_turbulent_chirp(runner: Runner) -> Iterator[Line]:
    config = with_turbulence(chirp(CHIRP_SECONDS), velocity_m_per_s=1e3, correlation_time_s=1e-5)
    config = with_keys(config, "output", snapshots=[0, 0.8 * CHIRP_SECONDS])
    run = runner.best(config, "cuda", tolerance=None)
    check_against_frozen(runner, config, run)
    yield Line("A 10 µs chirp in moving turbulence, whole command, s", [run.wall_seconds], [16])


def chirp_memory(runner: Runner, backend: str) -> Iterator[Line]:
    short, long = (chirp_run(runner, backend, share * CHIRP_SECONDS) for share in (0.1, 1))
    # A sample is six doubles: time, frequency, and I and Q of two polarizations.
    extra = 48 * (long.read("receiver/time").size - short.read("receiver/time").size)
    peaks = [short.peak_bytes / 1e6, long.peak_bytes / 1e6]
    yield Line("Peak host memory of a 1 / 10 µs chirp, MB", peaks)
    growth = (long.peak_bytes - extra) / short.peak_bytes
    # A peak varies by a few percent between equal runs.
    yield Line("Ratio of those two peaks, without the recorded samples", [growth], [1.05])


def ten_times_the_cases(runner: Runner, backend: str) -> Iterator[Line]:
    if backend == "cuda":
        config, count, threads = pulse("O"), 4096, None
    else:
        config, count, threads = pulse("O", NEAR_RAMP, 2601), 400, 2
    few, many = (
        runner.best(seed_scan(config, cases), backend, threads=threads)
        for cases in (count // 10, count)
    )
    growth = many.wall_seconds / few.wall_seconds
    yield Line(f"{count} seeds over {count // 10}, time of the whole command", [growth], [11])
    peaks = [few.peak_bytes / 1e6, many.peak_bytes / 1e6]
    yield Line(f"Peak host memory of {count // 10} / {count} seeds, MB", peaks, [2000])
