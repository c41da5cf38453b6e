"""Rows that time a pulse. Each yields the lines of the table that it has measured."""

from collections.abc import Iterator

import numpy as np
from cases import CELLS, EQUATIONS, NEAR_RAMP, RAMP, density_scan, pulse, seed_scan, with_keys
from report import Line
from runner import HOST_CORES, Absent, Run, Runner, held_to, output_of, require_below

BATCH_CASES = {"O": 1024, "X": 512, "full": 256}  # A second or two each on an H100.
SEEDS = {"O": 4096, "X": 1024, "full": 1024}


def ratios(tops: list[Run], bottoms: list[Run]) -> list[float]:
    return [top.rate / bottom.rate for top, bottom in zip(tops, bottoms, strict=True)]


def billions(runs: list[Run]) -> list[float]:
    return [run.rate / 1e9 for run in runs]


def gpu_case(runner: Runner) -> Iterator[Line]:
    for what, keys in (("a pulse", {}), ("5e5 steps", {"duration_s": 83e-9})):
        runs = [runner.best(pulse(equations) | keys, "cuda", repeats=2) for equations in EQUATIONS]
        times = [run.ns_a_step for run in runs]
        yield Line(f"One case, {what}, ns a step", times, [75, 105, 185], [50, 70, 110])


def gpu_batches(runner: Runner, precision: str) -> list[Run]:
    scans = [density_scan(equations, BATCH_CASES[equations]) for equations in EQUATIONS]
    return [runner.best(scan, "cuda", precision=precision) for scan in scans]


def fp64_limits(runner: Runner) -> list[float]:
    found = runner.baselines()
    return [found["fma_rate"] / found[equations]["instructions"] / 1e9 for equations in EQUATIONS]


def gpu_batch(runner: Runner) -> Iterator[Line]:
    rates = billions(gpu_batches(runner, "double"))
    aim = []
    try:
        aim = [0.7 * limit for limit in fp64_limits(runner)]
    except Absent:
        pass
    finally:  # The rates stand even if the baselines fail.
        yield Line("A batch, 1e9 updates/s", rates, [1400, 500, 225], aim, higher_is_better=True)


def gpu_seeds(runner: Runner) -> Iterator[Line]:
    """Seeds end at different times, and the host has more work for each."""
    scans = [seed_scan(pulse(equations), count) for equations, count in SEEDS.items()]
    with held_to(HOST_CORES):
        runs = [runner.best(scan, "cuda") for scan in scans]
    what = "A batch of seeds with 1% of turbulence, 1e9 updates/s"
    yield Line(what, billions(runs), [1400, 500, 225], [1950, 730, 334], higher_is_better=True)
    rates = [run.attributes["cell_updates"] / run.wall_seconds / 1e9 for run in runs]
    yield Line("The same as whole commands", rates, [1000, 360, 180], higher_is_better=True)


def single_lines(single: list[Run], double: list[Run]) -> Iterator[Line]:
    yield Line("Single precision, 1e9 updates/s", billions(single))
    yield Line("Single over double", ratios(single, double), [1.5], [2], higher_is_better=True)
    yield Line("Verified error in double", [run.error for run in double])
    yield Line("Verified error in single", [run.error for run in single])


def gpu_single(runner: Runner) -> Iterator[Line]:
    yield from single_lines(gpu_batches(runner, "single"), gpu_batches(runner, "double"))


def gpu_baselines(runner: Runner) -> Iterator[Line]:
    found = runner.baselines()
    for way, what in (("kernels", "Two kernels a step"), ("graph", "The same in a CUDA graph")):
        timings = [found[equations][way] for equations in EQUATIONS]
        yield Line(f"{what}, one case, ns a step", [t["ns_a_step"] for t in timings])
        yield Line(f"{what}, best batch, 1e9 updates/s", [t["batch_rate"] / 1e9 for t in timings])
    yield Line("The card's FP64 rate, 1e12 instructions/s", [found["fma_rate"] / 1e12])
    yield Line("The limit that it sets, 1e9 updates/s", fp64_limits(runner))


def jax(runner: Runner) -> Iterator[Line]:
    found = runner.python_peer("jax")
    if found["platform"] != "gpu":
        raise Absent("JAX sees no GPU")
    what = f"JAX {found['version']}, full equations at order 2"
    yield Line(f"{what}, one case, ns a step", [found["ns_a_step"]])
    yield Line(f"{what}, best batch, 1e9 updates/s", [found["batch_rate"] / 1e9])


def on_cores(runner: Runner, threads: int, precision: str = "double") -> list[Run]:
    return [
        runner.best(pulse(equations), "cpu", threads=threads, precision=precision, repeats=2)
        for equations in EQUATIONS
    ]


