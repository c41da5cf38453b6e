"""In random, ordinary cases the stated error is true, and chosen cells keep the tolerance.

With YEECHO_RANDOM_CASES=500 the survey takes the seeds from 0 to 499, on all cores. A value such as
17:18 gives a range of seeds.
"""

import json
import multiprocessing
import os
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, Program
from random_cases import Case, random_case
from signal_truth import moving_truth, static_truth, true_error, verdict
from static_truth import LIGHT, StaticPlasma

pytestmark = pytest.mark.long

# Cheap cases that among them have every shape, field, source and far end.
QUICK_SEEDS = (0, 2, 4, *range(6, 14), 15, 16, 17, 19, 22, 24, 25, 27, 29, 32, 42, 58, 96, 112, 152)
QUICK_SEEDS += (212, 244, 353)
VIOLATIONS = ("refused", "understated", "overstated", "failed", "missed")


def examine(case):
    """The verdict on one case, the figures behind it, and its replaced and all its values."""
    with tempfile.TemporaryDirectory() as folder:
        yeecho = Program(Path(folder))
        if os.environ.get("YEECHO_RANDOM_CASES"):
            yeecho.timeout = None  # A few of the other seeds take an hour of a core.
        try:
            done = yeecho("run", case.config, status=None)
            if done.returncode != 0:
                reason = " ".join(done.stderr[done.stderr.find("error: ") :].split())
                return "refused", reason, 0, 0
            contents = yeecho.read()
            least, most = true_error(yeecho, case, contents)
        except (AssertionError, subprocess.TimeoutExpired) as failure:
            return "failed", " ".join(str(failure).split()), 0, 0
    stated = float(contents["@verified_error"])
    figures = f"stated {stated:.2g} on {contents['@verified_on']}, true {least:.2g} to {most:.2g}"
    grid = case.config["grid"]
    misses = grid["cells"] == "auto" and least > grid.get("phase_tolerance_rad", 0.01)
    kind = "missed" if misses else verdict(stated, least, most)
    replaced = contents.get("reflection/replaced", np.zeros(0))
    return kind, figures, replaced.sum(), replaced.size


@pytest.mark.parametrize("cells", ["auto", "given"])
def test_the_stated_error_is_true(capsys, monkeypatch, cells):
    asked = os.environ.get("YEECHO_RANDOM_CASES")
    seeds = range(*map(int, asked.split(":"))) if asked else QUICK_SEEDS
    cases = {seed: random_case(seed, is_auto=cells == "auto") for seed in seeds}
    if cells == "given":
        cases = {k: case for k, case in cases.items() if case.config["grid"]["cells"] != "auto"}
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.setenv(name, "1")
    workers = len(os.sched_getaffinity(0)) if asked else 1
    tally, violations, replaced, values = Counter(), [], 0, 0
    with (
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool,
        capsys.disabled(),
    ):
        for seed, found in zip(cases, pool.map(examine, cases.values()), strict=True):
            kind, figures = found[:2]
            replaced, values = replaced + found[2], values + found[3]
            tally[kind] += 1
            if kind != "right":
                print(f"\nseed {seed} ({cases[seed].label}): {kind}: {figures}", end="", flush=True)
            if kind in VIOLATIONS:
                violations.append(seed)
        print(f"\n{len(cases)} cases:", ", ".join(f"{n} {kind}" for kind, n in tally.most_common()))
        print(f"{replaced} of the pulses' {values} values were replaced")
    assert not violations, "`python3 tests/app/random_cases.py SEED [auto]` prints a case's config"
    # A truth that is too vague would find no violation.
    assert tally["undecided"] <= max(1, len(cases) / 5)
    # This is a mean over the whole survey: one case alone may replace a tenth of its values.
    if len(cases) >= 500:
        assert replaced <= 0.005 * values


@pytest.mark.parametrize(
    "name", ["collisions", "oblique_field_wall", "plasma_in_absorber", "sheared_field", "x_ramp"]
)
def test_the_static_truth_matches_the_reference_cases(name):
    config, expected = (
        json.loads((ROOT / f"tests/reference/{name}{kind}.json").read_text())
        for kind in ("", ".expected")
    )
    values, errors = StaticPlasma(config).reflection(expected["frequency"])
    for found, part in zip(values, ("co", "cross"), strict=True):
        wanted = np.array(expected[f"{part}_re"]) + 1j * np.array(expected[f"{part}_im"])
        # Six decimals are stored, and the truth's least collisions take a few parts in a million.
        assert np.all(abs(found - wanted) < errors + 5e-6)


def test_the_static_truth_absorbs_at_a_resonance_as_fdtd_does(yeecho):
    config = json.loads((ROOT / "tests/reference/accuracy/filter_thin_cw.json").read_text())
    yeecho("run", config)
    assert true_error(yeecho, Case(config), yeecho.read())[1] < 1e-4  # FDTD is right to 3e-6 here.


@pytest.mark.parametrize(
    "source",
    [
        {"type": "cw", "frequency_hz": 25e9},
        {"type": "fmcw", "band_hz": [27e9, 23e9], "sweep_time_s": 1e-8},
    ],
)
def test_the_two_truths_agree_on_a_receding_mirror(yeecho, source):
    """A slow drift multiplies the static echo by exp(2ikd), for the displacement d at the moment of
    reflection. That moment is half a delay ago, when the mirror was some 30 mm away."""
    speed, depth = 2e4, 0.03
    config = {
        "grid": {"length_m": 0.05, "cells": 200},
        "plasma": {"density_m3": f"2e19 * (1 + tanh((x - {depth}) / 0.003))"},
        "source": source,
        "duration_s": 1e-8,
        "output": {"snapshots": 0, "sample_rate_hz": 5e9},
    }
    still = Case(config)
    config = config | {"plasma": config["plasma"] | {"displacement_m": f"{speed} * t"}}
    yeecho("run", config)
    contents = yeecho.read()
    shift = speed * (contents["receiver/time"] - depth / LIGHT)
    static, static_error = static_truth(still, contents)
    launched = contents["receiver/frequency"]
    arriving = launched - np.gradient(launched[0], contents["receiver/time"]) * 2 * depth / LIGHT
    expected = static * np.exp(4j * np.pi * arriving * shift / LIGHT)
    found, error = moving_truth(yeecho, Case(config, moving=True), contents)
    # The echo turns by 0.2 rad. The formula neglects v/c = 7e-5 times a phase of a few radians.
    moves = contents["receiver/time"] > 5e-9  # Until then the filter sees the drift begin.
    assert np.all((abs(found - expected) < static_error + error + 5e-4)[..., moves])
    assert max(static_error.max(), error.max()) < 5e-4
