"""The solver of tests/toy gets every command, although only the list of solvers names it."""

import json

import numpy as np
import pytest
from program import (
    BINARY,
    Program,
    assert_close,
    assert_identical,
    assert_same,
    cw,
    pulse,
    signal_of,
)

TOY = BINARY.with_name("yeecho_with_toy")
pytestmark = pytest.mark.skipif(not TOY.exists(), reason=f"there is no {TOY}")
LENGTH, C = 0.15, 299792458
FINE = {"cells": 3001}


@pytest.fixture
def toy(tmp_path):
    return Program(tmp_path, TOY)


def true_error(result, group):
    """The distance from a mirror at half of the length."""
    exact = -np.exp(2j * np.pi * result[f"{group}/frequency"] * LENGTH / C)
    return np.abs(signal_of(result, group) - exact).max()


@pytest.mark.parametrize(("make", "group"), [(pulse, "reflection"), (cw, "receiver")])
def test_it_runs_and_is_checked_by_its_finer_plan(toy, make, group):
    assert "warning" not in toy("run", make(solver="toy", grid=FINE)).stderr
    result = toy.read()
    assert (result["@solver"], result["@verified_on"]) == ("toy", "finer grid")
    # The error is of second order but for a part of (k dx)², which is 1e-3.
    assert_close(result["@verified_error"], true_error(result, group), rtol=1e-3)
    assert json.loads(toy("verify", "result.h5", "--json").stdout)["error"] == pytest.approx(
        result["@verified_error"], rel=1e-12
    )
    toy("verify", "result.h5", "--tolerance", result["@verified_error"] / 2, status=1)


def test_a_coarse_grid_is_noticed(toy):
    assert "[verified_error]" in toy("run", pulse(solver="toy")).stderr
    assert true_error(toy.read(), "reflection") > 0.01
    toy("verify", "result.h5", status=1)


def test_check_describes_it(toy):
    found = json.loads(toy("check", pulse(solver="toy"), "--json").stdout)
    assert (found["solver"], found["text"]["mirror"]) == ("toy", "half way")
    assert found["predicted_seconds"] > 0
    assert toy("check", cw(solver="toy"), "--kind").stdout == "run\n"


def test_a_sweep_resumes_beside_the_other_solvers(toy):
    config = pulse(sweep={"grid.cells": [2001, 3001], "solver": ["toy", "fdtd", "frequency"]})
    assert "solver toy" in toy("check", config).stdout
    toy("sweep", config, "-o", "whole.h5")
    toy("sweep", config, "-o", "scan.h5", "--shard", "0/2")
    assert "resuming" in toy("sweep", config, "-o", "scan.h5").stderr
    scan = toy.read("scan.h5")
    assert_same(signal_of(scan, "reflection"), signal_of(toy.read("whole.h5"), "reflection"))
    toy("run", pulse(solver="toy", grid=FINE))
    assert_close(signal_of(scan, "reflection")[3], signal_of(toy.read(), "reflection"), rtol=0)


def test_a_long_run_resumes(toy):
    config = cw(2e-8, solver="toy", grid=FINE, time_segments=6)
    toy("run", config, "-o", "whole.h5")
    toy("run", config, "--shard", "1/3")
    assert "resuming: 2 of 6 time segments" in toy("run", config).stderr
    assert_identical(toy.read("whole.h5"), toy.read())
    assert toy.files() == ["case.json", "result.h5", "whole.h5"]