def cpu_core(runner: Runner) -> Iterator[Line]:
    yield Line("One core, 1e9 updates/s", billions(on_cores(runner, 1)))


def meep(runner: Runner) -> Iterator[Line]:
    found = [runner.python_peer("meep", equations) for equations in EQUATIONS]
    for equations, peer in zip(EQUATIONS, found, strict=True):
        config = pulse(equations, NEAR_RAMP, peer["check_cells"])
        config = with_keys(config, "output", frequencies_hz=peer["frequencies"])
        ours = runner.best(config, "cpu", threads=1).co("reflection")
        theirs = np.array(peer["co_re"]) + 1j * np.array(peer["co_im"])
        # Meep is of second order. A wrong set-up would be off by about 1.
        require_below(np.abs(theirs - ours).max(), 0.1, f"the error of Meep's {equations} case")
    rates = [peer["rate"] / 1e9 for peer in found]
    yield Line(f"Meep {found[0]['version']}, 1e9 updates/s", rates)
    gains = [ours / rate for ours, rate in zip(billions(on_cores(runner, 1)), rates, strict=True)]
    yield Line("One core over Meep", gains, [21, 54, 36], [30, 70, 50], higher_is_better=True)


def reference(runner: Runner) -> Iterator[Line]:
    """This backend is too slow for a whole echo, so the fields are compared inside the ramp."""
    slow = []
    for equations in EQUATIONS:
        config = pulse(equations, NEAR_RAMP) | {
            "duration_s": 2e-10,
            "output": {"snapshots": [1.5e-10]},
        }
        plain, tuned = (
            runner.best(config, backend, threads=1, tolerance=None)
            for backend in ("reference", "cpu")
        )
        fields = [
            np.stack([run.read(f"snapshots/E{axis}") for axis in "xyz"]) for run in (plain, tuned)
        ]
        error = np.abs(fields[0] - fields[1]).max() / np.abs(fields[0]).max()
        # The backends differ only by rounding, which grows by about 1e-16 a step.
        require_below(error, 1e-10, f"the difference between the backends' {equations} fields")
        slow.append(plain)
    yield Line("The reference backend, 1e9 updates/s", billions(slow))
    yield Line("One core over the reference backend", ratios(on_cores(runner, 1), slow))


def cpu_threads(runner: Runner) -> Iterator[Line]:
    gains = ratios(on_cores(runner, 2), on_cores(runner, 1))
    yield Line("Two threads over one", gains, [1.7], [1.9], higher_is_better=True)


def cpu_single(runner: Runner) -> Iterator[Line]:
    yield from single_lines(on_cores(runner, 1, "single"), on_cores(runner, 1))


def gpu_example(runner: Runner) -> Iterator[Line]:
    seconds = min(run.wall_seconds for run in runner.runs(None, "cuda", repeats=3))
    yield Line("The built-in example, whole command, s", [seconds], [1], [0.5])


def cpu_example(runner: Runner) -> Iterator[Line]:
    seconds = min(run.wall_seconds for run in runner.runs(None, "cpu", threads=2, repeats=2))
    yield Line("The built-in example on two threads, whole command, s", [seconds], [5], [2.5])


def cpu_memory(runner: Runner) -> Iterator[Line]:
    peak = runner.best(None, "cpu", threads=2).peak_bytes
    yield Line("The built-in example, peak host memory, MB", [peak / 1e6], [150], [50])


def ten_times_the_cells(runner: Runner, backend: str) -> Iterator[Line]:
    ramp, threads = (RAMP, None) if backend == "cuda" else (NEAR_RAMP, 1)
    growth = []
    for equations in EQUATIONS:
        small = runner.best(pulse(equations, ramp), backend, threads=threads, repeats=2)
        large = runner.best(pulse(equations, ramp, 10 * CELLS), backend, threads=threads)
        growth.append(large.ns_a_step / small.ns_a_step)
    yield Line("Ten times the cells, growth of the time a step", growth, [12], [10])


def time_to_accuracy(runner: Runner, backend: str, order: int) -> Iterator[Line]:
    threads = None if backend == "cuda" else 2
    grid = {"cells": "auto", "phase_tolerance_rad": 0.01, "order": order}
    configs = [with_keys(pulse(equations), "grid", **grid) for equations in ("O", "X")]
    runs = [runner.best(config, backend, threads=threads) for config in configs]
    for run in runs:
        output_of(runner.program, "verify", run.path, "--tolerance=0.01")
    what = f"To 0.01 rad at order {order}, O / X" + (", two threads" if threads else "")
    yield Line(f"{what}: cells", [run.read("plasma/x").size for run in runs])
    yield Line(f"{what}: stepping, s", [float(run.attributes["solver_seconds"]) for run in runs])
    yield Line(f"{what}: whole command, s", [run.wall_seconds for run in runs])
