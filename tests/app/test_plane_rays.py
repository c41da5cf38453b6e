"""Where a beam turns, against the closed forms for a slab and for a round plasma."""

import csv
import io

import numpy as np
import pytest
from plane import LIGHT, small
from program import assert_close

CUTOFF = 0.01240443 * 25e9**2
K = 2 * np.pi * 25e9 / LIGHT
RADIUS = "hypot(x - 0.3, y)"
ROUND = {
    "density_m3": f"7e18 * (1 + tanh((0.26 - {RADIUS}) / 0.007))",
    "psi_n": f"({RADIUS} / 0.26)^2",
}


def table(yeecho, config, *options):
    rows = list(csv.DictReader(io.StringIO(yeecho("cutoffs", config, *options).stdout)))
    return {name: [row[name] for row in rows] for name in rows[0]}


def numbers(columns, *names):
    return (np.array(columns[name], float) for name in names)


@pytest.mark.parametrize(
    "plasma",
    [
        {},
        {"density_m3": "x > 0.03 ? 2e19 : 0"},
        {"density_m3": "5e18 * exp(-((x - 0.02) / 0.004)^2) + 1e21 * max(x - 0.04, 0)"},
        {"magnetic_field_T": {"z": "0.4 + x"}, "temperature_eV": "1e5 * x"},
    ],
    ids=["smooth", "jump", "hump", "X mode"],
)
def test_a_slab_keeps_the_wavenumber_along_it(yeecho, plasma):
    angles = [-25, 0, 3, 12]
    mode = "X" if "magnetic_field_T" in plasma else "O"
    config = small(
        plasma=plasma, source={"polarization": mode}, sweep={"source.elevation_deg": angles}
    )
    found = table(yeecho, config, "--long")
    k_perp, x, elevation = numbers(found, "k_perp_per_m", "x_m", "source.elevation_deg")
    assert elevation.tolist() == angles
    assert set(found["cutoff"]) == {"right" if mode == "X" else "O"}
    assert_close(k_perp, 2 * K * abs(np.sin(np.radians(angles))), atol=1e-3)
    # The steps let N² drift by under 1e-3 in all, over a gradient length of a centimetre.
    (slab,) = numbers(table(yeecho, config, "--set=solver=frequency"), "x_m")
    assert_close(x, slab, atol=1e-5)


def test_the_delay_of_a_ramp(yeecho):
    config = small(plasma={"density_m3": "2e20 * max(x - 0.01, 0)"}, source={"elevation_deg": 20})
    delay, y = numbers(table(yeecho, config), "group_delay_s", "y_m")
    angle = np.radians(20)
    way = 0.01 / np.cos(angle) + 2 * CUTOFF / 2e20 * np.cos(angle)
    # Verlet's steps are exact on a ramp, but for the one across its foot.
    assert delay == pytest.approx(2 * way / LIGHT, rel=1e-4)
    assert y == pytest.approx(way * np.sin(angle), rel=1e-4)


@pytest.mark.parametrize("density", [ROUND["density_m3"], f"{RADIUS} < 0.26 ? 2e19 : 0"])
@pytest.mark.parametrize(("elevation", "height"), [(10, 0), (-15, 0.02), (0, 0.05), (30, 0)])
def test_a_round_plasma_keeps_the_angular_momentum(yeecho, density, elevation, height):
    config = small(
        grid={"length_m": 0.2},
        plasma=ROUND | {"density_m3": density},
        source={"elevation_deg": elevation, "y_m": height},
        antenna={"r_m": 2, "z_m": 0.1},
    )
    k_perp, r, z, psi_n = numbers(table(yeecho, config), "k_perp_per_m", "r_m", "z_m", "psi_n")
    miss = abs(0.3 * np.sin(np.radians(elevation)) + height * np.cos(np.radians(elevation)))
    radius = np.hypot(r - 1.7, z - 0.1)
    assert psi_n == pytest.approx((radius / 0.26) ** 2)
    # The normal of a jump is found to 1e-3 rad.
    assert k_perp == pytest.approx(2 * K * miss / radius, rel=5e-3 if "?" in density else 1e-4)
    if "?" not in density:
        turns = 1 - 7e18 * (1 + np.tanh((0.26 - radius) / 0.007)) / CUTOFF
        assert turns == pytest.approx((miss / radius) ** 2, abs=1e-3)


def test_check_names_the_place(yeecho):
    config = small(plasma=ROUND, source={"elevation_deg": 10}, antenna={"r_m": 2})
    line = next(line for line in yeecho("check", config).stdout.splitlines() if "turns" in line)
    assert all(name in line for name in ("R = 1.9", "Z = 0.0", "psi_n = 0.9", "k_perp = 21"))


def test_a_beam_that_passes_through_has_no_turning_point(yeecho):
    found = table(yeecho, small(plasma={"density_m3": "5e18 * exp(-((x - 0.03) / 0.006)^2)"}))
    assert found["k_perp_per_m"] == found["x_m"] == ["nan"]


def test_a_sweep_keeps_its_text_and_may_mix_solvers(yeecho):
    formulas = ["2e20 * max(x - 0.01, 0)", "3e20 * max(x - 0.01, 0)"]
    sweep = {"plasma.density_m3": formulas, "solver": ["frequency", "fdtd2d"]}
    found = table(yeecho, small(sweep=sweep))
    assert found["plasma.density_m3"] == np.repeat(formulas, 2).tolist()
    x, y = numbers(found, "x_m", "y_m")
    assert_close(x, 0.01 + CUTOFF / np.repeat([2e20, 3e20], 2), atol=1e-5)
    assert np.isnan(y).tolist() == [True, False, True, False]
