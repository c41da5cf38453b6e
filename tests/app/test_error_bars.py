"""The error bars of a profile and of a fit are true.

Normal errors would put 95% of the layers within two bars. The project asks for 90% within two and
99% within four.
"""

import numpy as np
import pytest
from chirps import rms
from program import ROOT, assert_close
from random_profiles import profile_case, valley_case
from shots import SHOT_FILES, needs_data, options_of

CASES = ROOT / "tests/reference/analysis"


def layers_of(yeecho, config, *options, run=()):
    """The error and the bar of each layer. They are NaN where it is flagged."""
    yeecho("run", config, *run, "--force")
    said = yeecho("analyze", "result.h5", *options, "-o", "a.h5", "--force").stderr
    found = yeecho.read("a.h5")
    error = found["profile/x"] - found["profile/x_true"]
    assert np.isfinite(error[found["profile/flag"] == 0]).all()
    return error, found["profile/x_error"], said


def assert_true_bars(error, bar, least_good=0.9, within_two=0.9):
    good = np.isfinite(error)
    assert good.mean() >= least_good
    assert np.mean(abs(error[good]) < 2 * bar[good]) >= within_two
    assert np.mean(abs(error[good]) < 4 * bar[good]) >= 0.99


def pooled(yeecho, configs):
    errors, bars, _ = zip(*(layers_of(yeecho, config) for config in configs), strict=True)
    return np.concatenate(errors), np.concatenate(bars)


def assert_random_profiles(yeecho, count):
    error, bar = pooled(yeecho, map(profile_case, range(count)))
    assert_true_bars(error, bar)
    assert np.nanmedian(bar) < max(3 * rms(error[np.isfinite(error)]), 3e-4)


def test_some_random_profiles(yeecho):
    assert_random_profiles(yeecho, 16)


def test_what_lies_behind_a_valley_is_flagged_or_within_its_bars(yeecho):
    # Half of each band is reflected in front of the valley.
    assert_true_bars(*pooled(yeecho, map(valley_case, range(30, 60))), least_good=0.45)


@pytest.mark.parametrize("name", ["sharp_edge", "kink", "shallow_valley"])
def test_a_shape_that_defeats_geometrical_optics(yeecho, name):
    assert_true_bars(*layers_of(yeecho, CASES / f"{name}.json")[:2])


def test_a_leap_across_a_valley_is_flagged_though_it_pauses(yeecho):
    error, _, _ = layers_of(yeecho, CASES / "turbulent_shelf.json")
    assert np.isfinite(error[:25]).all()  # Up to 19.2 GHz, below the shelf's cutoff of 20 GHz.
    assert np.nanmax(abs(error)) < 7.5e-3  # Half a wavelength. The valley is 50 mm wide.


def test_the_last_layers_in_front_of_a_turbulent_shelf(yeecho):
    seeds = "--set", f"sweep.plasma.fluctuations.0.seed={list(range(100, 130))}"
    yeecho(
        "sweep", CASES / "turbulent_shelf.json", "--set", "output.plasma=true", *seeds, "-o", "s.h5"
    )
    yeecho("analyze", "s.h5", "-o", "a.h5")
    found = yeecho.read("a.h5")
    # The shelf hides all but the first seventh of the band.
    assert_true_bars(found["profile/x"] - found["profile/x_true"], found["profile/x_error"], 0.12)


def test_the_bias_of_turbulence(yeecho):
    # The flat core is a quarter of the band, and its layers err together.
    assert_true_bars(*layers_of(yeecho, CASES / "turbulence_bias.json")[:2], within_two=0.75)


def test_a_single_detector_leaves_out_what_may_be_an_image(yeecho):
    error, bar, said = layers_of(yeecho, CASES / "single_detector.json")
    assert "[zero_beat]" in said
    assert_true_bars(error, bar, least_good=0.5)


def test_the_bars_grow_smoothly_with_a_wrong_start(yeecho):
    config, medians = CASES / "moved_plasma.json", []
    for wrong in (0, 0.002, 0.005, 0.01, 0.02):
        guess = "--config", config, "--set", f"plasma.displacement_m={0.005 - wrong}"
        error, bar, said = layers_of(yeecho, config, *guess)
        assert_true_bars(error - wrong, bar)
        assert ("[wrong_start]" in said) == (wrong >= 0.005)
        medians.append(np.nanmedian(bar))
    assert_close(np.array(medians[1:]) / [0.002, 0.005, 0.01, 0.02], medians[3] / 0.01, rtol=0.3)


@needs_data
@pytest.mark.parametrize("mode", ["O", "X"])
@pytest.mark.parametrize("shot", SHOT_FILES)
def test_a_real_shot(yeecho, shot, mode):
    yeecho("import", *options_of(shot), "--polarization", mode, "-o", "c.json")
    assert_true_bars(*layers_of(yeecho, "c.json", run=["--set", "solver=frequency"])[:2])


@pytest.mark.parametrize("start", ["s=1e17", "s=1e12", "h=1e18", "p=0.01", "p=0.3", "w=0.1"])
def test_a_fit_converges_from_far_away(yeecho, start):
    config = CASES / "small_start.json"
    layers_of(yeecho, config)
    options = "--config", config, "--set", f"parameters.{start}", "--free", "h,p,w,s"
    assert yeecho("fit", "a.h5", *options, "-o", "f.h5").stderr == ""
    found = yeecho.read("f.h5")
    off = found["parameters/value"] - [3e19, 0.12, 0.015, 2e19]
    assert np.all(abs(off) < found["parameters/error"])  # The signal is clean.


@needs_data
def test_the_band_of_an_import_can_hold_the_first_fringe(yeecho):
    options = *options_of("d3d-158115"), "--polarization", "X"
    yeecho("import", *options, "--first-fringe", "-o", "c.json")
    chirps = "source.type=fmcw", "source.sweep_time_s=1e-5", "source.chirps=4"
    settings = "solver=frequency", "plasma.collision_rate_per_s=5e7", "instrument.snr_db=20"
    yeecho("run", "c.json", *(f"--set={one}" for one in (*chirps, *settings)))
    yeecho("import", options[0], *options[2:], "-o", "field.json")
    yeecho("analyze", "result.h5", "-o", "known.h5")
    yeecho("analyze", "result.h5", "--config", "field.json", "-o", "a.h5")
    found, known = yeecho.read("a.h5"), yeecho.read("known.h5")
    assert "@first_fringe_hz" in found
    assert "profile/x_true" not in found
    error = (found["profile/R"] - known["profile/R_true"])[known["profile/density_true"] > 1e18]
    assert_true_bars(error, found["profile/x_error"][known["profile/density_true"] > 1e18])


@needs_data
def test_a_hot_pulse_from_below_the_first_fringe(yeecho):
    options = *options_of("step-echd"), "--polarization", "X", "--first-fringe"
    yeecho("import", *options, "-o", "c.json")
    error, bar, said = layers_of(yeecho, "c.json", run=["--set", "solver=frequency"])
    assert_true_bars(error, bar)
    assert np.nanmax(abs(error)) < 1e-3  # The inversion promises that.
    assert "warning:" not in said
