"""A chirp's echo that rings beats ever faster. What the receiver loses of it is never silent."""

import json

import pytest
from program import ROOT, Program
from signal_truth import NOTICEABLE_LOSS, stored_signal

pytestmark = pytest.mark.long
both_solvers = pytest.mark.parametrize("solver", ["fdtd", "frequency"])

TOLERANCE = 0.01
HUMP = json.loads((ROOT / "tests/reference/defaults/late_beats.json").read_text())
WIDE_RATE = 2e10


@pytest.fixture(scope="module")
def distance_from_all_beats(tmp_path_factory):
    """A receiver of 20 GHz hears delays up to 600 ns, and a resonance that rings for longer has an
    amplitude below 0.013 in this chirp."""
    yeecho = Program(tmp_path_factory.mktemp("wide"))
    yeecho("run", HUMP | {"solver": "frequency", "output": {"sample_rate_hz": WIDE_RATE}})
    wide = stored_signal(yeecho.read())

    def distance(result):
        stride = round(WIDE_RATE / result["@sample_rate_hz"])
        return abs(stored_signal(result) - wide[..., ::stride]).max()

    return distance


@both_solvers
def test_the_automatic_rate_follows_the_ringing(yeecho, distance_from_all_beats, solver):
    assert "[verified_error]" not in yeecho("run", HUMP | {"solver": solver}).stderr
    result = yeecho.read()
    assert result["@verified_error"] <= TOLERANCE
    assert distance_from_all_beats(result) < NOTICEABLE_LOSS + TOLERANCE


@both_solvers
def test_a_rate_that_the_user_set_states_its_loss(yeecho, distance_from_all_beats, solver):
    config = HUMP | {"solver": solver, "output": {"sample_rate_hz": 5e8, "snapshots": 0}}
    assert "leaves the receiver's band" in yeecho("run", config).stderr
    result = yeecho.read()
    assert result["@sample_rate_hz"] == 5e8
    # The survey of random cases allows a stated error to be half of the true one.
    assert 0.5 < result["@verified_error"] / distance_from_all_beats(result) < 2


@both_solvers
def test_what_the_fastest_receiver_loses_asks_for_a_longer_chirp(yeecho, solver):
    # The slab still rings from the first frequencies when the chirp has gone down to 21 GHz.
    config = {
        "solver": solver,
        "grid": {"length_m": 0.1, "cells": "auto"},
        "plasma": {
            "density_m3": "3e18 * (x > 0.027) * (x < 0.085)",
            "magnetic_field_T": {"z": 0.89},
        },
        "source": {
            "type": "fmcw",
            "band_hz": [33e9, 21e9],
            "sweep_time_s": 2e-8,
            "polarization": "X",
        },
        "output": {"snapshots": 0},
    }
    assert "so lengthen the chirp [beat_out_of_band]" in yeecho("run", config).stderr
    result = yeecho.read()
    assert result["@sample_rate_hz"] == 21e9
    assert result["@verified_error"] <= TOLERANCE
    config["source"]["sweep_time_s"] = 2e-7
    assert "leaves the receiver's band" not in yeecho("run", config, "--force").stderr
