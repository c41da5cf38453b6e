"""The commands with "solver": "fdtd2d"."""

import json
import shutil
import signal

import h5py
import numpy as np
import pytest
from plane import EDDIES, LIGHT, assert_right, doppler, received, slab_truth, small
from program import SEED, assert_close, assert_identical, assert_same, signal_of, wait_until_saved
from slurm import submit_three_shards

RECEIVERS = [{"elevation_deg": -15, "y_m": 0.01}]
PULSE = {"type": "pulse", "band_hz": [22e9, 25e9], "frequency_hz": None}
CHIRP = {"type": "fmcw", "band_hz": [22e9, 25e9], "sweep_time_s": 1e-5, "frequency_hz": None}


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return ["--backend", request.param]


def test_a_flow_shifts_the_echo(yeecho, backend):
    config = doppler(source={"waist_m": 0.05, "elevation_deg": 20}, duration_s=2e-4)
    yeecho("run", config, *backend)
    result = yeecho.read()
    echo = signal_of(result, "receiver")[0]
    shift = -np.angle(np.vdot(echo[:-1], echo[1:])) * result["@sample_rate_hz"] / (2 * np.pi)
    # Eddies that move with the beam lower its frequency. This beam takes wavenumbers within 8%,
    # over which the spectrum falls, and that lowers the mean by up to 8% too.
    expected = -2 * 25e9 / LIGHT * np.sin(np.radians(20)) * 2000
    assert shift == pytest.approx(expected, rel=0.1)
    assert not result["receiver/cross_re"].any()
    # The automatic rate follows the plasma.
    assert abs(expected) / 0.3 < result["@sample_rate_hz"] <= 20 * abs(expected)


def test_a_sample_is_the_echo_of_the_plasma_at_its_time(yeecho):
    ripple = "0.03 * cos(200 * y - 4e5 * {})"
    moving = [{"type": "formula", "relative": ripple.format("t")}]
    yeecho("run", doppler(plasma={"fluctuations": moving}, receivers=RECEIVERS))
    record = yeecho.read()
    middle = record["receiver/time"].size // 2
    still = [{"type": "formula", "relative": ripple.format(record["receiver/time"][middle])}]
    yeecho("run", doppler(plasma={"fluctuations": still}, receivers=RECEIVERS), "--force")
    signals = received(record)[0]
    scales = np.sqrt(np.mean(abs(signals) ** 2, axis=1))
    assert (abs(signals[:, middle] - received(yeecho.read())[0][:, 0]) < 0.01 * scales).all()


def test_a_comb_a_pulse_and_a_chirp_agree_with_plane_waves(yeecho):
    frequencies = [22e9, 25e9]
    truth = np.transpose(
        [slab_truth(yeecho, small(receivers=RECEIVERS), one) for one in frequencies]
    )
    yeecho("run", small(receivers=RECEIVERS, source={"frequency_hz": frequencies}))
    comb = yeecho.read()
    assert comb["bistatic/co_re"].shape == (1, 2, comb["receiver/time"].size)
    assert_right(comb, np.repeat(truth, comb["receiver/time"].size, axis=1), 0.01)

    pulse = small(
        receivers=RECEIVERS, source=PULSE, duration_s=None, output={"frequencies_hz": frequencies}
    )
    yeecho("run", pulse, "--force")
    assert_right(yeecho.read(), truth, 0.01)

    burst = small(
        receivers=RECEIVERS,
        source=CHIRP | {"chirps": 2},
        duration_s=None,
        instrument={"snr_db": 40},
    )
    yeecho("run", burst, "--force")
    chirps = yeecho.read()
    assert chirps["signal/I"].shape == chirps["receiver/co_re"].shape
    # The chirp lags by pi times its slope times the square of the delay, which is 1e-4.
    assert_close(signal_of(chirps, "receiver")[1, [0, -1]], truth[0], rtol=0.01)
    assert_close(signal_of(chirps, "bistatic")[0, 1, [0, -1]], truth[1], rtol=0.01)


def test_the_automatic_sample_rate_does_not_grow_with_the_record(yeecho):
    plans = [yeecho("check", doppler(duration_s=s), "--json").stdout for s in (1e-3, 0.5)]
    short, long = (json.loads(plan)["receiver"]["sample_rate_hz"] for plan in plans)
    assert long == short


def test_a_record_that_is_weaker_than_its_checked_frames_is_refined(yeecho):
    burst = {"type": "formula", "relative": "(0.001 + 0.1 * exp(-(t / 5e-6)^2)) * cos(440 * y)"}
    config = small(plasma={"fluctuations": [burst]}, source={"elevation_deg": 25}, duration_s=2e-4)
    yeecho("run", config, "--set=grid.phase_tolerance_rad=1.5e-3")
    found = yeecho.read()
    assert found["@refinements"] == 1
    yeecho("run", config, "--force", "--set=grid.phase_tolerance_rad=1e-4")
    assert_right(found, received(yeecho.read())[0], 1.5e-3)


