"""The relativistic plasma against independent rays and full-wave solutions.

The factor of a ray is a model. It is promised to 0.02.
"""

import copy
import json

import h5py
import numpy as np
import pytest
import relativistic
from program import ROOT, assert_close, assert_same, signal_of
from scipy.interpolate import CubicSpline
from shots import needs_data, options_of

CASES = json.loads((ROOT / "tests/reference/hot.json").read_text())
WITH_CUTOFFS = [name for name in CASES if name != "layer_echo"]
EDGE = "just_below_second_harmonic"


def case(name, solver="frequency", **sections):
    config = copy.deepcopy(CASES[name]["config"]) | {"solver": solver}
    for key, value in sections.items():
        config[key] = config.get(key, {}) | value if isinstance(value, dict) else value
    return config


def with_source(config, duration=None, **source):
    source["polarization"] = config["source"]["polarization"]
    return config | {"source": source, "output": {"snapshots": 0}, "duration_s": duration}


def solved(yeecho, config, *options):
    yeecho("run", config, "--force", *options)
    return yeecho.read()


def assert_full_wave(result, name):
    truth = CASES[name]["full_wave"]
    loss, phase = np.array(truth["loss_db"]), np.array(truth["phase_rad"])
    promised = 0.02
    assert_close(
        signal_of(result, "reflection"),
        10 ** (-loss / 20) * np.exp(1j * phase),
        rtol=0,
        atol=promised,
    )
    assert_close(result["reflection/phase"], phase, rtol=0, atol=promised)
    assert_close(result["reflection/group_delay"], truth["group_delay_s"], rtol=3e-3)
    assert_close(result["cyclotron/loss"], loss, rtol=0.01, atol=0.01)
    assert result["@electrons"] == "relativistic"
    assert not result["cyclotron/mass_alone"].any()


@pytest.mark.parametrize("name", WITH_CUTOFFS)
def test_the_frequency_solver_has_the_full_wave(yeecho, name):
    result = solved(yeecho, case(name))
    assert_full_wave(result, name)
    assert_close(
        result["reflection/absorbed_power"], 1 - result["reflection/amplitude"] ** 2, atol=1e-6
    )
    yeecho("verify", "result.h5")


@pytest.mark.parametrize("name", WITH_CUTOFFS[1:])  # The first one is a long test.
def test_fdtd_has_the_full_wave(yeecho, name):
    result = solved(yeecho, case(name, "fdtd"))
    assert_full_wave(result, name)
    assert not result["reflection/replaced"].any()
    yeecho("verify", "result.h5")


