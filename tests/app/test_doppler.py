"""What `analyze` makes of a tilted beam, and what one dimension says of it."""

import numpy as np
import pytest
from package import CPU, api
from plane import EDDIES, LIGHT, doppler, small
from program import assert_close

K = 2 * np.pi * 25e9 / LIGHT
RADIUS = "hypot(x - 0.3, y)"
ROUND = {
    "density_m3": f"7e18 * (1 + tanh((0.26 - {RADIUS}) / 0.007))",
    "psi_n": f"({RADIUS} / 0.26)^2",
}


def titles(data):
    return [axes.get_title("left") for axes in api.plot(data).axes]


def test_a_comb_gives_the_flow_and_its_figure():
    eddies = EDDIES | {"poloidal_velocity_m_per_s": "-3000 + 5000 * (psi_n - 1)"}
    config = doppler(
        plasma=ROUND | {"fluctuations": [eddies]},
        source={"frequency_hz": [22e9, 28e9], "waist_m": 0.04, "elevation_deg": 20},
        antenna={"r_m": 2},
        duration_s=1e-4,
        grid={"phase_tolerance_rad": 0.05},
    )
    result = api.run(config, **CPU)
    assert titles(result)[:2] == ["Cross-section", "Plasma and antennas"]
    analysis = api.analyze(result)
    found = analysis.doppler
    assert (found["shift"] > 0).all()  # The flow comes towards the antenna.
    assert_close(found.velocity, -2 * np.pi * found["shift"] / found.k_perp)
    assert_close(found.velocity_true, -3000 + 5000 * (found.psi_n - 1), rtol=1e-4)
    assert (abs(found.velocity - found.velocity_true) < 2 * found.velocity_error).all()
    assert_close(found.R, 2 - found.x)
    assert_close(analysis.correlation.x_cutoff, 0.3 - 0.26 * np.sqrt(found.psi_n), atol=1e-5)
    assert titles(analysis) == ["Cross-section", "Doppler spectrum", "Flow"]


@pytest.mark.parametrize("plasma", [{}, ROUND], ids=["slab", "round"])
@pytest.mark.parametrize("focus", [0, 0.15])
def test_the_widths_are_those_of_the_weighting_function(plasma, focus):
    source = {"elevation_deg": 15, "y_m": -0.02, "focus_m": focus}
    result = api.run(
        small(grid={"length_m": 0.1}, plasma=plasma, source=source, output={"wave": True}), **CPU
    )
    found = api.analyze(result).doppler.isel(channel=0)
    weight = result.wave.sensitivity.isel(frequency=0)
    x, y = np.meshgrid(weight.x, weight.y, indexing="ij")
    along, across = y, x
    if plasma:
        across = np.hypot(x - 0.3, y)
        along = np.arcsin(y / across) * float(np.hypot(found.x - 0.3, found.y))
    k = np.linspace(-200, 800, 201)
    # A grating on the flux surfaces next to the turning point.
    centre = float(np.hypot(found.x - 0.3, found.y) if plasma else found.x)
    layer = weight.values * np.exp(-(((across - centre) / 0.005) ** 2))
    power = np.array([abs((layer * np.exp(-1j * one * along)).sum()) ** 2 for one in k])
    mean = np.average(k, weights=power)
    # Rays are the limit of a wide beam, and this one has k w0 = 13. So they are off by up to 1/13.
    assert mean == pytest.approx(float(found.k_perp), rel=0.04)
    assert np.sqrt(np.average((k - mean) ** 2, weights=power)) == pytest.approx(
        float(found.k_perp_width), rel=0.08
    )
    assert 0.002 < found.radial_width < 0.006


def test_a_sweep_of_angles_gives_the_power_against_k_perp():
    frozen = {key: value for key, value in EDDIES.items() if not key.endswith("_s")}
    sweep = {"source.elevation_deg": [20, 30], "plasma.fluctuations.0.seed": [1, 2, 3, 4]}
    config = small(plasma={"fluctuations": [frozen]}, sweep=sweep, receivers=[{"y_m": 0.001}])
    result = api.sweep(config, **CPU)
    analysis = api.analyze(result, force=True)
    found = analysis.doppler.isel(channel=0)
    assert_close(found.k_perp, 2 * K * np.sin(np.radians(np.repeat([20, 30], 4))))
    assert_close(found.power, abs(result.receiver.co[:, 0, 0]) ** 2, rtol=1e-6)
    assert found["shift"].isnull().all()
    # The second antenna lies a twenty-fifth of the waist from the first.
    assert (analysis.ensemble.bistatic_correlation > 0.99).all()
    assert titles(analysis) == ["Scattered power"]
    rays = api.cutoffs(config)
    assert_close(rays.k_perp.isel(frequency=0), found.k_perp)
    assert rays["source.elevation_deg"].values.tolist() == [20] * 4 + [30] * 4
    scanned = api.cutoffs(small(sweep={"source.frequency_hz": [22e9, 24e9]}))
    assert scanned.frequency_by_case.values.tolist() == [[22e9], [24e9]]


