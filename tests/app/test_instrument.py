"""What the instrument does to the ideal receiver's signal."""

import numpy as np
import pytest
from chirps import C, burst_config, recorded, rms
from program import assert_close, assert_same, cw, pulse, signal_of


@pytest.mark.parametrize("solver", ["fdtd", "frequency"])
def test_the_line_and_the_reflections_follow_their_formulas(yeecho, solver):
    instrument = {
        "waveguide": {"length_m": 1.5, "cutoff_hz": 15e9},
        "reference_delay_s": 4e-9,
        "reflections": [{"delay_s": 2e-10, "amplitude": 0.5}, {"delay_s": 0, "amplitude": -0.1}],
    }
    f, iq = recorded(yeecho, cw(solver=solver, instrument=instrument))
    ideal = signal_of(yeecho.read(), "receiver")
    line = np.exp(2j * np.pi * (1.5 * np.sqrt(f**2 - 15e9**2) / C - f * 4e-9))
    expected = line * (ideal + 0.5 * np.exp(2j * np.pi * f * 2e-10) - 0.1)
    assert_close(iq, expected.conj(), atol=1e-11)  # Rounding of a phase of some hundred radians.
    yeecho("run", cw(solver=solver), "-o", "ideal.h5")
    assert_same(signal_of(yeecho.read("ideal.h5"), "receiver"), ideal)
    assert "signal/I" not in yeecho.read("ideal.h5")


def test_the_noise_is_white_seeded_and_of_the_stated_level(yeecho):
    _, clean = recorded(yeecho, burst_config(snr_db=None))
    _, noisy = recorded(yeecho, burst_config(snr_db=6))
    noise = noisy - clean
    margin = 4 / np.sqrt(noise.size)  # Four standard errors.
    assert rms(abs(noise)) == pytest.approx(10 ** (-6 / 20), rel=margin)
    assert rms(noise.real) == pytest.approx(rms(noise.imag), rel=margin)
    for later, earlier in ((noise[:, 1:], noise[:, :-1]), (noise[1:], noise[:-1])):
        assert abs(np.mean(later * earlier.conj())) < margin * rms(abs(noise)) ** 2
    assert_same(recorded(yeecho, burst_config(snr_db=6))[1], noisy)
    assert not np.any(recorded(yeecho, burst_config(snr_db=6, seed=1))[1] == noisy)
    assert_same(recorded(yeecho, burst_config(snr_db=6, detector="single"))[1], noisy.real + 0j)


def test_the_automatic_rate_holds_the_waveguides_beat(yeecho):
    config = burst_config(chirps=1, waveguide={"length_m": 20, "cutoff_hz": 14e9})
    assert "[beat_out_of_band]" in yeecho("check", config).stderr
    del config["output"]
    assert "[beat_out_of_band]" not in yeecho("run", config).stderr
    step = np.diff(yeecho.read()["signal/frequency"][0])[0]
    assert 20 / C / np.sqrt(1 - (14 / 20) ** 2) < 0.5 / step


def test_a_comb_is_analysed_with_its_noise(yeecho):
    config = cw(2e-6, solver="frequency", instrument={"snr_db": 20})
    config["output"]["sample_rate_hz"] = 1e9
    yeecho("run", config)
    yeecho("analyze", "result.h5", "-o", "a.h5")
    found = yeecho.read("a.h5")
    floor = found["spectrum/power"][:, abs(found["spectrum/frequency"]) > 5e7]
    assert floor.mean() == pytest.approx(0.01 / 1e9, rel=0.1)  # 4000 samples give about 2%.


@pytest.mark.parametrize(
    ("instrument", "saying"),
    [
        ({"waveguide": {"length_m": 1, "cutoff_hz": 21e9}}, "instrument.waveguide.cutoff_hz"),
        ({"reference_delay_s": 5}, "in seconds"),
        ({"reflections": [{"amplitude": 1}]}, "delay_s"),
        ({"detector": "double"}, "instrument.detector"),
        ({"snr": 10}, "snr_db"),
    ],
)
def test_a_bad_instrument_is_refused(yeecho, instrument, saying):
    yeecho.refuses("run", burst_config(**instrument), saying=[saying])


def test_a_pulse_takes_no_instrument(yeecho):
    yeecho.refuses("run", pulse(instrument={"snr_db": 10}), saying=["instrument", "fmcw"])
