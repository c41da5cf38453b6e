"""Rows of the solver of two dimensions."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from cases import Config, job, with_keys
from job_rows import imported_shots
from report import Line
from runner import HOST_CORES, TOLERANCE, Run, Runner, held_to, output_of, require_below

# The seconds that each job must take at most, and the aim.
TARGETS = {"dbs_o": (12, 3), "dbs_x": (45, 12)}
# A beam that reaches every part of a box of 500 by 500 wavelengths.
LARGE_BOX: Config = {
    "solver": "fdtd2d",
    "grid": {"length_m": 1.5, "height_m": 1.5},
    "plasma": {"density_m3": "1.3e20 * (1 - exp(-(x / 0.7)^4))"},
    "source": {"type": "cw", "frequency_hz": 1e11, "waist_m": 0.012},
    "duration_s": 1e-6,
}


def on_gpu(runner: Runner, config: Config) -> Run:
    with held_to(HOST_CORES):
        return runner.best(config, "cuda", precision="auto")


def real_job(runner: Runner, name: str) -> Iterator[Line]:
    must, aim = TARGETS[name]
    run = on_gpu(runner, job(name))
    yield Line(f"`{name}`, s", [run.wall_seconds], [must], [aim])
    yield Line(f"`{name}`, peak host memory, MB", [run.peak_bytes / 1e6], [2000])
    yield Line(f"`{name}`, verified error", [run.error])


def shots(runner: Runner) -> Iterator[Line]:
    """The record and the turbulence of the job of the same mode, on each imported shot."""
    for name, shot in imported_shots(runner, "fdtd2d"):
        peer = "dbs_o" if shot["source"]["polarization"] == "O" else "dbs_x"
        own = job(peer)
        shot = with_keys(shot, "plasma", fluctuations=own["plasma"]["fluctuations"])
        run = on_gpu(runner, shot | {key: own[key] for key in ("duration_s", "output")})
        times = [
            one.wall_seconds / one.attributes["stepped_updates"]
            for one in (run, on_gpu(runner, own))
        ]
        yield Line(f"2000 samples on {name}, s", [run.wall_seconds])
        yield Line(
            f"Its time for each update, over that of `{peer}`", [times[0] / times[1]], [1.5], [1]
        )


def ten_times_the_samples(runner: Runner) -> Iterator[Line]:
    short, long = (on_gpu(runner, job("dbs_o") | {"duration_s": s}) for s in (1e-3, 1e-2))
    ratio = long.wall_seconds / short.wall_seconds
    yield Line("Time of `dbs_o` with ten times the samples, relative", [ratio], [11])
    yield Line("Its peak host memory, MB", [long.peak_bytes / 1e6], [2000])


def large_box(runner: Runner) -> Iterator[Line]:
    run = on_gpu(runner, LARGE_BOX)
    yield Line("One frame of 500 by 500 wavelengths with its check, s", [run.wall_seconds])
    yield Line("Its peak host memory, MB", [run.peak_bytes / 1e6])


def kernel_rates(runner: Runner, backend: str) -> list[float]:
    return [rate / 1e9 for rate in json.loads(output_of(runner.bin / "plane_kernels", backend))]


def gpu_kernels(runner: Runner) -> Iterator[Line]:
    what = "The kernels of two dimensions, O and X mode, 1e9 updates/s"
    yield Line(what, kernel_rates(runner, "cuda"), [250, 80], [700, 220], higher_is_better=True)


def one_frame(name: str) -> Config:
    """The job's plasma at t = 0."""
    config = job(name)
    moving = ("correlation_time_s", "poloidal_velocity_m_per_s")
    turbulence = config["plasma"]["fluctuations"][0]
    still = {key: value for key, value in turbulence.items() if key not in moving}
    return with_keys(config, "plasma", fluctuations=[still])


def meep(runner: Runner) -> Iterator[Line]:
    """yeecho's time is a whole command's, with its check. Meep steps once, for the same periods."""
    with held_to(1):
        yield Line("Their rates on one core, 1e9 updates/s", kernel_rates(runner, "cpu"))
        own = [runner.best(one_frame(name), "cpu", threads=1, precision="auto") for name in TARGETS]
        peer = runner.python_peer("meep", script="meep_plane")
    seconds = [run.wall_seconds for run in own]
    yield Line("One frame of `dbs_o` and `dbs_x` on one core, with its check, s", seconds)
    yield Line(f"The same in Meep {peer['version']}, scaled from a short run, s", peer["seconds"])
    ratios = [theirs / ours for theirs, ours in zip(peer["seconds"], seconds, strict=True)]
    yield Line("Speed relative to Meep", ratios, [1000], [5000], higher_is_better=True)
    yield Line("Meep's error on `slab_beam_O`", [peer["error"]])


def all_cores(runner: Runner) -> Iterator[Line]:
    """Each of the separate runs is short, so the rates leave out what a command does first."""
    count = len(os.sched_getaffinity(0))
    options = ["--backend=cpu", "--threads=1"]
    with ThreadPoolExecutor(count) as pool:
        apart = list(
            pool.map(
                lambda _: runner.measure(job("dbs_o") | {"duration_s": 1e-6}, options), range(count)
            )
        )
    record = job("dbs_o") | {"duration_s": 5e-5 * count}
    together = runner.best(record, "cpu", threads=count, precision="auto")
    require_below(max(run.error for run in apart), TOLERANCE, "verified_error")
    share = together.rate / sum(run.rate for run in apart)
    what = f"`dbs_o` on {count} threads, % of {count} separate runs at once"
    yield Line(what, [100 * share], [85], [95], higher_is_better=True)