@pytest.mark.parametrize("name", WITH_CUTOFFS)
def test_cutoffs_and_delays(yeecho, name):
    config = with_source(case(name), 1e-7, type="cw", frequency_hz=CASES[name]["frequency_hz"])
    found = json.loads(yeecho("cutoffs", config, "--long", "--json").stdout)
    assert_close(found["x_m"], CASES[name]["rays"]["cutoff_m"], rtol=0, atol=5e-5)
    assert_close(found["group_delay_s"], CASES[name]["rays"]["delay_s"], rtol=3e-3)
    assert_close(found["cyclotron_loss_db"], CASES[name]["rays"]["loss_db"], rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("solver", ["frequency", "fdtd"])
def test_a_layer_that_hides_the_cutoff_has_its_own_echo(yeecho, solver):
    result, truth = solved(yeecho, case("layer_echo", solver)), CASES["layer_echo"]["nonlocal"]
    expected = np.array(truth["co_re"]) + 1j * np.array(truth["co_im"])
    assert_close(signal_of(result, "reflection"), expected, rtol=0, atol=0.02)
    assert_close(10 ** (-result["cyclotron/loss"] / 20), result["reflection/amplitude"], atol=0.01)
    assert (result["cyclotron/cutoff_loss"] > result["cyclotron/loss"])[1:].all()
    yeecho("verify", "result.h5")


def test_a_harmonic_that_passes_the_cutoff(yeecho):
    """The wave turns into the Bernstein wave there, and its echo falls to 0.02 and comes back."""
    frequencies = [61e9, 62.3e9, 63e9, 64e9, 64.7e9]
    config = {
        "solver": "frequency",
        "grid": {"length_m": 0.11},
        "plasma": {
            "density_m3": "2e19 * (1 + tanh((x - 0.08) / 0.012)) * (1 + x)",
            "temperature_eV": "50 + 3000 * (1 + tanh((x - 0.08) / 0.012))",
            "magnetic_field_T": {"z": "0.945 / (0.9 - x)"},
        },
        "source": {"type": "cw", "frequency_hz": frequencies, "polarization": "X"},
        "duration_s": 1e-8,
    }
    result = solved(yeecho, config)
    # On so many steps, the reference's own phase is right to 0.008.
    expected = [relativistic.wave_echo(plasma_of(result), f, 5000) for f in frequencies]
    assert_close(signal_of(result, "receiver")[:, 0], expected, rtol=0, atol=0.02)


@pytest.mark.parametrize("solver", ["frequency", "fdtd"])
@pytest.mark.parametrize("name", [EDGE, "layer_echo"])
def test_tones_equal_the_pulse(yeecho, name, solver):
    tones = CASES[name]["frequency_hz"][-2:]
    expected = signal_of(solved(yeecho, case(name)), "reflection")[-2:]
    result = solved(yeecho, with_source(case(name, solver), 4e-8, type="cw", frequency_hz=tones))
    assert_close(
        signal_of(result, "receiver")[:, -1], expected, rtol=0, atol=0.01
    )  # The tolerance.
    yeecho("verify", "result.h5")


@pytest.mark.parametrize("band", [[72e9, 78e9], [78e9, 72e9]])
def test_a_chirp_is_the_sum_of_its_frequencies(yeecho, band):
    """Its samples are ∫ R(f) exp(-i pi rate tau²) exp(i 2 pi f(t) tau) d(tau), by Fourier sums."""
    count, low, width, sweep_time = 2048, 70e9, 8.6e9, 4e-7
    frequency = low + width * np.arange(count) / count
    pulse = case(
        EDGE, source={"band_hz": [low, low + width]}, output={"frequencies_hz": list(frequency)}
    )
    taper = (
        np.sin(
            np.pi / 2 * np.clip(np.minimum(frequency - low, low + width - frequency) / 4e8, 0, 1)
        )
        ** 2
    )
    echo = np.fft.fft(signal_of(solved(yeecho, pulse), "reflection") * taper) / count
    delay = np.fft.fftfreq(count, width / count)
    chirp = {"type": "fmcw", "band_hz": band, "sweep_time_s": sweep_time}
    result = solved(yeecho, with_source(case(EDGE), **chirp))
    rate, launched = (band[1] - band[0]) / sweep_time, result["receiver/frequency"][0]
    expected = np.exp(2j * np.pi * np.outer(launched - low, delay)) @ (
        echo * np.exp(-1j * np.pi * rate * delay**2)
    )
    assert_close(signal_of(result, "receiver")[0], expected, rtol=0, atol=0.02)
    yeecho("verify", "result.h5")


def plasma_of(result):
    x, names = result["plasma/x"], ("density", "Bz", "temperature")
    return relativistic.Plasma(x[-1], *(CubicSpline(x, result[f"plasma/{name}"]) for name in names))


@pytest.mark.parametrize(
    ("name", "frequency", "length"),
    [
        (EDGE, 78e9, 0.03),
        ("second_harmonic_downshifted", 126e9, 0.02),
        ("o_mode_second_harmonic", 112e9, 0.1),
    ],
)
def test_turbulence_moves_the_phase_as_it_moves_the_rays(yeecho, name, frequency, length):
    config = case(name, grid={"cells": 2001}, output={"frequencies_hz": [frequency]})
    found, expected = [], []
    for rms, seed in [(0, 0), *((0.01, seed) for seed in range(1, 7))]:
        term = {"type": "turbulence", "rms": rms, "correlation_length_m": length, "seed": seed}
        config["plasma"]["fluctuations"] = [term]
        result = solved(yeecho, config)
        found.append(result["reflection/phase"])
        mode = config["source"]["polarization"]
        expected.append([relativistic.trace(plasma_of(result), frequency, mode, 3).phase_rad])
    found, expected = (np.array(phases[1:]) - phases[0] for phases in (found, expected))
    # Rays are right to a few percent for eddies this long. The fluid alone is 20% off at the edge.
    assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)


@pytest.mark.parametrize("solver", ["frequency", "fdtd"])
def test_a_record_follows_a_plasma_that_moves(yeecho, solver):
    config = case(EDGE, plasma={"displacement_m": "2e3 * t"})
    config = with_source(config | {"solver": solver}, 1e-6, type="cw", frequency_hz=77e9)
    result = solved(yeecho, config, "--set", "output.sample_rate_hz=5e7")
    for sample in (10, 40):
        shift = 2e3 * (result["receiver/time"][sample] - 1.5e-9)  # When it was at the cutoff.
        still = case(EDGE, plasma={"displacement_m": shift}, output={"frequencies_hz": [77e9]})
        expected = signal_of(solved(yeecho, still), "reflection")[0]
        # The hot phase changes by 0.3 rad. This is the solvers' tolerance and the model's.
        assert abs(signal_of(result, "receiver")[0, sample] - expected) < 0.02


