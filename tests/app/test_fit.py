"""Parameters from delays. A fitted value must lie within four of its error bars of the truth."""

import json

import numpy as np
import pytest
from chirps import TRUE, burst_config, plasma_config, true_profile
from package import api
from program import Program, assert_close, cw

NAMES = ",".join(TRUE)
WRONG = {"height": 3.6e19, "position": 0.11, "width": 0.011, "slope": 6.5e19}
# The manual's errors for O and X together, in turbulence and at 10 dB.
PROMISED = {"height": 0.003 * 2.8e19, "position": 6e-4, "width": 0.016**2, "slope": 0.022 * 5e19}


def analysed(yeecho, config, name):
    yeecho("run", config, "--force")
    yeecho("analyze", "result.h5", "-o", name)
    return yeecho.folder / name


@pytest.fixture(scope="module")
def bursts(tmp_path_factory):
    yeecho = Program(tmp_path_factory.mktemp("bursts"))
    bands = {"O": [20e9, 52e9], "right": [54e9, 91e9]}
    return {c: analysed(yeecho, burst_config(c, band), f"{c}.h5") for c, band in bands.items()}


def fitted(yeecho, *arguments):
    done = yeecho("fit", *arguments, "-o", "fit.h5", "--force")
    return yeecho.read("fit.h5") | {"said": done.stderr}


def assert_found(fit, truth):
    assert list(fit["parameters/name"]) == list(truth)
    assert np.all(abs(fit["parameters/value"] - list(truth.values())) < 4 * fit["parameters/error"])
    assert fit["said"] == ""


def test_o_and_x_together_find_the_pedestal(yeecho, bursts):
    fit = fitted(yeecho, *bursts.values(), "--config", plasma_config(**WRONG), "--free", NAMES)
    assert_found(fit, TRUE)
    assert np.all(fit["parameters/error"] < list(PROMISED.values()))
    assert_close(np.diag(fit["parameters/covariance"]), fit["parameters/error"] ** 2)
    misfit = (fit["delay/measured"] - fit["delay/fitted"]) / fit["delay/measured_error"]
    assert fit["@chi_squared"] == pytest.approx(np.sum(misfit**2))
    assert set(fit["delay/analysis"]) == {0, 1}
    assert fit["@kind"] == "fit"

    yeecho("run", json.loads(fit["config"]))
    result = yeecho.read()
    expected = np.interp(result["plasma/x"], fit["plasma/x"], fit["plasma/density"])
    assert_close(result["plasma/density"], expected, atol=1e15)  # The interpolation's error.
    yeecho.refuses("analyze", "fit.h5", "-o", "a.h5", saying=["is a fit"])


def test_the_right_hand_cutoff_alone_stays_in_place(yeecho, bursts):
    fit = fitted(yeecho, bursts["right"], "--config", plasma_config(**WRONG), "--free", NAMES)
    assert_found(fit, TRUE)
    assert fit["parameters/error"][1] < 2e-3  # What the first fringe gives.


def test_the_field_is_fitted_by_differences(yeecho, bursts):
    config = plasma_config(field=2.03, height=3e19)
    fit = fitted(yeecho, *bursts.values(), "--config", config, "--free", "field,Height")
    assert_found(fit, {"field": 2, "Height": TRUE["height"]})
    assert fit["parameters/error"][0] < 0.005  # The start is off by six times as much.


def test_a_free_form_needs_no_shape(yeecho, bursts):
    config = plasma_config()
    config["plasma"]["density_m3"] = "1e20 * x"
    fit = fitted(yeecho, *bursts.values(), "--config", config, "--knots", "20")
    assert fit["said"] == ""
    x, density = true_profile("O", np.linspace(12e9, 50e9, 100))
    found = np.interp(x, fit["plasma/x"], fit["plasma/density"])
    assert_close(found, density, atol=1e18)  # 1 mm on the steepest part.
    assert fit["parameters/x"].size == 20
    yeecho("run", json.loads(fit["config"]))


def test_a_free_form_after_a_first_fringe_keeps_the_fringes_error(yeecho, bursts):
    fit = fitted(yeecho, bursts["right"], "--config", plasma_config(), "--knots", "24")
    x, density = true_profile("right", np.linspace(58e9, 92e9, 1000))
    knots, values, errors = (fit[f"parameters/{name}"] for name in ("x", "value", "error"))
    assert np.all(abs(values - np.interp(knots, x, density)) < 3 * errors)
    # On the steepest part, the error in density is at least the layers' error in position.
    slope = np.gradient(values, knots)
    least = np.nanmin(yeecho.read(bursts["right"])["profile/x_error"])
    assert errors[slope.argmax()] / slope.max() > 0.8 * least  # The slope is of a coarse table.


def test_a_free_form_allows_for_the_plasma_below_the_band(yeecho):
    yeecho("run", burst_config(band=[20e9, 52e9]))
    yeecho("analyze", "result.h5", "--config", plasma_config(width=0.022), "-o", "a.h5")
    fit = fitted(yeecho, "a.h5", "--config", plasma_config(), "--knots", "16")
    x, density = true_profile("O", np.linspace(12e9, 54e9, 1000))
    off = abs(fit["parameters/value"] - np.interp(fit["parameters/x"], x, density))
    assert np.all(off < 4 * fit["parameters/error"]), off / fit["parameters/error"]