def test_another_antenna_sees_the_eddies_later():
    """At normal incidence it sees the plasma midway between the two, which is 1 cm further up."""
    eddies = EDDIES | {
        "correlation_time_s": None,
        "poloidal_correlation_length_m": 0.03,
        "rms": 0.005,
    }
    config = small(plasma={"fluctuations": [eddies]}, receivers=[{"y_m": 0.02}], duration_s=4e-4)
    analysis = api.analyze(api.run(config, **CPU))
    assert "doppler" not in analysis
    found = analysis.correlation
    # That holds to first order in the phase, which varies by 0.05 rad.
    assert found.bistatic_lag.item() == pytest.approx(0.01 / 2000, rel=0.05)
    assert found.bistatic_peak > found.bistatic_correlation.item()
    assert 0 < found.bistatic_correlation_error.item() < 0.1


@pytest.mark.parametrize(
    ("sections", "saying"),
    [
        (
            {
                "plasma": {"fluctuations": [EDDIES | {"poloidal_velocity_m_per_s": 0}]},
                "source": {"elevation_deg": 2},
            },
            "mirror",
        ),
        ({"instrument": {"detector": "single"}}, "single detector"),
    ],
)
def test_a_peak_that_cannot_be_found_is_nan_with_a_warning(sections, saying):
    result = api.run(doppler(**sections), **CPU)
    with pytest.warns(api.YeechoWarning, match=f"{saying}.*no_doppler_peak"):
        assert api.analyze(result).doppler.velocity.isnull().all()


def test_the_error_of_a_single_tone_allows_for_shear():
    eddies = EDDIES | {"poloidal_velocity_m_per_s": "2000 + 2e5 * (x - 0.04)", "rms": 0.005}
    config = doppler(
        plasma={"fluctuations": [eddies]},
        source={"waist_m": 0.05, "elevation_deg": 20},
        duration_s=2e-4,
        grid={"phase_tolerance_rad": 0.05},
    )
    found = api.analyze(api.run(config, **CPU)).doppler
    assert abs(found.velocity - found.velocity_true) < 2 * found.velocity_error
    assert found.velocity_error < 0.4 * found.velocity_true


@pytest.mark.parametrize(
    "change",
    [
        {"poloidal_correlation_length_m": None, "poloidal_velocity_m_per_s": None},
        {"poloidal_correlation_length_m": 6},
        {"poloidal_correlation_length_m": 0.1, "spectral_index": 3, "k_max_per_m": 500},
    ],
)
def test_turbulence_without_the_wavenumber_of_the_beam_is_warned_of(yeecho, change):
    config = doppler(plasma={"fluctuations": [EDDIES | change]})
    assert "[no_backscattering]" in yeecho("check", config).stderr


def test_a_beam_that_is_only_bent_has_no_turning_point(yeecho):
    hump = {"density_m3": "3e18 * exp(-((x - 0.03)^2 + y^2) / 0.01^2)"}
    config = small(plasma=hump, source={"y_m": 0.004})
    assert api.cutoffs(config).k_perp.isnull().all()
    said = yeecho("check", config)
    assert "[no_cutoff]" in said.stderr and "never turns" in said.stdout


def test_a_correlation_from_a_short_record_is_warned_of():
    result = api.run(doppler(source={"frequency_hz": [24e9, 25e9]}, duration_s=1e-5), **CPU)
    with pytest.warns(api.YeechoWarning) as caught:
        api.analyze(result)
    assert any("short_record" in str(warning.message) for warning in caught)


def test_one_dimension_warns_of_a_tilted_beam_in_turbulence(yeecho):
    config = doppler(solver="frequency", source={"y_m": None})
    warning = yeecho("check", config).stderr
    assert "fdtd2d" in warning and "[no_backscattering]" in warning
    for change in ("source.elevation_deg=0", "plasma.fluctuations=null", "solver=fdtd2d"):
        assert "warning" not in yeecho("check", config, "--set", change).stderr
