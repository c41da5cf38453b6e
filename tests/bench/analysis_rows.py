"""Rows that time the analysis of a noisy burst and a fit to it, as whole commands on one core."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from cases import Config
from report import Line
from runner import Runner, held_to, output_of, require_below

TRUE = {"height": 2.8e19, "position": 0.12, "width": 0.016, "slope": 5e19}
START = {"height": 3.6e19, "position": 0.11, "width": 0.011, "slope": 6.5e19}
BANDS = {"O": [18e9, 53e9], "X": [50e9, 92e9]}
REPEATS = 3
BURST, PROFILES = 8, 200


def burst(polarization: str, chirps: int) -> Config:
    """Its chirps have 3001 samples."""
    step = "(1 + tanh((x - position) / width)) / 2"
    core = "slope * width / 2 * log(1 + exp(2 * (x - position) / width))"
    source = {"type": "fmcw", "band_hz": BANDS[polarization], "sweep_time_s": 1e-5}
    return {
        "solver": "frequency",
        "parameters": TRUE,
        "grid": {"length_m": 0.5, "far_end": "wall"},
        "plasma": {
            "density_m3": f"(height + {core}) * {step}",
            "magnetic_field_T": {"z": "2.0 * 2.3 / (2.3 - x)"},
            "collision_rate_per_s": 5e7,
        },
        "source": source | {"polarization": polarization, "chirps": chirps},
        "output": {"sample_rate_hz": 3e8},
        "instrument": {
            "snr_db": 10,
            "waveguide": {"length_m": 2, "cutoff_hz": 13e9},
            "reflections": [{"delay_s": 1e-10, "amplitude": 2}],
        },
    }


def saved(runner: Runner, name: str, config: Config) -> Path:
    path = runner.scratch / f"{name}.json"
    path.write_text(json.dumps(config))
    return path


def as_table(runner: Runner, config: Config) -> Path:
    run = runner.runs(config, "cpu", tolerance=None)[0]
    columns = [run.read(f"signal/{name}") for name in ("frequency", "I", "Q")]
    rows = np.stack([column.ravel() for column in (np.indices(columns[0].shape)[0], *columns)], 1)
    path = run.path.with_suffix(".csv")
    np.savetxt(path, rows, "%d,%.10e,%.5g,%.5g", header="chirp,frequency [Hz],I,Q", comments="")
    return path


def best_seconds(runner: Runner, *arguments: str | Path) -> float:
    times = []
    with held_to(1):
        for _ in range(REPEATS):
            start = time.perf_counter()
            output_of(runner.program, *arguments, "--force", "--quiet")
            times.append(time.perf_counter() - start)
    return min(times)


def analysed(runner: Runner, polarization: str, chirps: int) -> tuple[Path, float]:
    config = burst(polarization, chirps)
    wall = burst(polarization, 1) | {"plasma": {"density_m3": 0}}
    wall["instrument"] |= {"snr_db": 30, "seed": 1}
    path = runner.scratch / f"analysis_{polarization}_{chirps}.h5"
    files = [as_table(runner, config), "--reference", as_table(runner, wall)]
    seconds = best_seconds(
        runner, "analyze", *files, "--config", saved(runner, "burst", config), "-o", path
    )
    with h5py.File(path) as file:
        profile = file["profile"]
        error = (profile["x"][()] - profile["x_true"][()])[profile["density"][()] > 1e18]
    # The manual gives 2 mm from a first fringe.
    require_below(float(np.sqrt(np.mean(error**2))), 4e-3, "the rms error of the cutoffs in m")
    return path, seconds


def analysis(runner: Runner) -> Iterator[Line]:
    few, many = (analysed(runner, "X", chirps)[1] for chirps in (12, 120))
    yield Line("`analyze`, a table of 12 chirps of 3000 samples, s", [few], [0.5])
    yield Line("120 chirps over 12, time of the whole command", [many / few], [12])


def discharge(runner: Runner) -> Iterator[Line]:
    """One simulated burst, repeated with new noise, stands for a discharge."""
    config = burst("X", BURST)
    config |= {"output": {"sample_rate_hz": 2e8}, "instrument": {}}
    config["source"]["band_hz"] = [54e9, 86e9]
    run = runner.runs(config, "cpu", tolerance=None)[0]
    shot, path = runner.scratch / "discharge.h5", runner.scratch / "profiles.h5"
    rng = np.random.default_rng(0)
    with h5py.File(shot, "w") as file:
        file["signal/frequency"] = run.read("signal/frequency")[0]
        file["signal/start_time"] = 25e-6 * np.arange(BURST * PROFILES)
        for name in ("signal/I", "signal/Q"):
            clean = np.tile(run.read(name), (PROFILES, 1))
            file[name] = (clean + rng.normal(0, 0.22, clean.shape)).astype("f4")
    options = "--config", saved(runner, "burst", config), "--burst", str(BURST)
    seconds = best_seconds(runner, "analyze", shot, *options, "-o", path)
    with h5py.File(path) as file:
        profile = file["profile"]
        error = (profile["x"][()] - profile["x_true"][()])[profile["density"][()] > 1e18]
    require_below(float(np.sqrt(np.mean(error**2))), 3e-3, "the rms error of the cutoffs in m")
    yield Line(
        f"`analyze --burst {BURST}`, chirps of 2000 samples, ms a profile",
        [1e3 * seconds / PROFILES],
        [25],
        [5],
    )


def fit(runner: Runner) -> Iterator[Line]:
    analyses = [analysed(runner, polarization, 12)[0] for polarization in BANDS]
    start = saved(runner, "start", burst("O", 1) | {"parameters": START})
    path = runner.scratch / "fit.h5"
    seconds = best_seconds(
        runner, "fit", *analyses, "--config", start, "--free", ",".join(TRUE), "-o", path
    )
    with h5py.File(path) as file:
        off = abs(file["parameters/value"][()] - list(TRUE.values())) / file["parameters/error"][()]
    require_below(float(off.max()), 4, "a parameter's error, in error bars,")
    yield Line("`fit`, four parameters to O and X mode, s", [seconds], [2])
