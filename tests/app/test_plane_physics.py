"""The solver of two dimensions against independent solutions and exact relations.

Each limit is the run's own tolerance, unless its test gives another reason.
"""

import json

import numpy as np
import pytest
from plane import LIGHT, assert_right, received, slab_truth, small
from program import ROOT, assert_close, signal_of

REFERENCES = ROOT / "tests/reference/plane"
CASES = sorted(path.stem for path in REFERENCES.glob("*.json") if "expected" not in path.name)
pytestmark = pytest.mark.long
TOLERANCES = pytest.mark.parametrize("tolerance", [0.01, 1e-3])


def solved(yeecho, config, tolerance, *options):
    yeecho("run", config, "--force", f"--set=grid.phase_tolerance_rad={tolerance}", *options)
    return yeecho.read()


def values_of(expected):
    return np.array(
        [complex(one["co_re"], one["co_im"]) for one in [expected, *expected["receivers"]]]
    )


def reference(name):
    return [json.loads((REFERENCES / f"{name}{end}.json").read_text()) for end in ("", ".expected")]


@TOLERANCES
@pytest.mark.parametrize("name", CASES)
def test_reference_case(yeecho, name, tolerance):
    assert len(CASES) == 8
    config, expected = reference(name)
    assert_right(solved(yeecho, config, tolerance), values_of(expected), tolerance)


@TOLERANCES
@pytest.mark.parametrize("name", CASES)
def test_reference_case_on_a_gpu(yeecho, gpu, name, tolerance):
    config, expected = reference(name)
    assert_right(
        solved(yeecho, config, tolerance, "--backend", "cuda"), values_of(expected), tolerance
    )


THIN = "1e18 * (1 + tanh((x - 0.03) / 0.006))"
X_SLAB = {"density_m3": "2.2e18 * (1 + tanh((x - 0.04) / 0.007))", "magnetic_field_T": {"z": 0.5}}
TWO_ANTENNAS = {
    "source": {"elevation_deg": 12, "y_m": -0.01},
    "receivers": [{"elevation_deg": -12, "y_m": 0.012, "waist_m": 0.03}],
}
SLABS = {
    "focus": small(source={"focus_m": 0.15}, receivers=[{"focus_m": -0.1}]),
    "tilted focus in X mode": small(
        plasma=X_SLAB,
        source={"polarization": "X", "focus_m": 0.08, "elevation_deg": -8},
        receivers=[{"elevation_deg": 8, "y_m": -0.01}],
    ),
    "wall": small(grid={"far_end": "wall"}, plasma={"density_m3": THIN}, **TWO_ANTENNAS),
    "wall in X mode": small(
        grid={"far_end": "wall"},
        source={"polarization": "X", "elevation_deg": 6},
        plasma={
            "density_m3": "1.5e18 * exp(-((x - 0.03) / 0.01)^2)",
            "magnetic_field_T": {"z": 0.5},
        },
    ),
    "wall in a magnetised plasma": small(
        grid={"far_end": "wall"},
        source={"polarization": "X", "elevation_deg": 6},
        plasma={"density_m3": THIN, "magnetic_field_T": {"z": 0.4}},
    ),
    "collisions": small(plasma={"collision_rate_per_s": "1e11 * x"}, **TWO_ANTENNAS),
    "collisions in X mode": small(
        plasma=X_SLAB | {"collision_rate_per_s": 2e9}, source={"polarization": "X"}
    ),
    # The relativistic factor is a model, which test_hot_plasma.py holds to its own promise.
    "hot X mode": small(
        plasma=X_SLAB | {"temperature_eV": "1e5 * x", "electrons": "mazzucato"},
        source={"polarization": "X"},
    ),
    "high-field side": small(
        plasma={
            "density_m3": "1.2e19 * (1 + tanh((x - 0.04) / 0.007))",
            "magnetic_field_T": {"z": 1.6},
        },
        source={"polarization": "X"},
    ),
    "tunnelling": small(plasma={"density_m3": "9e18 * exp(-((x - 0.03) / 0.008)^2)"}),
    "no echo": small(source={"elevation_deg": 30}),
}


@TOLERANCES
@pytest.mark.parametrize("name", SLABS)
def test_a_slab_gives_the_sum_of_its_plane_waves(yeecho, name, tolerance):
    config = SLABS[name]
    assert_right(solved(yeecho, config, tolerance), slab_truth(yeecho, config, 25e9), tolerance)