@pytest.mark.parametrize("shift", [-0.01, 0.01])
@pytest.mark.parametrize(
    ("mode", "field", "frequencies"),
    [("X", 1.3, [50e9, 60e9, 68e9]), ("X", 2, [62e9, 70e9, 80e9]), ("O", 1.3, [35e9, 45e9])],
)
def test_a_pedestal_that_has_moved_far_equals_one_that_stood_there(
    yeecho, mode, field, frequencies, shift
):
    def last_echo(displacement):
        config = {
            "solver": "frequency",
            "grid": {"length_m": 0.15},
            "plasma": {
                "density_m3": "2e19 * (1 + tanh((x - 0.08) / 0.012)) * (1 + x)",
                "temperature_eV": "50 + 3000 * (1 + tanh((x - 0.08) / 0.012))",
                "magnetic_field_T": {"z": f"{field} * 0.9 / (0.9 - x)"},
                "displacement_m": displacement,
            },
            "source": {"type": "cw", "frequency_hz": frequencies, "polarization": mode},
            "duration_s": 1e-3,
            "output": {"sample_rate_hz": 1e6},
        }
        return signal_of(solved(yeecho, config), "receiver")[:, -1]

    # This is the solver's tolerance and the model's. At 68 GHz the shifted cutoff nears the second
    # harmonic, whose own echo of 0.025 only the plasma that stood there has.
    allowed = np.where(np.equal(frequencies, 68e9), 0.035, 0.02)
    assert np.all(abs(last_echo(f"{shift} * t / 1e-3") - last_echo(shift)) < allowed)


@pytest.mark.parametrize(
    ("name", "frequency", "place"), [(EDGE, 78.5e9, 0.15), ("layer_echo", 80e9, 0.1)]
)
@pytest.mark.parametrize("in_background", [False, True])
def test_the_weighting_function_equals_finite_differences(
    yeecho, name, frequency, place, in_background
):
    config = case(
        name,
        grid={"cells": 5001, "phase_tolerance_rad": 1e-5},
        output={"frequencies_hz": [frequency]},
    )
    result = solved(yeecho, config, "--set", "output.wave=true")
    x, weight = result["wave/x"], result["wave/sensitivity_re"] + 1j * result["wave/sensitivity_im"]
    linear = weight[0] @ (2e15 * np.exp(-(((x - place) / 0.02) ** 2))) * x[1]

    def co(sign):
        changed, bump = copy.deepcopy(config), f"{sign}e15 * exp(-((x - {place}) / 0.02)^2)"
        if in_background:
            changed["plasma"]["density_m3"] += f" + ({bump})"
        else:
            changed["plasma"]["fluctuations"] = [{"type": "formula", "absolute_m3": bump}]
        return signal_of(solved(yeecho, changed), "reflection")[0]

    # A fluctuation takes the same sums as the weighting function. The background also changes the
    # mass and the strength of a layer's echo, which that leaves out.
    assert_close(linear, (co(2) - co(-2)) / 2, rtol=0.05 if in_background else 1e-3)


def test_a_tilted_wave_and_a_beam_in_two_dimensions(yeecho):
    config = case(
        EDGE, grid={"length_m": 0.16}, source={"waist_m": 0.04}, output={"frequencies_hz": [76e9]}
    )

    def ratio(**changes):
        """What the relativistic plasma does to the echo of Mazzucato's."""
        tone = with_source(
            config, 2e-8, type="cw", frequency_hz=76e9, waist_m=0.04, elevation_deg=2
        )
        hot, old = (
            signal_of(
                solved(yeecho, tone | changes, "--set", f"plasma.electrons={model}"), "receiver"
            )
            for model in ("relativistic", "mazzucato")
        )
        return hot[0, -1] / old[0, -1]

    slab = ratio()
    assert abs(np.angle(slab)) > 1
    assert abs(ratio(solver="fdtd2d") - slab) < 0.02  # Two runs with a tolerance of 0.01.


@pytest.mark.parametrize("name", [EDGE, "left_cutoff_inboard"])
def test_mazzucatos_model(yeecho, name):
    config = case(name, plasma={"electrons": "Mazzucato"})
    result = solved(yeecho, config)
    assert_close(
        result["reflection/phase"], CASES[name]["mazzucato"]["phase_rad"], rtol=0, atol=2e-3
    )
    assert_close(result["reflection/amplitude"], 1, atol=1e-3)
    assert_same(result["cyclotron/loss"], 0)
    assert result["@electrons"] == "mazzucato"
    yeecho("verify", "result.h5")


