"""Doppler backscattering against theory, and on real shots."""

import json

import numpy as np
import pytest
from plane import EDDIES, assert_right, doppler, received, small
from program import ROOT, assert_close
from shots import SHOT_FILES, load, needs_data, options_of

pytestmark = pytest.mark.long
CUDA = "--backend", "cuda"
SEED, RMS = "plasma.fluctuations.0.seed", "plasma.fluctuations.0.rms"
FROZEN = {key: value for key, value in EDDIES.items() if not key.endswith("_s")}


def analysed(yeecho, *arguments):
    yeecho(*arguments, "-o", "result.h5", "--force")
    yeecho("analyze", "result.h5", "-o", "analysis.h5", "--force")
    contents = yeecho.read("analysis.h5")
    return {name[8:]: values for name, values in contents.items() if name.startswith("doppler/")}


@pytest.mark.parametrize(
    ("elevation", "flow"), [(25, 3000), (-25, 3000), (25, -3000), (-25, -3000)]
)
def test_a_wide_beam_gives_the_flow(yeecho, elevation, flow):
    eddies = FROZEN | {
        "rms": 0.005,
        "poloidal_correlation_length_m": 0.006,
        "poloidal_velocity_m_per_s": flow,
    }
    config = small(
        grid={"phase_tolerance_rad": 0.03},
        plasma={"fluctuations": [eddies]},
        source={"waist_m": 0.06, "elevation_deg": elevation},
        duration_s=4e-4,
    )
    found = analysed(yeecho, "run", config)
    assert found["velocity"] == pytest.approx(flow, rel=0.03)
    assert found["velocity_error"] < 0.03 * abs(flow)


def test_weak_turbulence_scatters_as_the_weighting_function_says(yeecho):
    config = doppler(
        plasma={"fluctuations": []}, output={"wave": True}, source={"elevation_deg": 25}
    )
    yeecho("run", config, "--set=grid.height_m=0.25")
    calm = yeecho.read()
    weight = (calm["wave/sensitivity_re"] + 1j * calm["wave/sensitivity_im"])[0]
    area = np.diff(calm["wave/x"][:2]) * np.diff(calm["wave/y"][:2])
    config["plasma"]["fluctuations"] = [FROZEN | {"poloidal_correlation_length_m": 0.006}]
    sweep = {RMS: [1e-3, 2e-3], SEED: [1, 2, 3, 4]}
    yeecho(
        "sweep",
        config | {"sweep": sweep},
        "--set=grid.height_m=0.25",
        "--set=output.plasma=true",
        "-o",
        "weak.h5",
    )
    weak = yeecho.read("weak.h5")
    scattered = (weak["receiver/co_re"] + 1j * weak["receiver/co_im"])[:, 0, 0] - received(calm)[0][
        0, 0
    ]
    expected = area * (weight * (weak["plasma_map/density"] - calm["plasma_map/density"])).sum(
        (1, 2)
    )
    assert np.linalg.norm(scattered - expected) < 0.03 * np.linalg.norm(expected)
    power = (abs(scattered.reshape(2, -1)) ** 2).sum(1)
    assert power[1] / power[0] == pytest.approx(4, rel=0.03)


def job(name):
    return json.loads((ROOT / f"tests/bench/jobs/{name}.json").read_text())


def test_the_error_bars_of_a_narrow_beam_are_true(yeecho, gpu):
    config = job("dbs_o") | {"duration_s": 2.5e-4, "sweep": {SEED: list(range(1, 21))}}
    found = analysed(yeecho, "sweep", config, *CUDA)
    assert (abs(found["velocity"] - 3000) < 2 * found["velocity_error"]).sum() >= 17
    assert (found["velocity_error"] < 0.2 * abs(found["velocity"])).all()


