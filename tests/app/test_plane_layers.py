"""Layers that are thinner than a cell of two dimensions, against sums of plane waves."""

import numpy as np
import pytest
from plane import assert_right, received, slab_truth, small

pytestmark = pytest.mark.long


def edge(density, field=0.0, elevation=0, **sections):
    """A second antenna receives the mirror's reflection."""
    return small(
        grid={"length_m": 0.04},
        plasma={"density_m3": density, "magnetic_field_T": {"z": field}},
        source={"polarization": "X" if field else "O", "elevation_deg": elevation, "waist_m": 0.02},
        receivers=[{"elevation_deg": -elevation}],
        **sections,
    )


# The cyclotron frequency is 0.9 to 0.97 of the wave's, so the layer lies just behind the cutoff.
EDGES = {
    "the foot of a pedestal": edge("1.5e18 * (1 + tanh((x - 0.025) / 0.005))", 0.8),
    "a ramp, tilted": edge("2e19 * max(x - 0.01, 0)", 0.87, 8),
    "a parabola": edge("1e22 * max(x - 0.01, 0)^2", 0.84),
}


@pytest.mark.parametrize("name", EDGES)
def test_an_x_mode_that_tunnels_to_the_upper_hybrid_layer(yeecho, name):
    assert "along x" in yeecho("run", EDGES[name]).stdout
    assert_right(yeecho.read(), slab_truth(yeecho, EDGES[name], 25e9), 0.01)


@pytest.mark.parametrize("place", [0.0203, 0.0211])
def test_a_jump_of_the_density(yeecho, place):
    config = edge(f"x > {place} ? 1.2e19 : 0")
    yeecho("run", config)
    assert_right(yeecho.read(), slab_truth(yeecho, config, 25e9), 0.01)


@pytest.mark.parametrize(
    "filament",
    [
        "1e19 * exp(-((x - 0.025)^2 + (y - 3000 * (t - 37e-6))^2) / 0.0015^2)",
        "3e19 * exp(-((x - 0.025)^2 + y^2) / 0.0015^2 - ((t - 37e-6) / 1.5e-6)^2)",
    ],
)
def test_a_thin_filament_that_passes_between_the_checked_frames(yeecho, filament):
    plasma = {"fluctuations": [{"type": "formula", "absolute_m3": filament}]}
    config = small(plasma=plasma, source={"waist_m": 0.015}, duration_s=1e-4)
    yeecho("run", config)
    found = yeecho.read()
    rate = f"--set=output.sample_rate_hz={found['@sample_rate_hz']}"
    yeecho("run", config, "--force", rate, "--set=grid.cells_per_wavelength=10")
    assert_right(found, received(yeecho.read())[0], 0.01)


@pytest.mark.parametrize(
    ("step", "width", "tones"), [(0.3, 0.0008, 1), (0.5, 0.0015, 1), (0.5, 0.0015, 7)]
)
def test_a_wave_that_bounces_between_a_steep_edge_and_a_far_cutoff(yeecho, step, width, tones):
    """Its echoes come a hundred periods apart, and the second is 7% of the first. Of seven tones,
    one has no check of its own."""
    shape = f"{step} / 2 * (1 + tanh((x - 0.02) / {width})) + max(x - 0.3, 0)^2 / 0.03"
    frequencies = [25e9 + 1e8 * k for k in range(tones)]
    config = small(
        grid={"length_m": 0.5},
        plasma={"density_m3": f"7.75e18 * ({shape})"},
        source={"waist_m": 0.1, "frequency_hz": frequencies},
    )
    yeecho("run", config)
    found = yeecho.read()
    truth = np.array([slab_truth(yeecho, config, frequency) for frequency in frequencies])
    assert_right(found, truth.repeat(len(found["receiver/time"]), axis=1), 0.01)


@pytest.mark.parametrize("is_fluctuation", [False, True])
def test_a_thin_hump_on_which_two_levels_agree_by_chance(yeecho, is_fluctuation):
    """At 5.2 and at 7.2 cells a wavelength, the echo is 0.02 off in almost the same direction."""
    ramp = "3.5389e20 * max(x - 0.14554, 0)^2"
    hump = "3.7677e18 * exp(-((x - 0.046265) / 0.0016378)^2)"
    plasma = {"density_m3": f"{ramp} + {hump}"}
    if is_fluctuation:
        plasma = {"density_m3": ramp, "fluctuations": [{"type": "formula", "absolute_m3": hump}]}
    config = small(
        grid={"length_m": 0.29109},
        plasma=plasma | {"magnetic_field_T": {"z": 0.34018}},
        source={"polarization": "X", "waist_m": 0.070793},
    )
    yeecho("run", config)
    assert_right(yeecho.read(), slab_truth(yeecho, config, 25e9), 0.01)


def test_a_wave_that_goes_on_slowly_over_the_top_of_a_pedestal(yeecho):
    config = edge("3.75e18 * (1 + tanh((x - 0.025) / 0.005))")
    yeecho("run", config)
    # The reflection has a square root at the critical angle, so the sum needs more waves.
    assert_right(yeecho.read(), slab_truth(yeecho, config, 25e9, waves=2000), 0.01)


def test_a_case_that_cannot_be_made_right_fails_and_names_the_way_out(yeecho):
    config = edge("x > 0.0203 ? 1.2e19 : 0")
    done = yeecho("run", config, "--set=grid.phase_tolerance_rad=1e-6", status=1)
    assert "smooth that" in done.stderr
    assert yeecho.read("result.partial.h5")["@status"] == "failed"


def test_the_users_own_cells_stay_and_give_a_warning(yeecho):
    done = yeecho("run", EDGES["a parabola"], "--set=grid.cells_per_wavelength=5")
    assert "raise grid.cells_per_wavelength" in done.stderr
    assert yeecho.read()["@cells_per_wavelength"] == 5
    assert yeecho.read()["@verified_error"] > 0.01