def test_threads_shards_and_sweeps_change_no_bit(yeecho, backend):
    config = doppler(receivers=RECEIVERS, duration_s=1e-5)
    yeecho("run", config, "-o", "whole.h5", *backend, "--threads", "1")
    whole = yeecho.read("whole.h5")
    for shard in ("0/3", "2/3"):
        yeecho("run", config, "--shard", shard, *backend, "--threads", "2")
    assert "resuming" in yeecho("run", config, *backend, "--threads", "3").stderr
    assert_identical(whole, yeecho.read())
    yeecho("sweep", config | {"sweep": {SEED: [2, 1]}}, "-o", "sweep.h5", *backend)
    for group in ("receiver", "bistatic"):
        assert_same(signal_of(yeecho.read("sweep.h5"), group)[1], signal_of(whole, group))


def test_a_killed_record_resumes_and_slurm_spreads_it(yeecho):
    config = doppler(duration_s=2e-4)
    yeecho("run", config, "-o", "whole.h5")
    process = yeecho.start("run", config)
    wait_until_saved(lambda: any(yeecho.folder.glob("result.h5.parts/*/*.part")), process)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    assert "resuming" in yeecho("run", config).stderr
    assert_identical(yeecho.read("whole.h5"), yeecho.read())
    submit_three_shards(yeecho, "case.json", "spread.h5")
    assert_identical(yeecho.read("whole.h5"), yeecho.read("spread.h5"))


def test_verify_sees_a_wrong_value_of_any_antenna(yeecho):
    pulse = small(
        receivers=RECEIVERS, source=PULSE, duration_s=None, output={"frequencies_hz": [25e9, 24e9]}
    )
    for config, group in ((pulse, "bistatic"), (small(), "receiver")):
        yeecho("run", config, "--force")
        assert "a finer solve" in yeecho("verify", "result.h5").stdout
        with h5py.File(
            shutil.copy(yeecho.folder / "result.h5", yeecho.folder / "bad.h5"), "r+"
        ) as file:
            file[f"{group}/co_re"][0, 1] += 0.02
        assert "above the tolerance" in yeecho("verify", "bad.h5", status=1).stderr


def test_the_precision_follows_the_tolerance_unless_it_is_asked_for(yeecho):
    def precision(*options):
        yeecho("run", small(), "--force", *options)
        return yeecho.read()["@precision"]

    assert precision() == "single"
    assert precision("--precision=double") == "double"
    assert precision("--set=grid.phase_tolerance_rad=3e-5") == "double"
    assert precision("--backend", "reference") == "double"


def test_a_plasma_too_fast_to_freeze_gets_a_warning(yeecho):
    fast = [{"type": "formula", "relative": "0.3 * sin(4e9 * t)"}]
    config = small(
        plasma={"fluctuations": fast},
        source=PULSE,
        duration_s=None,
        output={"frequencies_hz": [25e9]},
    )
    assert "[frozen_plasma]" in yeecho("run", config).stderr
    assert yeecho.read()["@verified_error"] > 0.01


def test_a_map_equals_its_formula_and_the_line_of_sight_is_y_0(yeecho):
    x, y = np.linspace(0, 0.06, 121), np.linspace(-0.1, 0.1, 41)
    psi_n = 1 + (0.04 - x[:, None] + 0.3 * y + 2 * y**2) / 0.5
    levels = np.linspace(0.9, 1.2, 301)
    mapped = {
        "psi_n": {"x_m": x.tolist(), "y_m": y.tolist(), "values": psi_n.tolist()},
        "density_m3": {
            "psi_n": levels.tolist(),
            "values": (1 + np.tanh((1 - levels) / 0.014)).tolist(),
            "scale": 7e18,
        },
    }
    written = {"density_m3": "7e18 * (1 + tanh((x - 0.04 - 0.3 * y - 2 * y^2) / 0.007))"}
    results = []
    for plasma in (mapped, written):
        yeecho(
            "run",
            small(grid={"height_m": 0.2}, plasma=plasma, antenna={"r_m": 2, "z_m": 0.1}),
            "--force",
        )
        results.append(yeecho.read())
    assert_right(results[0], received(results[1])[0], 0.01)
    stored = results[0]
    assert_close(stored["plasma_map/R"], 2 - stored["plasma_map/x"])
    assert_close(stored["plasma_map/Z"], 0.1 + stored["plasma_map/y"])
    assert stored["plasma_map/psi_n"].shape == stored["plasma_map/density"].shape
    # The cubics of a table with 14 rows in a scale length are right to about 1e-4.
    assert_close(stored["plasma/density"], results[1]["plasma/density"], rtol=0, atol=7e14)


