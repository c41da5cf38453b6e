"""The frequency-domain solver in the commands, and its signals against those of FDTD."""

import json
import signal
import time

import numpy as np
import pytest
from program import TURBULENCE, assert_close, cw, ensemble, pulse, signal_of, wait_until

# FDTD is right to 1e-3 on these grids, and so is this solver. The rest is for freezing the plasma.
AGREEMENT = 3e-3
FREQUENCY = ("--set", "solver=frequency")
MOVING = {**TURBULENCE, "rms": 0.01, "correlation_time_s": 3e-6, "velocity_m_per_s": 3000}
FIELD = {"y": "0.1 + x", "z": 0.45}
MODE = {"type": "formula", "relative": "0.02 * sin(2 * pi * 3e6 * t)"}


def comb(*fluctuations, duration=4e-7, **plasma):
    output = {"sample_rate_hz": 1e8, "snapshots": 0}
    return cw(duration, plasma={"fluctuations": list(fluctuations), **plasma}, output=output)


def chirp(*fluctuations, band=(20e9, 30e9), **plasma):
    config = comb(*fluctuations, **plasma)
    config["source"] = {"type": "fmcw", "band_hz": band, "sweep_time_s": config.pop("duration_s")}
    del config["output"]["sample_rate_hz"]
    return config


def both_solvers(yeecho, config):
    yeecho("run", config, "-o", "fdtd.h5")
    done = yeecho("run", config, *FREQUENCY)
    return yeecho.read("fdtd.h5"), yeecho.read(), done


@pytest.mark.parametrize(
    "config",
    [
        comb(),
        comb(MOVING),
        comb(MODE),
        comb(MOVING, magnetic_field_T=FIELD),
        comb(displacement_m="t > 2e-7 ? 2e4 * (t - 2e-7) : 0"),
        chirp(),
        chirp(band=(30e9, 20e9), magnetic_field_T=FIELD),
        chirp(MOVING),
        chirp(MODE),
        chirp(
            MODE, band=(28e9, 28.01e9)
        ),  # It is so slow that the mode shifts it more than its beat.
    ],
)
def test_the_receiver_agrees_with_fdtd(yeecho, config):
    stepped, solved, _ = both_solvers(yeecho, config)
    for path in ("time", "frequency"):
        assert_close(solved[f"receiver/{path}"], stepped[f"receiver/{path}"], rtol=1e-14)
    for part in ("co", "cross"):
        gap = [
            solved[f"receiver/{part}_{x}"] - stepped[f"receiver/{part}_{x}"] for x in ("re", "im")
        ]
        assert np.hypot(*gap).max() < AGREEMENT
        assert np.hypot(*gap).max() < solved["@verified_error"] + 1e-3  # FDTD's share.


def test_a_pulse_has_the_phase_and_delay_of_fdtd(yeecho):
    """Three frequencies lie many turns of the phase apart, and are not in order."""
    config = pulse(output={"frequencies_hz": [30e9, 20e9, 24e9]})
    stepped, solved, done = both_solvers(yeecho, config)
    assert_close(solved["reflection/phase"], stepped["reflection/phase"], rtol=0, atol=2e-3)
    assert_close(solved["reflection/group_delay"], stepped["reflection/group_delay"], atol=2e-12)
    assert (solved["@solver"], stepped["@solver"]) == ("frequency", "fdtd")
    assert not [path for path in solved if path.startswith(("echo", "snapshots", "@steps", "@dt"))]
    assert "no /echo or /snapshots" in done.stdout
    assert done.stderr == ""


def test_the_nodes_do_not_change_the_answer(yeecho):
    yeecho("run", pulse(solver="frequency", grid={"cells": 2}), "-o", "few.h5")
    yeecho("run", pulse(solver="frequency", grid={"cells": "auto"}))
    result = yeecho.read()
    assert_close(signal_of(yeecho.read("few.h5"), "reflection"), signal_of(result, "reflection"))
    assert len(result["plasma/x"]) == np.ceil(16 * 0.15 * 30e9 / 299792458) + 1


def test_a_jump_that_moves_is_followed(yeecho):
    """A moving mirror: the echo's phase is that of the jump's place half a delay earlier."""
    config = comb(density_m3="x > 0.05 ? 1e20 : 0", displacement_m="1e3 * t", duration=2e-6)
    yeecho("run", config, *FREQUENCY)
    result = yeecho.read()
    k = 2 * np.pi * result["receiver/frequency"] / 299792458
    still = signal_of(result, "receiver") * np.exp(-2j * k * 1e3 * result["receiver/time"])
    assert_close(still[:, 10:], still[:, -1:] * np.ones_like(still[:, 10:]), rtol=0, atol=1e-3)


