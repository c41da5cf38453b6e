"""Seeded random plasmas of two dimensions, against plane_oracle.py.

YEECHO_PLANE_CASES=40 runs the whole survey.
"""

import os

import numpy as np
import plane_oracle as oracle
import pytest
from plane import EDDIES, LIGHT, assert_right, small
from scipy import constants
from scipy.interpolate import RectBivariateSpline

pytestmark = pytest.mark.long

# In case 13, slow waves leave through gaps in the cutoff at the far end.
SEEDS = sorted({*range(int(os.environ.get("YEECHO_PLANE_CASES", "4"))), 13})
MESH = oracle.Mesh(steps=9, points=6.5, layer=5)
FUNCTIONS = {name: getattr(np, name) for name in ("exp", "sin", "tanh", "hypot")}


def random_case(seed):
    """A flat or a round plasma, with up to 10% of ripples that reach every edge of the box."""
    rng = np.random.default_rng(seed)
    frequency = rng.uniform(30e9, 90e9)
    wavelength, omega = LIGHT / frequency, 2 * np.pi * frequency
    length, height = wavelength * rng.uniform(10, 13), wavelength * 22
    mode = "OX"[seed % 2]
    gyro = rng.uniform(0.6, 0.7) * rng.choice([-1, 1])
    cutoff = (
        omega**2
        * constants.epsilon_0
        * constants.m_e
        / constants.e**2
        * (1 if mode == "O" else 1 - abs(gyro))
    )
    # In X mode the ripples must stay below the upper-hybrid layer, which the oracle lacks.
    peak = cutoff * (rng.uniform(1.1, 2) if mode == "O" else rng.uniform(1.05, 1.15))
    radius, middle = length * rng.choice([1.2, 3, 100]), 0.6 * length
    depth = f"{radius} - hypot(x - {middle + radius}, y)"
    waves = [
        f"sin({kx / wavelength} * x + {ky / wavelength} * y + {rng.uniform(0, 6.28)})"
        for kx, ky in rng.normal(0, 3, (8, 2))
    ]
    rms = min(rng.uniform(0, 0.13), 0.1)
    width = length * rng.uniform(0.05, 0.09)
    density = (
        f"{peak / 2} * (1 + tanh(({depth}) / {width})) * (1 + {rms / 2} * ({' + '.join(waves)}))"
    )
    antennas = [
        {
            "waist_m": wavelength * rng.uniform(1.4, 1.9),
            "y_m": wavelength * rng.uniform(-2, 2),
            "elevation_deg": rng.uniform(-22, 22),
        }
        for _ in range(3)
    ]
    plasma = {
        "density_m3": density,
        "magnetic_field_T": {"z": gyro * omega * constants.m_e / constants.e},
        "collision_rate_per_s": omega * rng.choice([0, 0, 2e-3]),
    }
    source = antennas[0] | {"frequency_hz": frequency, "polarization": mode}
    return small(
        grid={"length_m": length, "height_m": height},
        plasma=plasma,
        source=source,
        receivers=antennas[1:],
    )


def truth_of(config, density):
    grid, plasma, source = config["grid"], config["plasma"], config["source"]
    field = plasma.get("magnetic_field_T", {}).get("z", 0)
    box = oracle.Plasma(
        grid["length_m"], grid["height_m"], density, field, plasma.get("collision_rate_per_s", 0)
    )
    antennas = [
        oracle.Antenna(a["waist_m"], a["y_m"], a["elevation_deg"])
        for a in [source, *config.get("receivers", [])]
    ]
    return oracle.solve(
        box, source["frequency_hz"], source.get("polarization", "O"), antennas, MESH
    )[:, 0]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_case(yeecho, seed):
    config = random_case(seed)
    formula = compile(config["plasma"]["density_m3"], "density", "eval")
    truth = truth_of(config, lambda x, y: eval(formula, FUNCTIONS | {"x": x, "y": y}))
    for tolerance in (0.01, 1e-3):
        yeecho("run", config, "--force", f"--set=grid.phase_tolerance_rad={tolerance}")
        assert_right(yeecho.read(), truth, tolerance)


def test_the_stored_map_is_the_turbulence_that_was_solved(yeecho):
    still = {
        key: value
        for key, value in EDDIES.items()
        if key not in ("poloidal_velocity_m_per_s", "correlation_time_s")
    }
    config = small(
        grid={"height_m": 0.24},
        plasma={"fluctuations": [still | {"rms": 0.08}], "psi_n": "hypot(x - 0.3, y)"},
        source={"elevation_deg": 15, "y_m": -0.01},
    )
    # The map of a finer wave has more nodes, so that its splines add no error.
    yeecho(
        "run",
        config,
        "--set=source.frequency_hz=75e9",
        "--set=grid.phase_tolerance_rad=1",
        "-o",
        "map.h5",
    )
    stored = yeecho.read("map.h5")
    spline = RectBivariateSpline(
        stored["plasma_map/x"], stored["plasma_map/y"], stored["plasma_map/density"], kx=5, ky=5
    )
    yeecho("run", config)
    assert_right(yeecho.read(), truth_of(config, lambda x, y: spline.ev(x + 0 * y, y)), 0.01)
