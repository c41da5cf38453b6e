"""The manual's own files and commands, and the physics that it promises."""

import re

import numpy as np
import pytest
from manual import follow
from package import api
from program import assert_close

airy = pytest.importorskip("scipy.special").airy
CUTOFF_DENSITY = 0.01240443  # eps0 m (2 pi / e)², per Hz².
SEEDS, RMS, LENGTH, GRADIENT = 1000, 0.002, 0.008, 2e20
MIDDLE = 100


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tutorial")
    (path / "printed.txt").write_text(follow("tutorial.md", path, until="## From a flow"))
    return path


def misplacement(path, least=201):
    """How far each of the `least` or more recovered densities lies from its true place."""
    profile = api.open(path).profile
    profile = profile.isel(frequency=profile.flag.values == 0)
    assert profile.sizes["frequency"] >= least
    return abs(profile.x - 0.15 - 0.02 * np.arctanh(profile.density / 2e19 - 1)).values


@pytest.mark.parametrize(("name", "least"), [("profile.h5", 201), ("chirp_profile.h5", 191)])
def test_the_profile_is_recovered(folder, name, least):
    # The project's target is 1 mm, but for a chirp's last 5%. The tutorial promises a tenth of it.
    assert misplacement(folder / name, least).max() < 1e-4


def test_a_blind_start_costs_what_is_stated(folder):
    assert misplacement(folder / "good_guess.h5").max() < 1e-3  # The inversion promises that.
    assert round(1e3 * misplacement(folder / "poor_guess.h5").max()) == 5


def first_order_theory(frequency):
    """The cutoffs' depths, and the covariance of the phases.

    A small dn shifts the phase by -(k/2) ∫ (dn/nc) |E|² dx. On a ramp with its cutoff at the depth
    D, |E|² = 4 pi (k D)^(1/3) Ai²((x - D) (k²/D)^(1/3)).
    """
    k = 2 * np.pi * frequency[:, None] / 299792458
    depth = CUTOFF_DENSITY * frequency[:, None] ** 2 / GRADIENT
    x, dx = np.linspace(0, 0.18, 451, retstep=True)  # 16 points in the shortest wavelength.
    intensity = 4 * np.pi * np.cbrt(k * depth) * airy((x - depth) * np.cbrt(k**2 / depth))[0] ** 2
    weight = k / 2 * RMS * x / depth * intensity * dx
    return depth[:, 0], weight @ np.exp(-(((x[:, None] - x) / LENGTH) ** 2)) @ weight.T


def test_the_signals_statistics_follow_first_order_theory(folder):
    found = api.open(folder / "statistics.h5").ensemble.isel(group=0)
    depth, covariance = first_order_theory(found.frequency.values)
    rms = np.sqrt(np.diag(covariance))
    # Three standard errors: that of an rms over N draws is 1 / sqrt(2 N) of it.
    assert found.phase_rms[MIDDLE] == pytest.approx(rms[MIDDLE], rel=3 / np.sqrt(2 * SEEDS))

    correlation = covariance[MIDDLE] / rms[MIDDLE] / rms

    def length_at(level):
        sides = (slice(MIDDLE), slice(None, MIDDLE, -1))
        ends = [np.interp(level, correlation[side], depth[side]) for side in sides]
        return (ends[1] - ends[0]) / 2

    # Three standard errors again: that of a correlation r is (1 - r²) / sqrt(N).
    level = 1 / np.e
    margin = 3 * (1 - level**2) / np.sqrt(SEEDS)
    assert length_at(level + margin) < found.correlation_length[MIDDLE] < length_at(level - margin)
    assert length_at(level) > 3 * LENGTH


def test_the_delays_give_the_turbulences_own_length(folder):
    (printed,) = re.findall(r"correlation length: (\S+) mm", (folder / "printed.txt").read_text())
    # The delays' correlation is 1 - 2 u F(u), with Dawson's F and u = d / L. Its slope at its zero
    # u = 0.924 is -1 / u, so the standard error 1 / sqrt(N) is also the length's relative one.
    assert 1e-3 * float(printed) == pytest.approx(LENGTH, rel=3 / np.sqrt(SEEDS))


def test_the_noisy_burst_gives_what_is_stated(folder):
    found = api.open(folder / "burst_profile.h5")
    assert found.attrs["first_fringe_hz"] == pytest.approx(57.7e9, abs=0.1e9)
    error = abs(found.profile.x - found.profile.x_true)
    assert error.count() > 280
    assert error.max() < 2.5e-3
    assert (error > 2 * found.profile.x_error).sum() == 0
    values = api.open(folder / "fit.h5").parameters["value"].values
    assert np.all(abs(values - [3e19, 0.12, 0.016]) < [3e17, 2e-3, 8e-4])


def test_both_ways_to_an_ensemble_average_agree(tmp_path):
    printed = follow("sweeps.md", tmp_path, until="## On a Slurm cluster")
    (values,) = re.findall(r"array\(\[(.*?)\]", printed, re.S)
    found = api.open(tmp_path / "statistics.h5").ensemble.coherent_power
    expected = found.sel(frequency=50e9, method="nearest")
    # xarray prints six decimals or more.
    assert_close([float(each) for each in values.split(",")], expected, atol=1e-6)


def test_each_figure_is_drawn(folder):
    figures = sorted(folder.glob("*.png"))
    assert len(figures) == 6
    assert all(figure.read_bytes().startswith(b"\x89PNG") for figure in figures)