def test_one_dimension_takes_the_line_y_0_of_the_same_turbulence(yeecho):
    config = small(
        plasma={
            "fluctuations": [EDDIES | {"correlation_time_s": None, "poloidal_velocity_m_per_s": 0}]
        }
    )
    yeecho("run", config)
    plane = yeecho.read()
    yeecho(
        "run",
        config,
        "--set=solver=frequency",
        f"--set=grid.cells={plane['plasma_map/x'].size}",
        "--force",
    )
    line = plane["plasma_map/density"][:, plane["plasma_map/y"].size // 2]
    assert_close(yeecho.read()["plasma/density"], line, rtol=1e-12)
    assert not np.allclose(line, plane["plasma_map/density"][:, 0], rtol=1e-3)


def test_a_sweep_pads_maps_of_different_sizes(yeecho):
    config = small(output={"wave": True, "plasma": True})
    yeecho(
        "sweep",
        config | {"sweep": {"grid.height_m": [0.2, 0.14], "grid.length_m": [0.055, 0.06]}},
        "-o",
        "sweep.h5",
    )
    yeecho("run", config, "--set=grid.height_m=0.14", "--set=grid.length_m=0.055")
    own, swept = yeecho.read()["wave/Ez_re"], yeecho.read("sweep.h5")["wave/Ez_re"][2]
    assert_same(swept[:, : own.shape[1], : own.shape[2]], own)
    assert np.isnan(swept).sum() == swept.size - own.size > 0


def test_the_profile_of_a_pulse_comes_back(yeecho):
    source = PULSE | {"band_hz": [12e9, 30e9], "waist_m": 0.04, "focus_m": -0.1}
    frequencies = {"from": 12e9, "to": 30e9, "count": 37}
    yeecho("run", small(source=source, duration_s=None, output={"frequencies_hz": frequencies}))
    slab = small(
        solver="frequency",
        source=source | {"waist_m": None, "focus_m": None},
        duration_s=None,
        output={"frequencies_hz": frequencies},
    )
    yeecho("run", slab, "-o", "slab.h5")
    for name in ("result", "slab"):
        yeecho("analyze", f"{name}.h5", "-o", f"{name}_profile.h5")
    # The beam's Gouy phase of 0.3 rad, if it were left in, would move the profile by 0.5 mm.
    assert_close(
        yeecho.read("result_profile.h5")["profile/x"],
        yeecho.read("slab_profile.h5")["profile/x"],
        rtol=0,
        atol=1e-4,
    )


def test_check_gives_the_grid_and_a_cost(yeecho):
    found = json.loads(yeecho("check", doppler(), "--json").stdout)
    assert found["precision"] == "single"
    assert found["grid"]["rows"] * found["grid"]["columns"] * found["frames"] < found["work"]
    assert "cheaper" not in found


@pytest.mark.parametrize(
    ("changes", "saying"),
    [
        ({"source": {"waist_m": None}}, ["source.waist_m", "is missing"]),
        ({"source": {"azimuth_deg": 3}}, ["source.azimuth_deg", "leave it out"]),
        ({"source": {"polarization": 45}}, ["source.polarization", '"O" or "X"']),
        ({"plasma": {"density_m3": "1e17 + 3e20 * x"}}, ["plasma.density_m3", "start in vacuum"]),
        ({"grid": {"height_m": 0.06}}, ["grid.height_m", "does not fit", "use at least 0.101"]),
        (
            {"grid": {"height_m": 0.2}, "receivers": [{"y_m": 0.09}]},
            ["receivers.0", "does not fit"],
        ),
        ({"grid": {"cells_per_wavelength": 9000}}, ["grid", "cells_per_wavelength"]),
        ({"grid": {"cells_per_wavelength": 2}}, ["grid.cells_per_wavelength", "at least 4"]),
        ({"grid": {"far_end": "vacuum"}}, ["grid.far_end", "absorber"]),
        ({"plasma": {"density_m3": "1e20 * x * (y < 0.02 ? 1 : -1)"}}, ["negative", "y = "]),
        ({"plasma": {"density_m3": "1e19 * psi_n"}}, ["give plasma.psi_n"]),
        (
            {
                "plasma": {
                    "density_m3": {
                        "x_m": [0, 1],
                        "y_m": [0, 1, 2],
                        "values": [[0, 0], [1, 1], [2, 2]],
                    }
                }
            },
            ["one row for each x"],
        ),
        (
            {"plasma": {"density_m3": {"x_m": [0, 1], "y_m": [1, 2], "values": [[0, 0], [1, 1]]}}},
            ["y_m", "misses the line of sight"],
        ),
        ({"source": {"focus_m": 50}}, ["source.focus_m", "if it is in cm"]),
        ({"receivers": [{"waist_m": 15}]}, ["receivers.0.waist_m", "if in mm, 0.015"]),
        ({"receivers": [{"azimuth_deg": 1}]}, ["receivers.0", "azimuth_deg"]),
        ({"solver": "frequency", "receivers": [{}]}, ["receivers", "fdtd2d"]),
        ({"solver": "frequency", "source": {"y_m": 0.01}}, ["source.y_m", "fdtd2d"]),
        ({"solver": "fdtd", "source": {"focus_m": 0.1}}, ["source.focus_m", "fdtd2d"]),
    ],
)
def test_bad_input_is_refused(yeecho, changes, saying):
    yeecho.refuses("run", small(**changes), saying=saying)