@pytest.mark.parametrize("multiple", [1, 2, 8])
def test_a_mode_in_step_with_the_samples_does_not_alias(yeecho, multiple):
    """A mirror that swings by ±a leaves J0(2 k a) at the launched frequency."""
    config = comb(displacement_m=f"3e-4 * sin(2 * pi * {multiple}e5 * t)", duration=3e-4)
    config["source"]["frequency_hz"] = 25e9
    yeecho("run", config, *FREQUENCY, "--set", "output.sample_rate_hz=1e5")
    swing = 2 * 2 * np.pi * 25e9 / 299792458 * 3e-4
    bessel = np.mean(np.cos(swing * np.sin(np.linspace(0, np.pi, 32, endpoint=False))))
    assert_close(abs(signal_of(yeecho.read(), "receiver"))[0, 10:], bessel, rtol=0, atol=1e-3)


def test_a_steady_drift_can_be_frozen(yeecho):
    config = chirp(displacement_m="5e3 * t")
    config["source"]["sweep_time_s"] = 5e-8
    assert yeecho("run", config, *FREQUENCY).stderr == ""


def test_a_weighting_function_that_cannot_be_integrated_gets_a_warning(yeecho):
    config = pulse(solver="frequency", output={"frequencies_hz": [25e9], "wave": True})
    config["source"] |= {"polarization": 90, "elevation_deg": 15}
    assert "cannot be integrated" in yeecho("run", config).stderr
    assert yeecho("run", config, "--force", "--set", "source.polarization=0").stderr == ""
    smooth = ["--set", "plasma.collision_rate_per_s=2e9", "--set", "grid.cells=10001"]
    assert yeecho("run", config, "--force", *smooth).stderr == ""


def test_a_plasma_that_changes_within_an_echo_is_sent_to_fdtd(yeecho):
    fast = {"type": "formula", "relative": "0.05 * sin(2 * pi * 2e8 * t)"}
    config = comb(fast, duration=3e-8)
    config["output"]["sample_rate_hz"] = 5e9
    stepped, solved, done = both_solvers(yeecho, config)
    assert "too much during one echo" in done.stderr
    assert '"solver": "fdtd"' in done.stderr
    gap = abs(signal_of(solved, "receiver") - signal_of(stepped, "receiver")).max()
    assert gap < solved["@verified_error"]
    assert stepped["@verified_on"] == "finer grid"


def test_an_echo_that_leaves_the_band_is_reported_with_its_time(yeecho):
    config = comb(displacement_m="0.005 * (1 + tanh((t - 2.5e-7) / 1e-8))")
    stepped, solved, _ = both_solvers(yeecho, config)
    for result in (stepped, solved):
        assert "and t = 2.5e-07 s" in str(result["warnings"])
        lost = 1 - abs(signal_of(result, "receiver")).min()
        assert 0.3 < lost < result["@verified_error"]


def test_tones_have_a_transmission(yeecho):
    grid = {"far_end": "vacuum"}
    done = yeecho("run", cw(solver="frequency", grid=grid, plasma={"density_m3": 1e16}))
    result = yeecho.read()
    assert "no cutoff" not in done.stderr
    f = result["transmission/frequency"]
    phase = 2 * np.pi * f / 299792458 * np.sqrt(1 - 80.6164 * 1e16 / f**2) * 0.15
    assert_close(signal_of(result, "transmission"), np.exp(1j * phase), rtol=0, atol=1e-3)


@pytest.mark.parametrize("config", [pulse(), comb(MOVING), chirp()])
def test_verify_and_analyze_take_its_results(yeecho, config):
    yeecho("run", config, *FREQUENCY)
    yeecho("verify", "result.h5", "--tolerance", 1e-3)
    yeecho("verify", "result.h5", "--tolerance", 1e-12, status=1)
    yeecho("analyze", "result.h5", "-o", "analysis.h5")
    assert "frequency domain" in yeecho("check", config, *FREQUENCY).stdout


def test_a_sweep_equals_its_runs(yeecho):
    config = ensemble(3, solver="frequency", grid={"far_end": "vacuum"}, output={"wave": True})
    yeecho("sweep", config, "-o", "sweep.h5")
    assert "solver frequency" in yeecho("check", config).stdout
    del config["sweep"]
    yeecho("run", config, "--set", "plasma.fluctuations.0.seed=3")
    sweep, last = yeecho.read("sweep.h5"), yeecho.read()
    assert list(sweep["cases/solver"]) == ["frequency"] * 3
    for path in ("reflection/co_re", "transmission/co_im", "wave/sensitivity_re"):
        assert_close(sweep[path][2], last[path], rtol=0)


