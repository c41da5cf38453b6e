"""The cyclotron loss, in results, analyses and messages."""

import copy
import json

import numpy as np
import pytest
import relativistic
from program import ROOT, SEED, TURBULENCE, assert_close, assert_same, pulse
from scipy import constants
from test_hot_plasma import plasma_of

CASES = json.loads((ROOT / "tests/reference/cyclotron.json").read_text())
HOT = CASES["cyclotron_x2"]


def changed(config, **sections):
    config = copy.deepcopy(config)
    for name, values in sections.items():
        config[name] = config.get(name, {}) | values
    return config


@pytest.mark.parametrize("name", ["cyclotron_x2", "cyclotron_o1"])
def test_the_echo_loses_what_the_rays_lose(yeecho, name):
    config = CASES[name]
    assert "[cyclotron_loss]" in yeecho("run", config).stderr
    result = yeecho.read()
    plasma, mode = plasma_of(result), config["source"].get("polarization", "O")
    expected = [relativistic.trace(plasma, f, mode).loss_db for f in result["cyclotron/frequency"]]
    # The rays have five more orders of the Larmor radius.
    assert_close(result["cyclotron/cutoff_loss"], expected, rtol=5e-3, atol=2e-3)
    assert_same(result["cyclotron/frequency"], result["reflection/frequency"])
    assert_close(result["reflection/amplitude"], 10 ** (-result["cyclotron/loss"] / 20), atol=1e-3)


@pytest.mark.parametrize("temperature", [0.1, 100])
def test_a_whole_line_has_the_textbook_depth(yeecho, temperature):
    density, frequency, radius = 1e17, 100e9, 2
    field = np.pi * frequency * constants.m_e / constants.e * radius
    plasma = {
        "density_m3": f"{density} * (x > 0.01)",
        "temperature_eV": temperature,
        "magnetic_field_T": {"z": f"{field} / ({radius} + 0.0777 - x)"},
    }
    source = {"type": "cw", "frequency_hz": frequency, "polarization": "X"}
    rows = yeecho(
        "cutoffs",
        pulse(plasma=plasma) | {"source": source, "duration_s": 1e-8, "output": {}},
        "--long",
    )
    # Bornatici et al. (1983), for a thin plasma: tau = 2 pi X k R Te / (m c²). The terms left out
    # are of the order of X = 8e-4 and Te / (m c²).
    x = density / (frequency / 8.97866) ** 2
    depth = 2 * np.pi * x * (2 * np.pi * frequency / constants.c) * radius * temperature / 510999
    assert float(rows.stdout.split(",")[-1]) == pytest.approx(8.686 * depth, rel=0.01)


def test_check_shows_it_and_fdtd_stores_it(yeecho):
    config = ROOT / "tests/reference/accuracy/second_harmonic.json"
    done = yeecho("check", config)
    assert "more than 20 dB" in done.stdout
    assert "at 84 to 88 GHz" in done.stderr
    yeecho("run", config)
    assert yeecho.read()["cyclotron/loss"].min() > 20


def test_which_launches_take_the_loss(yeecho):
    inboard = {"magnetic_field_T": {"z": "2.9 / (1 + x)"}}
    sheared = {"magnetic_field_T": {"y": "x", "z": "1.9*1.7/(2.4-x)"}}
    for config, codes, loses in [
        (changed(HOT, source={"elevation_deg": 5}), {"cyclotron_loss"}, True),
        (changed(HOT, source={"polarization": 90}, plasma=sheared), {"cyclotron_loss"}, True),
        (changed(HOT, source={"polarization": 0}, plasma=sheared), set(), False),
        (changed(HOT, source={"polarization": 60}), {"cyclotron_loss", "mass_alone"}, False),
        (changed(HOT, plasma={"electrons": "mazzucato"}), {"cyclotron_loss"}, False),
        (changed(HOT, plasma=inboard), {"mass_alone"}, False),  # It meets the fundamental.
    ]:
        said = yeecho("run", config, "--force").stderr
        assert {code for code in ("cyclotron_loss", "mass_alone") if f"[{code}]" in said} == codes
        assert (yeecho.read()["cyclotron/loss"].max() > 3) == loses
    yeecho("run", changed(HOT, plasma={"temperature_eV": 0}), "--force")
    assert "cyclotron/loss" not in yeecho.read()


def test_the_seeds_of_a_sweep_share_it(yeecho):
    config = changed(HOT, plasma={"fluctuations": [TURBULENCE]})
    yeecho("run", config)
    yeecho("sweep", config | {"sweep": {SEED: [5, 1]}}, "-o", "s.h5")
    assert_same(yeecho.read("s.h5")["cyclotron/loss"], [yeecho.read()["cyclotron/loss"]] * 2)


@pytest.mark.parametrize("noisy", [False, True])
def test_an_analysis_keeps_the_layers_and_warns(yeecho, noisy):
    config = changed(HOT, source={"band_hz": [60e9, 78e9]}) | {"output": {}}
    if noisy:
        chirp = {"type": "fmcw", "sweep_time_s": 2e-6}
        config = changed(config, source=chirp, instrument={"snr_db": 40})
    yeecho("run", config)
    assert "[cyclotron_loss]" in yeecho("analyze", "result.h5", "-o", "a.h5").stderr
    result, found = yeecho.read(), yeecho.read("a.h5")
    large = (found["profile/cyclotron_loss"] > 1) & (found["profile/cyclotron_loss"] < 6)
    assert large.any()
    assert np.isfinite(found["profile/x"][large]).all()
    loss = np.interp(
        found["profile/frequency"], result["cyclotron/frequency"], result["cyclotron/cutoff_loss"]
    )
    # The loss grows by 14% for each millimetre, and a chirp's layers are right to about one.
    assert_close(found["profile/cyclotron_loss"][large], loss[large], rtol=0.2 if noisy else 0.02)