@pytest.mark.parametrize("mode", "OX")
def test_reciprocity(yeecho, mode):
    """Two antennas may change places, if the static field is reversed."""
    first = {"elevation_deg": 14, "y_m": -0.015, "waist_m": 0.025, "focus_m": 0.03}
    second = {"elevation_deg": -5, "y_m": 0.02, "waist_m": 0.02, "focus_m": 0}
    peak = 7e18 if mode == "O" else 2.2e18
    density = (
        f"{peak} * (1 + tanh((x - 0.04 - 2 * y^2) / 0.007)) * (1 + 0.05 * sin(200 * x + 150 * y))"
    )

    def heard(source, receiver, field):
        plasma = {
            "density_m3": density,
            "magnetic_field_T": {"z": field},
            "collision_rate_per_s": 1e9,
        }
        config = small(
            grid={"height_m": 0.2},
            plasma=plasma,
            source=source | {"polarization": mode},
            receivers=[receiver],
        )
        return received(solved(yeecho, config, 1e-3))[0][1, 0]

    forward = heard(first, second, 0.5)
    assert heard(second, first, -0.5) == pytest.approx(forward, rel=1e-3)
    if mode == "X":
        assert abs(heard(second, first, 0.5) / forward - 1) > 0.02


@pytest.mark.parametrize("mode", "OX")
def test_the_weighting_function_predicts_the_echo_of_a_weak_grating(yeecho, mode):
    plasma = X_SLAB if mode == "X" else {}
    base = small(plasma=plasma, source={"polarization": mode, "elevation_deg": 22, "y_m": -0.015})
    grating = "3e15 * exp(-((x - 0.038) / 0.006)^2 - (y / 0.03)^2) * cos(390 * y + 0.7)"
    wave = solved(yeecho, base, 1e-3, "--set=output.wave=true")
    x, y = wave["wave/x"][:, None], wave["wave/y"]
    change = 3e15 * np.exp(-(((x - 0.038) / 0.006) ** 2) - (y / 0.03) ** 2) * np.cos(390 * y + 0.7)
    sensitivity = wave["wave/sensitivity_re"][0] + 1j * wave["wave/sensitivity_im"][0]
    predicted = (sensitivity * change).sum() * (x[1, 0] - x[0, 0]) * (y[1] - y[0])

    def echo(sign):
        term = [{"type": "formula", "absolute_m3": f"{sign} * {grating}"}]
        return received(
            solved(yeecho, base, 1e-3, f"--set=plasma.fluctuations={json.dumps(term)}")
        )[0][0, 0]

    # The difference has no second order, and the third is 1e-6 of the first.
    assert (echo(1) - echo(-1)) / 2 == pytest.approx(predicted, rel=5e-3)


def test_the_field_in_vacuum_is_the_gaussian_beam(yeecho):
    config = small(
        plasma={"density_m3": 0}, source={"focus_m": 0.03, "waist_m": 0.04}, output={"wave": True}
    )
    wave = solved(yeecho, config, 1e-3)
    x, y = wave["wave/x"][:, None], wave["wave/y"]
    k = 2 * np.pi * 25e9 / LIGHT
    spread = 1 + 2j * (x - 0.03) / (k * 0.04**2)
    paraxial = np.exp(1j * k * x - (y / 0.04) ** 2 / spread) / np.sqrt(spread)
    # The paraxial form leaves out terms of the order (k w0)^-2, which is 2.3e-3.
    assert_close(wave["wave/Ez_re"][0] + 1j * wave["wave/Ez_im"][0], paraxial, rtol=0, atol=2.3e-3)


@pytest.mark.parametrize("mode", "OX")
def test_a_pulse_has_the_delay_of_its_plane_waves(yeecho, mode):
    plasma = X_SLAB if mode == "X" else {}
    source = {"type": "pulse", "band_hz": [24e9, 26e9], "frequency_hz": None, "polarization": mode}
    config = small(
        plasma=plasma, source=source, duration_s=None, output={"frequencies_hz": [24e9, 25e9, 26e9]}
    )
    result = solved(yeecho, config, 0.01)
    step = 1e7
    below, above = (
        np.array(
            [
                slab_truth(yeecho, config, frequency + shift)[0]
                for frequency in result["reflection/frequency"]
            ]
        )
        for shift in (-step, step)
    )
    assert_right(result, (below + above) / 2, 0.01)
    assert_close(
        result["reflection/group_delay"],
        np.angle(above / below) / (4 * np.pi * step),
        rtol=0,
        atol=1e-12,
    )
    assert_close(
        np.exp(1j * result["reflection/phase"]),
        np.exp(1j * np.angle(signal_of(result, "reflection"))),
        atol=1e-9,
    )