def test_a_sweep_may_compare_the_solvers(yeecho):
    yeecho("sweep", pulse(sweep={"solver": ["fdtd", "frequency"]}), "-o", "sweep.h5")
    sweep = yeecho.read("sweep.h5")
    assert list(sweep["cases/solver"]) == ["fdtd", "frequency"]
    assert_close(*signal_of(sweep, "reflection"), rtol=0, atol=AGREEMENT)
    yeecho("analyze", "sweep.h5", "-o", "analysis.h5")


def test_a_sweep_cannot_hold_both_kinds_of_transmission(yeecho):
    config = cw(solver="frequency", grid={"far_end": "vacuum"})
    config["sweep"] = {"source": [config["source"], pulse()["source"]]}
    yeecho.refuses("sweep", config, "-o", "sweep.h5", saying=["/transmission", "separately"])


def test_a_chirp_is_not_launched_far_outside_its_band(yeecho):
    """Just above its first frequency lies the top of the profile, whose echo is very late."""
    stepped, solved, _ = both_solvers(yeecho, chirp(band=(46e9, 36e9)))
    assert stepped["@verified_error"] < AGREEMENT
    assert abs(signal_of(solved, "receiver") - signal_of(stepped, "receiver")).max() < AGREEMENT


def test_a_signal_keeps_what_was_done(yeecho):
    process = yeecho.start("run", comb(MOVING, duration=0.1), *FREQUENCY)
    wait_until(lambda: len(yeecho.files()) > 1, process)
    time.sleep(0.3)
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 130
    assert yeecho.read("result.partial.h5")["@status"] == "interrupted"


def test_a_density_that_fails_later_keeps_what_came_before(yeecho):
    config = comb({"type": "formula", "relative": "0.01 * sqrt(1 - t / 3e-4)"}, duration=4e-4)
    assert "not finite" in yeecho("run", config, *FREQUENCY, status=1).stderr
    result = yeecho.read("result.partial.h5")
    assert "plasma.fluctuations.0.relative" in result["@failure"]
    assert 0 < result["receiver/time"][-1] < 3e-4


def test_listed_snapshots_get_a_warning(yeecho):
    done = yeecho("run", pulse(solver="frequency", output={"snapshots": [1e-9]}))
    assert "takes no snapshots" in done.stderr


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        (["--set", "source.elevation_deg=90"], ["source.elevation_deg", "between -90 and 90"]),
        (["--set", "source.azimuth_deg=-120"], ["source.azimuth_deg"]),
        (["--set", "source.waist_m=0.009"], ["source.waist_m", "k w0", "0.0095"]),
        (["--set", "source.waist_m=0.02", "--set", "source.elevation_deg=89.9"], ["tilt it less"]),
        (["--backend", "reference"], ["--backend", "cpu or cuda"]),
        (["--precision", "single"], ["--precision"]),
        (["--set", "output.wave=true", "--set", "grid.cells=2000000"], ["grid.cells"]),
        (
            ["--set", "output.wave=true", "--set", "grid.cells=1000000"]
            + ["--set", "output.frequencies_hz.count=100000"],
            ["/wave", "lower grid.cells"],
        ),
    ],
)
def test_bad_input_is_refused(yeecho, words, saying):
    yeecho.refuses("run", pulse(solver="frequency"), *words, saying=saying)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("source.elevation_deg", 5),
        ("source.azimuth_deg", 5),
        ("source.waist_m", 0.02),
        ("output.wave", True),
    ],
)
def test_fdtd_refuses_what_it_cannot_do(yeecho, key, value):
    setting = f"{key}={json.dumps(value)}"
    yeecho.refuses("run", pulse(), "--set", setting, saying=[key, '"solver": "frequency"'])


@pytest.mark.parametrize(
    "config",
    [
        pulse(),
        pulse(plasma={"magnetic_field_T": {"z": 0.45}}, source={"polarization": "X"}),
        pulse(
            plasma={"magnetic_field_T": FIELD},
            source={"waist_m": 0.02, "elevation_deg": 3},
            output={"frequencies_hz": [25e9]},
        ),
        comb(MOVING, magnetic_field_T=FIELD),
        chirp(MODE),
    ],
)
def test_cuda_equals_cpu(yeecho, gpu, config):
    yeecho("run", config, *FREQUENCY, "-o", "cpu.h5")
    yeecho("run", config, *FREQUENCY, "--backend", "cuda")
    on_cpu, on_gpu = yeecho.read("cpu.h5"), yeecho.read()
    assert on_gpu["@backend"] == "cuda"
    paths = [path for path in on_cpu if path.endswith(("_re", "_im"))]
    assert len(paths) == 4
    for path in paths:  # Both do the same arithmetic, but for the order of some roundings.
        assert_close(on_gpu[path], on_cpu[path], rtol=0, atol=1e-10)