def test_the_ripple_in_a_narrow_band_gives_no_false_minimum(yeecho):
    config = burst_config(band=[33e9, 35.2e9], snr_db=15, reflections=[])
    config["parameters"] |= {"gradient": 1.5e20, "edge": 0.06}
    config["plasma"]["density_m3"] = "gradient * max(x - edge, 0)"
    path = analysed(yeecho, config, "a.h5")
    config["parameters"] |= {"gradient": 1.3e20, "edge": 0.03}
    fit = fitted(yeecho, path, "--config", config, "--free", "gradient,edge")
    assert np.all(abs(fit["parameters/value"] - [1.5e20, 0.06]) < 4 * fit["parameters/error"])


def clean(config, band):
    return config | {
        "source": config["source"] | {"type": "pulse", "band_hz": band, "sweep_time_s": None},
        "output": {},
    }


def test_each_analysis_brings_its_own_antenna(yeecho):
    """A hill, seen from 5 cm further out, and from the inboard side."""

    def hill(r_m, side="outboard", **parameters):
        radius = f"({r_m} {'+' if side == 'inboard' else '-'} x)"
        return {
            "solver": "frequency",
            "parameters": {"peak": 3e19, "centre": 2.1, "size": 0.05} | parameters,
            "antenna": {"r_m": r_m, "side": side},
            "grid": {"length_m": 0.4, "cells": 2001},
            "plasma": {"density_m3": f"peak * exp(-(({radius} - centre) / size)^2)"},
            "source": {"type": "pulse", "band_hz": [15e9, 42e9]},
        }

    views = [
        analysed(yeecho, hill(2.35), "out.h5"),
        analysed(yeecho, hill(1.85, "inboard"), "in.h5"),
    ]
    start = hill(2.3, peak=3.5e19, centre=2.11, size=0.04)
    fit = fitted(yeecho, *views, "--config", start, "--free", "peak,centre,size")
    # The solver's phases are right to 1e-3 of a radian, in some hundreds.
    assert_close(fit["parameters/value"], [3e19, 2.1, 0.05], rtol=1e-3)
    start["grid"]["length_m"] = 0.2
    yeecho.refuses(
        "fit",
        views[1],
        "--config",
        start,
        "--free",
        "peak",
        "-o",
        "f.h5",
        saying=["in.h5", "grid.length_m"],
    )


def test_a_valley_is_fitted_by_name(yeecho):
    config = clean(plasma_config(depth=0.3), [20e9, 52e9])
    config["plasma"]["density_m3"] += " * (1 - depth * exp(-((x - 0.17) / 0.012)^2))"
    path = analysed(yeecho, config, "a.h5")
    config["parameters"]["depth"] = 0.2
    fit = fitted(yeecho, path, "--config", config, "--free", "depth", "--omit", "45e9", "50.3e9")
    assert fit["parameters/value"][0] == pytest.approx(0.3, abs=4 * fit["parameters/error"][0])
    assert fit["parameters/error"][0] < 0.02
    assert not np.any((fit["delay/frequency"] > 45e9) & (fit["delay/frequency"] < 50.3e9))


def test_a_poor_fit_and_an_undetermined_parameter_warn(yeecho, bursts):
    config = plasma_config(position=0.13, spare=0)
    assert (
        "[poor_fit]" in fitted(yeecho, bursts["O"], "--config", config, "--free", "slope")["said"]
    )
    config = plasma_config(gain=1, spare=0)
    config["plasma"]["density_m3"] = config["plasma"]["density_m3"].replace(
        "height", "gain * height"
    )
    said = fitted(
        yeecho, bursts["O"], "--config", config, "--free", "gain,height,width,spare,field"
    )["said"]
    assert "do not determine gain, height, spare, field;" in said


def test_python_fits_and_draws(yeecho, bursts):
    fit = api.fit(list(bursts.values()), config=plasma_config(**WRONG), free=list(TRUE))
    assert fit.kind == "fit"
    assert fit.config["parameters"]["width"] == fit.parameters["value"][2]
    titles = [axes.get_title("left") for axes in api.plot(fit.path).axes]
    assert "Measured and fitted delays" in titles


def test_bad_fits_are_refused(yeecho, bursts):
    def refuses(*more, saying, source=bursts["O"]):
        yeecho.refuses(
            "fit", source, "--config", plasma_config(), *more, "-o", "f.h5", saying=saying
        )

    refuses(saying=["--free", "--knots"])
    refuses("--free", "hight", saying=['did you mean "height"'])
    refuses("--free", "width,WIDTH", saying=["twice"])
    refuses("--free", "width", "--knots", "10", saying=["--knots"])
    refuses("--knots", "2", saying=["--knots", "4 to"])
    refuses("--free", "width", "--omit", "20", "30", saying=["--omit", "Hz"])
    refuses("--free", "width", "--omit", "1e9", "1e11", saying=["no stretch of delays"])
    refuses("--free", "width", source=analysed(yeecho, cw(), "a.h5"), saying=["a.h5", "no delays"])
    refuses("--free", "width", source="result.h5", saying=["not an analysis"])