def test_a_result_from_before_the_key_is_mazzucatos(yeecho):
    config = json.loads(solved(yeecho, case(EDGE, plasma={"electrons": "mazzucato"}))["config"])
    yeecho("analyze", "result.h5", "-o", "named.h5")
    del config["plasma"]["electrons"]
    with h5py.File(yeecho.folder / "result.h5", "r+") as file:
        del file["config"], file.attrs["electrons"]
        file["config"] = np.bytes_(json.dumps(config))
    yeecho("verify", "result.h5")
    yeecho("analyze", "result.h5", "-o", "a.h5")
    assert_same(yeecho.read("a.h5")["profile/x"], yeecho.read("named.h5")["profile/x"])


def test_outside_the_index_the_mass_stands_alone(yeecho):
    along = case("o_mode_hot_core", plasma={"magnetic_field_T": {"x": 4, "z": 1}})
    done = yeecho("run", along)
    assert "[mass_alone]" in done.stderr
    assert "with the mass alone at 60 to 81 GHz" in done.stdout
    result = yeecho.read()
    assert result["cyclotron/mass_alone"].all()
    assert_same(result["cyclotron/loss"], 0)
    assert "mass" in str(result["warnings"])


def assert_inverts(yeecho, config):
    yeecho("run", config, "--set", "solver=frequency")
    yeecho("analyze", "result.h5", "-o", "a.h5")
    found = yeecho.read("a.h5")
    good = found["profile/flag"] == 0
    assert good.mean() > 0.9
    assert_close(found["profile/x"][good], found["profile/x_true"][good], rtol=0, atol=1e-3)


@pytest.mark.parametrize("name", WITH_CUTOFFS)
def test_the_inversion_is_within_a_millimetre(yeecho, name):
    config = case(name) | {"output": {}}
    if name == "right_cutoff_hot_core":
        config["source"]["band_hz"][1] = 163e9  # Above that, the cutoff is nearly hidden.
    assert_inverts(yeecho, config)


@needs_data
@pytest.mark.parametrize("mode", ["O", "X"])
@pytest.mark.parametrize("shot", ["d3d-158115", "sparc-prd", "step-echd", "iter-hybrid"])
def test_the_inversion_on_real_machines(yeecho, shot, mode):
    yeecho("import", *options_of(shot), "--polarization", mode, "-o", "c.json")
    assert_inverts(yeecho, "c.json")


def test_a_fit_finds_a_hot_pedestal(yeecho):
    config = case(EDGE, parameters={"height": 2.4e19, "place": 0.1}) | {"output": {}}
    config["plasma"]["density_m3"] = (
        "(1 + tanh((x - place) / 0.012)) / 2 * height * (2 - (1 - x / 0.5)^2)"
    )
    yeecho("run", config)
    yeecho("analyze", "result.h5", "-o", "a.h5")
    config["parameters"] = {"height": 2.3e19, "place": 0.102}
    yeecho("fit", "a.h5", "--config", config, "--free", "height,place", "-o", "f.h5")
    found = yeecho.read("f.h5")
    # The data has no noise. With Mazzucato's mass the height would be 1% off.
    assert_close(found["parameters/value"], [2.4e19, 0.1], rtol=1e-3)


@pytest.mark.parametrize("temperature", [50, 300, 1000, 4000])
def test_no_layer_amplifies_the_echo(yeecho, temperature):
    """In this band the second harmonic passes the cutoff twice."""
    plasma = {"temperature_eV": f"{temperature} * (1 + tanh((x - 0.06) / 0.01)) / 2"}
    config = case("layer_echo", plasma=plasma, source={"band_hz": [74e9, 94e9]})
    config["output"] = {}
    assert solved(yeecho, config)["reflection/amplitude"].max() < 1 + 1e-3  # The solver's error.


def test_a_burst_takes_no_layer_from_behind_the_absorption(yeecho):
    chirps = {"type": "fmcw", "band_hz": [60e9, 84e9], "sweep_time_s": 1e-5, "chirps": 4}
    solved(yeecho, with_source(case("layer_echo", instrument={"snr_db": 25}), **chirps))
    yeecho("analyze", "result.h5", "-o", "a.h5")
    found = yeecho.read("a.h5")
    good = found["profile/flag"] == 0
    assert good[found["profile/frequency"] < 75e9].all()
    assert np.nanmax(found["profile/cyclotron_loss"][good]) <= 10
    assert (
        abs(found["profile/x"] - found["profile/x_true"])[good].max() < 3e-3
    )  # Next to the layer.
