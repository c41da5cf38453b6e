"""Every file in configs/ is good as it stands, runs when shortened, and shows what it promises."""

import json
import re

import numpy as np
import pytest
from program import ROOT, assert_close, signal_of

pytestmark = pytest.mark.long

EXAMPLES = sorted((ROOT / "configs").glob("*.json"))


def wavenumber(frequency):
    return 2 * np.pi * frequency / 299792458


def shortening(config):
    settings = ["output.snapshots=2"]
    source = config["source"]["type"]
    if source == "cw":
        settings += ["duration_s=1e-8", "output.sample_rate_hz=2e8"]
    if source == "fmcw":
        settings.append("source.sweep_time_s=5e-8")
    for key, values in config.get("sweep", {}).items():
        ends = [values["from"], values["to"]] if isinstance(values, dict) else values
        settings.append(f"sweep.{key}={json.dumps([ends[0], ends[-1]])}")
    return [f"--set={setting}" for setting in settings]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_example(yeecho, path):
    assert "warning" not in yeecho("check", path).stderr
    config = json.loads(re.sub(r"//.*", "", path.read_text()))
    command = "sweep" if "sweep" in config else "run"
    yeecho(command, path, "-o", "result.h5", *shortening(config))
    result = yeecho.read()
    assert result["@status"] == "complete"
    signal = result.get("reflection/co_re", result.get("receiver/co_re"))
    assert np.isfinite(signal).all()
    assert signal.any()


def test_the_built_in_example(yeecho):
    assert "warning" not in yeecho("run").stderr
    result = yeecho.read()
    assert result["snapshots/Ez"].shape == (50, 21203)
    assert result["@verified_error"] < 2e-3  # The project's target.
    assert EXAMPLES


def swing(yeecho, name, *settings):
    """The amplitude of the phase over one period, which the settings shorten to 0.1 µs."""
    settings += ("duration_s=1e-7", "output.sample_rate_hz=2e8")
    options = [f"--set={setting}" for setting in settings]
    yeecho("run", ROOT / "configs" / name, *options)
    phase = np.unwrap(np.angle(signal_of(yeecho.read(), "receiver")[0, :-1]))
    return 2 * abs(np.fft.rfft(phase)[1]) / phase.size


def test_the_coherent_mode_swings_the_phase_by_twice_k_times_its_amplitude(yeecho):
    # The project's target for a Doppler shift, 0.5%.
    expected = 2 * wavenumber(40e9) * 0.5e-3
    found = swing(yeecho, "coherent_mode.json", "parameters.f_mode=1e7")
    assert found == pytest.approx(expected, rel=5e-3)


@pytest.mark.parametrize("ratio", [0.3, 1, 2.5])
def test_bragg_scattering_follows_its_formula(yeecho, ratio):
    k0 = wavenumber(50e9)
    formula = 1e-3 * k0 * np.sqrt(np.pi * 0.2 / (ratio * k0))
    found = swing(
        yeecho, "bragg_scattering.json", f"parameters.ratio={ratio}", "parameters.f_ripple=1e7"
    )
    # Half the last digit of the 26 and 47 mrad that the example states.
    assert found == pytest.approx(formula if ratio < 2 else 0, abs=5e-4)


def test_the_turbulence_scan_is_linear_and_gaussian(yeecho):
    yeecho("sweep", ROOT / "configs/turbulence_scan.json", "-o", "scan.h5", "--set=grid.cells=801")
    yeecho("analyze", "scan.h5", "-o", "result.h5")
    found = yeecho.read()
    rms, levels = found["ensemble/phase_rms"], found["ensemble/parameters.level"]
    assert round(rms.max(), 1) == 0.7
    # The levels share their seeds. The next order is the rms times the depth of the cutoff over
    # the correlation length, 0.27 at most; it adds in quadrature, which makes 4%.
    assert_close(rms[-1] / levels[-1], rms[0] / levels[0], rtol=0.04)
    # The power's next term is kurtosis × rms⁴ / 12, and 100 draws leave a kurtosis of ±0.5.
    departure = abs(found["ensemble/coherent_power"] - np.exp(-(rms**2)))
    assert departure.max() < 3 * 0.5 * rms.max() ** 4 / 12


def test_the_polarimeter_gives_its_rotation_and_its_fringes(yeecho):
    assert "warning" not in yeecho("run", ROOT / "configs/polarimeter.json").stderr
    result = yeecho.read()
    co = signal_of(result, "transmission")[0]
    cross = result["transmission/cross_re"][0] + 1j * result["transmission/cross_im"][0]
    rotation = np.arctan2(2 * (co.conjugate() * cross).real, abs(co) ** 2 - abs(cross) ** 2) / 2
    assert round(np.degrees(rotation)) == 17
    lost = wavenumber(400e9) * 0.8 - result["transmission/phase"][0]
    assert round(lost / (2 * np.pi)) == 6
    # The formula is the first order in n/nc, which is 2% at the centre.
    assert lost == pytest.approx(2.82e-15 * 299792458 / 400e9 * 4e19 * 0.35 * 4 / 3, rel=0.02)


def test_the_tilted_beam_loses_what_it_would_on_a_mirror(yeecho):
    assert "warning" not in yeecho("run", ROOT / "configs/tilted_beam.json").stderr
    result = yeecho.read()
    k, waist, cosine = wavenumber(result["reflection/frequency"]), 0.025, np.cos(np.radians(3))
    tilt = np.exp(-((k * waist) ** 2) * (1 - cosine))
    assert tilt[[0, -1]].round(2).tolist() == [0.71, 0.55]
    depth = 299792458 * result["reflection/group_delay"] / 2
    spread = 1 / np.hypot(cosine, 2 * depth / (k * waist**2))
    # The spreading takes 5%, and a plasma is not quite a mirror: allow a fifth of that.
    assert_close(result["reflection/amplitude"], tilt * spread, rtol=0.01)


def test_the_weighting_function_peaks_just_before_the_cutoff(yeecho):
    assert "warning" not in yeecho("run", ROOT / "configs/weighting_function.json").stderr
    result = yeecho.read()
    frequency, x = result["wave/frequency"], result["wave/x"]
    peak = x[np.hypot(result["wave/sensitivity_re"], result["wave/sensitivity_im"]).argmax(axis=1)]
    share = 0.01240443 * frequency**2 / 4e19
    cutoff = 0.03 + 0.3 * (1 - np.sqrt(1 - share))
    scale = 0.3 * share / (2 * np.sqrt(1 - share))
    # Airy's function peaks 1.019 of its widths before the cutoff. The nodes are 0.2 mm apart.
    expected = cutoff - 1.019 * (scale / wavenumber(frequency) ** 2) ** (1 / 3)
    assert_close(peak, expected, rtol=0, atol=2e-4)
