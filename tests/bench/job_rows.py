"""Rows that time the jobs in the folder jobs, as whole commands."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from cases import Config, job, pulse, with_keys
from frequency_rows import distance
from report import Line
from runner import HOST_CORES, TOLERANCE, Absent, Run, Runner, held_to, require_below

# The seconds that each job must take at most with FDTD, the aim, and the must in double precision.
TARGETS = {
    "ramp_chirp": (1.3, 0.9, 1.35),
    "ramp_cw": (3.5, 2, 5.9),
    "ramp_seeds": (2.5, 1, 5.4),
    "tokamak_chirp": (1.5, 0.9, 2),
    "tokamak_comb": (8, 4, 14.9),
    "tokamak_seeds": (3.5, 1.5, 7.8),
    "oblique_seeds": (30, 12, 58),
}


def on_gpu(
    runner: Runner, config: Config, repeats: int = 1, backend: str = "cuda", precision: str = "auto"
) -> Run:
    with held_to(HOST_CORES):
        runs = runner.runs(config, backend, repeats=repeats, precision=precision)
    return min(runs, key=lambda run: run.wall_seconds)


def real_job(runner: Runner, name: str) -> Iterator[Line]:
    must, aim, double_must = TARGETS[name]
    config = job(name)
    repeats = 2 if must < 8 else 1
    stepped = on_gpu(runner, config, repeats)
    yield Line(f"`{name}`, FDTD, s", [stepped.wall_seconds], [must], [aim])
    is_double = stepped.attributes["precision"] == b"double"
    double = stepped if is_double else on_gpu(runner, config, precision="double")
    yield Line(f"`{name}`, FDTD in double precision, s", [double.wall_seconds], [double_must])
    yield Line(
        f"`{name}`, FDTD, peak host memory, MB",
        [stepped.peak_bytes / 1e6],
        [1000 if must < 30 else 2000],
    )
    yield Line(f"`{name}`, FDTD, verified error", [stepped.error])
    solved = on_gpu(runner, config | {"solver": "frequency"}, backend="auto")
    found = distance(stepped, solved, "reflection" if "sweep" in config else "receiver")
    allowed = max(stepped.error, TOLERANCE) + solved.error
    require_below(found, allowed, "the distance between the two solvers")
    yield Line(f"`{name}`, frequency domain, s", [solved.wall_seconds])


def imported_shots(runner: Runner, solver: str) -> list[tuple[str, Config]]:
    """The name and the config of each shot for this solver."""
    found = []
    for path in sorted(runner.shots.glob("*.json")) if runner.shots else []:
        lines = path.read_text().splitlines()
        shot = json.loads("\n".join(line for line in lines if not line.lstrip().startswith("//")))
        found += [(path.stem, shot)] if shot.get("solver", "fdtd") == solver else []
    if not found:
        raise Absent(f"give a folder of imported configs for {solver} with --shots")
    return found


def shots(runner: Runner) -> Iterator[Line]:
    """The comb's turbulence, length and tones, spread over the band of each imported shot."""
    comb = job("tokamak_comb")
    for name, shot in imported_shots(runner, "fdtd"):
        own = on_gpu(runner, comb)
        low, high = shot["source"].pop("band_hz")
        tones = {"from": low, "to": high, "count": comb["source"]["frequency_hz"]["count"]}
        shot = with_keys(shot, "source", type="cw", frequency_hz=tones)
        shot = with_keys(shot, "plasma", fluctuations=comb["plasma"]["fluctuations"])
        shot = with_keys(shot, "grid", cells="auto") | {"output": comb["output"]}
        # The record is as long as gives the job's own work, since a finer grid would take minutes.
        probe = on_gpu(runner, shot | {"duration_s": 1e-7})
        per_second = probe.read("plasma/x").size / probe.attributes["dt_s"]
        seconds = min(own.attributes["cell_updates"] / per_second, comb["duration_s"])
        run = on_gpu(runner, shot | {"duration_s": seconds})
        ratio = seconds_per_update(run) / seconds_per_update(own)
        yield Line(f"The comb on {name}, time per update over the job's", [ratio], [1.3], [1])
        yield Line(f"The comb on {name}, verified error", [run.error])


def seconds_per_update(run: Run) -> float:
    return run.wall_seconds / float(run.attributes["cell_updates"])


def short_comb(threads: int) -> Config:
    """It takes each thread some tens of seconds, of which the receiver's margins are a third."""
    return job("tokamak_comb") | {"duration_s": 1e-6 * threads}


def command_rate(run: Run) -> float:
    return float(run.attributes["stepped_updates"]) / run.wall_seconds


def one_core(runner: Runner) -> Iterator[Line]:
    with held_to(1):
        kernel = runner.best(pulse("full"), "cpu", threads=1, repeats=2).rate
        run = runner.best(short_comb(1), "cpu", threads=1)
    yield Line("The full equations on one core, a pulse, 1e9 updates/s", [kernel / 1e9])
    what = "A short `tokamak_comb` on one core, whole command, % of that rate"
    yield Line(what, [100 * command_rate(run) / kernel], [80], [95], higher_is_better=True)


def all_cores(runner: Runner) -> Iterator[Line]:
    count = len(os.sched_getaffinity(0))
    together = runner.best(short_comb(count), "cpu", threads=count)
    with ThreadPoolExecutor(count) as pool:
        options = ["--backend=cpu", "--precision=double", "--threads=1"]
        apart = list(pool.map(lambda _: runner.measure(short_comb(1), options), range(count)))
    share = command_rate(together) / sum(map(command_rate, apart))
    what = f"A short `tokamak_comb` on {count} threads, % of {count} separate runs at once"
    yield Line(what, [100 * share], [85], [95], higher_is_better=True)


def ten_times_the_length(runner: Runner) -> Iterator[Line]:
    lengths = (1e-4, 1e-3, 1e-2)
    peaks = [on_gpu(runner, job("ramp_cw") | {"duration_s": s}).peak_bytes / 1e6 for s in lengths]
    yield Line("Peak host memory of `ramp_cw` for 0.1 / 1 / 10 ms, MB", peaks, [1000])
