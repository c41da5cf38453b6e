"""The error bars are true over many cases."""

import numpy as np
import pytest
from test_error_bars import CASES, assert_random_profiles

pytestmark = pytest.mark.long


def test_two_hundred_random_profiles(yeecho):
    assert_random_profiles(yeecho, 200)


def test_the_errors_of_a_fit(yeecho):
    config, errors, bars = CASES / "fit_bars.json", [], []
    for seed in range(30):
        seeds = f"--set=instrument.seed={seed}", f"--set=plasma.fluctuations.0.seed={seed}"
        yeecho("run", config, *seeds, "--force")
        yeecho("analyze", "result.h5", "-o", "a.h5", "--force")
        free = "--free", "height,position,width"
        yeecho("fit", "a.h5", "--config", config, *free, "-o", "f.h5", "--force")
        found = yeecho.read("f.h5")
        errors.append(found["parameters/value"] - [2.4e19, 0.1, 0.016])
        bars.append(found["parameters/error"])
    ratio = np.sqrt(np.mean(np.square(errors), axis=0)) / np.mean(bars, axis=0)
    assert np.all((ratio > 0.5) & (ratio < 1.15))  # An rms of 30 values scatters by 13%.
