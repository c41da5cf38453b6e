"""A burst launches a chirp several times, while the plasma goes on changing."""

import json

import h5py
import numpy as np
import pytest
from chirps import plasma_config
from program import assert_close, assert_same, pulse, signal_of

PERIOD = 5e-7
SOLVERS = ["fdtd", "frequency"]


def burst(chirps=3, start=0.0, **sections):
    config = pulse(plasma={"displacement_m": f"2e-3 * sin(1e6 * (t + {start}))"}, **sections)
    config["source"] = {"type": "fmcw", "band_hz": [20e9, 30e9], "sweep_time_s": 2e-7}
    config["source"] |= {"chirps": chirps, "period_s": PERIOD}
    config["output"] = {"snapshots": 0, "sample_rate_hz": 1e9}
    return config


@pytest.mark.parametrize("solver", SOLVERS)
def test_each_chirp_sees_the_plasma_of_its_own_time(yeecho, solver):
    yeecho("run", burst(solver=solver), "-o", "burst.h5")
    result = yeecho.read("burst.h5")
    assert_close(result["receiver/start_time"], PERIOD * np.arange(3))
    assert result["@verified_error"] < 2e-3
    yeecho("verify", "burst.h5")
    chirps = signal_of(result, "receiver")
    assert np.abs(chirps[2] - chirps[0]).max() > 0.5

    yeecho("run", burst(chirps=1, start=2 * PERIOD, solver=solver))
    alone = yeecho.read()
    assert "receiver/start_time" not in alone
    assert_same(alone["receiver/time"], result["receiver/time"])
    # A lone run's plasma is at rest before t = 0, which the filter sees for 8 samples. After that
    # the two differ by the error of time segments, 3e-4.
    assert_close(chirps[2, 12:], signal_of(alone, "receiver")[0, 12:], rtol=0, atol=3e-4)


def test_unbroken_chirps_can_still_be_shared_out(yeecho):
    config = burst(time_segments=1)
    assert yeecho("check", config, "--kind").stdout == "run\n"
    yeecho("run", config, "--shard", "0/3")
    assert yeecho("check", burst(chirps=1, time_segments=1), "--kind").stdout == "unbroken run\n"


def test_the_solvers_agree(yeecho):
    for solver in SOLVERS:
        yeecho("run", burst(solver=solver), "-o", f"{solver}.h5")
    stepped, solved = (signal_of(yeecho.read(f"{name}.h5"), "receiver") for name in SOLVERS)
    assert_close(stepped, solved, rtol=0, atol=2e-3)  # A milliradian for each.


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_static_plasma_gives_equal_chirps(yeecho, solver):
    still = "--set=plasma.displacement_m=null"
    yeecho("run", burst(solver=solver), still, "-o", "burst.h5")
    yeecho("run", burst(chirps=1, solver=solver), still)
    result, alone = yeecho.read("burst.h5"), yeecho.read()
    assert_same(signal_of(result, "receiver"), np.tile(signal_of(alone, "receiver"), (3, 1)))
    assert_close(result["receiver/start_time"], PERIOD * np.arange(3))
    if solver == "fdtd":
        assert result["@cell_updates"] == 3 * alone["@cell_updates"]
        assert result["@stepped_updates"] == alone["@stepped_updates"]


def test_verify_finds_a_wrong_later_chirp(yeecho):
    yeecho("run", burst())
    with h5py.File(yeecho.folder / "result.h5", "r+") as file:
        file["receiver/co_re"][2, 100] += 0.1
    done = yeecho("verify", "result.h5", status=None)
    assert done.returncode != 0


def test_a_burst_can_be_swept_drawn_and_analysed(yeecho):
    yeecho("sweep", burst(sweep={"source.chirps": [2, 3]}), "-o", "s.h5")
    starts = yeecho.read("s.h5")["receiver/start_time"]
    assert_close(starts[1], PERIOD * np.arange(3))
    assert np.isnan(starts[0, 2])
    yeecho("run", burst())
    yeecho("plot", "result.h5", "-o", "result.svg")
    assert "chirp at 1 µs" in (yeecho.folder / "result.svg").read_text()
    yeecho("analyze", "result.h5", "-o", "a.h5")
    assert len(yeecho.read("a.h5")["delay/group_delay_replicates"]) == 3


def test_the_check_of_a_long_burst_reaches_its_last_chirp(yeecho):
    late = "--set=plasma.fluctuations=" + json.dumps(
        [
            {
                "type": "formula",
                "relative": f"0.3 * sin(3000 * x) * (1 + tanh((t - {8.7 * PERIOD}) / 3e-8)) / 2",
            }
        ]
    )
    coarse = "--set=grid.cells=301"
    yeecho("run", burst(chirps=9), late, coarse, "-o", "before.h5")
    yeecho("run", burst(chirps=10), late, coarse)
    assert yeecho.read()["@verified_error"] > 1.2 * yeecho.read("before.h5")["@verified_error"]


def test_bad_bursts(yeecho):
    assert "[doubtful_unit]" in yeecho("check", burst(), "--set=source.period_s=25").stderr
    assert "[unused_key]" in yeecho("check", burst(), "--set=source.chirps=null").stderr
    yeecho.refuses(
        "run", burst(solver="frequency"), "--shard", "0/2", saying=['solver "frequency"']
    )
    yeecho.refuses("run", burst(), "--set=source.period_s=1e-7", saying=["source.period_s"])
    yeecho.refuses("run", burst(chirps=0), saying=["source.chirps"])
    yeecho.refuses("run", pulse(source={"chirps": 2}), saying=["source.chirps"])


def test_a_plasma_that_hardly_changes_gives_the_static_chirp(yeecho):
    """Below the first fringe, several late echoes interfere."""
    config = plasma_config("right")
    config["output"]["sample_rate_hz"] = 5e8
    yeecho("run", config, "-o", "static.h5")
    faint = {"rms": 1e-9, "correlation_length_m": 0.01, "correlation_time_s": 1e-4}
    config["plasma"]["fluctuations"] = [{"type": "turbulence", **faint}]
    assert "[frozen_plasma]" not in yeecho("run", config).stderr
    found, static = yeecho.read(), yeecho.read("static.h5")
    # Each solution is right to a tenth of the default tolerance.
    assert_close(signal_of(found, "receiver"), signal_of(static, "receiver"), atol=2e-3)