def test_the_power_of_strong_turbulence_saturates(yeecho):
    """Frozen seeds are independent draws, so they are cheaper than a record's samples."""
    sweep = {RMS: [0.01, 0.05], SEED: list(range(1, 41))}
    config = job("dbs_o") | {"duration_s": 1e-6, "output": {}, "sweep": sweep}
    config["grid"]["phase_tolerance_rad"] = 0.1  # That is ample for a ratio of powers.
    config["plasma"]["fluctuations"][0] |= dict.fromkeys(EDDIES.keys() - FROZEN.keys())
    weak, strong = analysed(yeecho, "sweep", config)["power"].reshape(2, -1).mean(axis=1)
    assert 1.5 < strong / weak < 10


def test_a_kink_on_a_curved_surface_needs_no_finer_grid(yeecho):
    density = "3e20 * max(0.28 - hypot(x - 0.3, y), 0)"
    config = small(
        plasma={"density_m3": density, "fluctuations": [FROZEN | {"rms": 0.003}]},
        source={"elevation_deg": 20},
    )
    yeecho("run", config)
    found = yeecho.read()
    assert found["@cells_per_wavelength"] < 8
    yeecho(
        "run",
        config,
        "--force",
        "--set=grid.cells_per_wavelength=16",
        "--set=grid.phase_tolerance_rad=1e-3",
    )
    assert_right(found, received(yeecho.read())[0], 0.01)


def imported(yeecho, shot, mode, places, **turbulence):
    """With tones at these fractions of the band that `import` chooses."""
    options = "--2d", "--elevation=12", f"--polarization={mode}", "-o", "c.json", "--force"
    yeecho("import", *options_of(shot), *options)
    config = load(yeecho)
    low, high = config["source"].pop("band_hz")
    config["source"] |= {
        "type": "cw",
        "frequency_hz": [low + place * (high - low) for place in places],
    }
    lengths = {"correlation_length_m": 0.006, "poloidal_correlation_length_m": 0.003}
    config["plasma"]["fluctuations"] = [FROZEN | {"rms": 0.003} | lengths | turbulence]
    return config | {"duration_s": 1e-6}


@needs_data
@pytest.mark.parametrize("shot", SHOT_FILES)
@pytest.mark.parametrize(("mode", "backend"), [("O", "cpu"), ("X", "cuda")])
def test_a_real_shot_keeps_its_tolerance(yeecho, request, shot, mode, backend):
    if backend == "cuda":
        request.getfixturevalue("gpu")
    config = imported(yeecho, shot, mode, [0.1, 0.15, 0.2], poloidal_correlation_length_m=0.002)
    yeecho("run", config, "--backend", backend)
    assert yeecho.read()["@verified_error"] <= 0.01


@needs_data
@pytest.mark.parametrize("shot", SHOT_FILES)
def test_a_real_shot_has_the_line_of_sight_of_one_dimension(yeecho, shot):
    lines = []
    for options in ([], ["--2d"]):
        yeecho("import", *options_of(shot), "--frequency=1e11", *options, "-o", "c.json", "--force")
        yeecho("run", "c.json", "--set=solver=frequency", "--force")
        lines.append(yeecho.read())
    for name in ("R", "density", "temperature", "Bx", "By", "Bz"):
        wanted = lines[0][f"plasma/{name}"]
        # psi_n is right to 2e-5 in each, and a pedestal rises over 0.02 of it.
        assert_close(lines[1][f"plasma/{name}"], wanted, atol=1e-3 * abs(wanted).max() + 1e-5)


@needs_data
@pytest.mark.parametrize("shot", ["d3d-158115", "nstx-139034", "cmod-1101014030"])
def test_a_comb_recovers_a_sheared_flow(yeecho, gpu, shot):
    flow = {"poloidal_velocity_m_per_s": "2000 + 10000 * (1 - psi_n)", "correlation_time_s": 2e-5}
    config = imported(yeecho, shot, "O", [0, 0.15, 0.3, 0.45], **flow) | {"duration_s": 6e-5}
    found = analysed(yeecho, "run", config, *CUDA)
    true = 2000 + 10000 * (1 - found["psi_n"])
    assert (abs(found["velocity"] - true) < 2 * found["velocity_error"]).all()
    assert (found["velocity_error"] < 0.3 * true).all()
