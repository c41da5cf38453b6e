"""`cutoffs` and `check` give one answer from geometrical optics, whatever the grid."""

import io
import re

import numpy as np
import pytest

# Most of the band is just above the cyclotron frequency at the edge, 29.7 GHz. Its cutoffs
# lie within a centimetre of the edge, where the refractive index changes over a few cells.
NEAR_CYCLOTRON = {
    "grid": {"length_m": 0.3011, "phase_tolerance_rad": 0.03},
    "plasma": {
        "density_m3": "1.919e19 * max(1 - ((x - 0.3011) / 0.2217)^2, 0)",
        "magnetic_field_T": {"z": "0.9839 * 1.095 / (1.095 - x)"},
        "collision_rate_per_s": 3.765e6,
    },
    "source": {"type": "pulse", "polarization": "X", "band_hz": [29.34e9, 34.41e9]},
}
SECONDS = {"ps": 1e-12, "ns": 1e-9}


def cutoffs(yeecho, cells):
    return yeecho("cutoffs", NEAR_CYCLOTRON, f"--set=grid.cells={cells}").stdout


def test_cutoffs_do_not_depend_on_the_cells(yeecho):
    printed = cutoffs(yeecho, 751)
    assert np.isfinite(np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1)[-1]).all()
    assert cutoffs(yeecho, 31) == printed
    assert cutoffs(yeecho, "auto") == printed


@pytest.mark.parametrize("cells", [751, "auto"])
def test_check_prints_the_delays_of_cutoffs(yeecho, cells):
    table = io.StringIO(cutoffs(yeecho, 21203))
    frequency, _, delay = np.loadtxt(table, delimiter=",", skiprows=1).T
    report = yeecho("check", NEAR_CYCLOTRON, f"--set=grid.cells={cells}").stdout
    lines = re.findall(r"(\S+) GHz .* its \S+-hand cutoff at .*, delay (\S+) ([pn]s)", report)
    assert len(lines) == 4  # The lowest of the five frequencies meets no cutoff.
    for gigahertz, value, unit in lines:
        row = np.abs(frequency - 1e9 * float(gigahertz)).argmin()
        assert float(value) == float(f"{delay[row] / SECONDS[unit]:.3g}"), gigahertz


def test_a_tilted_wave_turns_where_x_is_the_cosine_squared(yeecho):
    config = {
        "solver": "frequency",
        "grid": {"length_m": 0.3},
        "plasma": {"density_m3": "2e20 * x"},
        "source": {"type": "pulse", "band_hz": [40e9, 60e9], "elevation_deg": 30},
    }
    table = io.StringIO(yeecho("cutoffs", config).stdout)
    frequency, x, delay = np.loadtxt(table, delimiter=",", skiprows=1).T
    depth = (frequency / 8.978663) ** 2 / 2e20  # That constant has seven digits.
    assert x == pytest.approx(0.75 * depth, rel=1e-6)
    assert delay == pytest.approx(4 * depth * 0.75**1.5 / 299792458, rel=1e-6, abs=0)
