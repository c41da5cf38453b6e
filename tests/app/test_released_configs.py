"""The configs of releases 0.1.0 and 0.2.0 are still accepted, and still mean the same."""

import json

import numpy as np
import pytest
from program import assert_close, pulse, signal_of
from releases import CASES, FROZEN, simulate

VALUES = json.loads((FROZEN / "values.json").read_text())

# The project's accuracy is 2e-3 in the reflection and 2 ps in the delay. The release's own error on
# these cases is under a tenth of that, so any right answer passes.
STATIC, DELAY = 2e-3, 2e-12
# Between two density updates the echo's phase may move by 0.006 rad.
CHANGING = STATIC + 0.006
# The cutoff is 100 rad or less of phase away, so this share of a profile is worth under 1e-3 rad.
PROFILE = 1e-5


@pytest.mark.parametrize(
    "path",
    sorted(FROZEN.glob("configs/*/*.json")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_an_example_is_accepted(yeecho, path):
    assert yeecho("check", path).stdout


def tolerance_of(name, path, expected):
    if path.endswith("group_delay"):
        return DELAY
    if path.endswith(("_re", "_im", "phase", "/I", "/Q", "_power")):
        return CHANGING if name in ("comb", "replay", "listed", "burst") else STATIC
    if path.endswith(("frequency", "time", "/x", "/R")):
        return 1e-12 * np.abs(expected).max()  # The config sets these, up to rounding.
    return PROFILE * np.abs(expected).max()


@pytest.mark.parametrize("name", VALUES)
def test_a_case_gives_the_releases_numbers(yeecho, name):
    # The releases had Mazzucato's mass, which the default model corrects.
    options = ["--set", "plasma.electrons=mazzucato"] if name in ("pulse", "beam") else []
    result = simulate(yeecho, CASES / f"{name}.json", "result.h5", *options)
    for path, kept in VALUES[name].items():
        assert list(result[path].shape) == kept["shape"], path
        found, expected = result[path].ravel()[:: kept["every"]], kept["values"]
        tolerance = tolerance_of(name, path, expected)
        assert_close(found, expected, rtol=0, atol=tolerance, err_msg=path)


def test_an_automatic_grid_meets_its_tolerance(yeecho):
    assert simulate(yeecho, CASES / "auto.json", "result.h5")["@verified_error"] < 0.001


def test_the_defaults_are_the_releases(yeecho):
    smallest = {"plasma": {"density_m3": "6e20 * max(x - 0.01, 0)"}, "source": pulse()["source"]}
    yeecho("run", smallest, "--set", "duration_s=1e-9")  # Short, since the default grid is large.
    result = yeecho.read()
    config = json.loads(result["config"])
    grid = {"length_m": 1.0601, "far_end": "absorber", "order": 4}
    assert (grid | {"phase_tolerance_rad": 0.01}).items() <= config["grid"].items()
    assert config["source"]["polarization"] == "O"
    assert result["snapshots/Ez"].shape == (50, 21203)
    assert signal_of(result, "reflection").shape == (201,)
    assert (result["@precision"], "echo/co" in result) == ("double", True)
    for name in ("temperature", "collision_rate", "Bx", "By", "Bz"):
        assert not result[f"plasma/{name}"].any(), name


FORMULAS = {
    "1 + 2 * 3 - 8 / 2^2": 5,
    "-2^2": -4,
    "(1 < 2) + (2 <= 2) + (3 > 2) + (2 >= 3) + (1 == 1) + (1 != 1)": 4,
    "(1 && 0) + (1 || 0) + (0 ? 10 : 20)": 21,
    "exp(1) + log(2) + ln(3) + log10(1000) + log2(16)": np.e + np.log(6) + 7,
    "sqrt(9) + abs(-2) + sign(-3) + floor(1.7) + ceil(1.2) + round(2.6)": 10,
    "erf(0.5) + 2 * erfc(0.5)": 1.4795001221869535,
    "sin(pi / 6) + cos(pi) + tan(pi / 4)": 0.5,
    "asin(1) + acos(-1) + atan(1)": 1.75 * np.pi,
    "sinh(1) + cosh(1) + tanh(2) + sech(2)": np.e + np.tanh(2) + 1 / np.cosh(2),
    "asinh(1) + acosh(2) + atanh(0.5)": np.arcsinh(1) + np.arccosh(2) + np.arctanh(0.5),
    "min(3, 1, 2) + max(1, 2) + pow(2, 3) + hypot(3, 4) + mod(7, 4)": 19,
    "atan2(1, -1)": 0.75 * np.pi,
    "mtanh(1, 0.5)": (1.5 * np.e - 1 / np.e) / (np.e + 1 / np.e),
}


def test_every_operator_and_function_keeps_its_value(yeecho):
    key = "plasma.collision_rate_per_s"
    cases = {key: [f"100 + ({formula})" for formula in FORMULAS]}
    config = pulse(grid={"cells": 301}, output={"plasma": True}, sweep=cases)
    yeecho("sweep", config, "-o", "result.h5")
    found = yeecho.read()["plasma/collision_rate"][:, 0] - 100
    assert_close(found, list(FORMULAS.values()), rtol=0, atol=1e-12)  # Rounding.
