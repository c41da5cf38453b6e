"""The phase has the right whole turns, in one run and across an ensemble."""

import numpy as np
import pytest
from program import pulse, signal_of
from static_truth import LIGHT
from test_defaults import TOLERANCE, case, index_of, run

pytestmark = pytest.mark.long


@pytest.mark.parametrize("solver", ["fdtd", "frequency"])
@pytest.mark.parametrize(
    ("name", "frequency", "phase"), [("phase_gap", 70e9, 429.00), ("phase_turns", 38e9, 303.02)]
)
def test_the_phase_has_the_turn_of_geometrical_optics(yeecho, solver, name, frequency, phase):
    result = run(yeecho, case(name, solver=solver))
    found = result["reflection/phase"][index_of(result, frequency)]
    assert found == pytest.approx(phase, abs=2 * TOLERANCE)  # With the rounding of the value.


def test_the_faint_echo_above_a_plateau_gains_no_turns(yeecho):
    config = {
        "grid": {"length_m": 0.3, "cells": "auto"},
        "plasma": {"density_m3": "2e19 * (1 + tanh((x - 0.12) / 0.02))"},
        "source": {"type": "pulse", "band_hz": [40e9, 65e9]},
    }
    found, exact = run(yeecho, config), run(yeecho, config | {"solver": "frequency"})
    heard = found["reflection/amplitude"] > 10 * found["reflection/error"]
    assert found["reflection/amplitude"][heard].min() < 1e-3
    # An error of a tenth of the echo turns it by 0.1 rad.
    assert abs(found["reflection/phase"] - exact["reflection/phase"])[heard].max() < 0.2


def test_a_resonance_behind_a_hump_keeps_its_turn(yeecho):
    density = "2e20 * max(x - 0.06, 0) + 8e18 * exp(-((x - 0.04) / 0.008)^2)"
    config = pulse(
        solver="frequency", plasma={"density_m3": density}, output={"frequencies_hz": None}
    )
    # Without loss, the delay of a total reflection is positive.
    assert np.diff(run(yeecho, config)["reflection/phase"]).min() > 0


def test_the_phases_of_seeds_may_lie_turns_apart(yeecho):
    yeecho("sweep", case("phase_rms"), "-o", "seeds.h5")
    yeecho("analyze", "seeds.h5", "-o", "result.h5")
    # The independent value, 6.41, divides the squares of the 60 seeds by 59.
    found = yeecho.read()["ensemble/phase_rms"].item()
    assert found == pytest.approx(6.41 * np.sqrt(59 / 60), abs=0.01)


@pytest.mark.parametrize("count", [11, 201])
def test_resonances_behind_a_hump_add_nothing_to_the_rms_of_the_phase(yeecho, count):
    """The hump reflects up to 40.2 GHz. Each seed shows other resonances of the wave behind it."""
    config = {
        "solver": "frequency",
        "grid": {"length_m": 0.3},
        "plasma": {
            "density_m3": "2e20 * max(x - 0.1, 0) + 2e19 * exp(-((x - 0.08) / 0.012)^2)",
            "fluctuations": [{"type": "turbulence", "rms": 0.01, "correlation_length_m": 0.01}],
        },
        "source": {"type": "pulse", "band_hz": [32e9, 50e9]},
        "output": {"frequencies_hz": {"from": 32e9, "to": 50e9, "count": count}},
        "sweep": {"plasma.fluctuations.0.seed": {"from": 1, "to": 12, "count": 12}},
    }
    yeecho("sweep", config, "-o", "seeds.h5")
    yeecho("analyze", "seeds.h5", "-o", "result.h5")
    seeds = yeecho.read("seeds.h5")
    below = seeds["reflection/frequency"] < 38.1e9
    echo = signal_of(seeds, "reflection")[:, below]
    expected = np.angle(echo / echo.mean(axis=0)).std(axis=0)
    assert yeecho.read()["ensemble/phase_rms"][0, below] == pytest.approx(expected, abs=1e-9)
    # The many hidden turns come where the wave passes the hump, and not at a resonance before that.
    assert np.diff(seeds["reflection/phase"][:, below]).max() < 4 * np.pi


def test_the_phases_of_chirps_may_lie_turns_apart_too(yeecho):
    config = case(
        "phase_rms", source={"type": "fmcw", "band_hz": [38e9, 42e9], "sweep_time_s": 1e-5}
    )
    del config["duration_s"]
    yeecho("sweep", config, "-o", "seeds.h5")
    yeecho("analyze", "seeds.h5", "-o", "result.h5")
    result = yeecho.read()
    found = np.interp(40e9, result["ensemble/frequency"], result["ensemble/phase_rms"][0])
    # The value of the test above. A narrow resonance in one seed can add or hide a turn.
    assert found == pytest.approx(6.41 * np.sqrt(59 / 60), rel=0.03)


def test_a_resonance_that_outlasts_the_record_keeps_its_turn(yeecho):
    density = "2.5e19 * exp(-((x - 0.08) / 0.005)^2) + 3e19 * (1 + tanh((x - 0.2) / 0.01))"
    config = {
        "grid": {"length_m": 0.25, "cells": "auto"},
        "plasma": {"density_m3": density},
        "source": {"type": "pulse", "band_hz": [41e9, 55e9]},
    }
    # Without loss, the delay of a total reflection is positive.
    assert np.diff(run(yeecho, config)["reflection/phase"]).min() > 0


def both_cutoffs(lowest, **source):
    """An X mode meets its left-hand cutoff up to 35 GHz, and its right-hand one above that."""
    return {
        "solver": "frequency",
        "grid": {"length_m": 0.15, "cells": "auto"},
        "plasma": {
            "density_m3": "2e19 * (1 + tanh((x - 0.08) / 0.012)) * (1 + x)",
            "magnetic_field_T": {"z": "1.08 / (0.9 - x)"},
        },
        "source": {"type": "pulse", "band_hz": [lowest, 70e9], "polarization": "X"} | source,
    }


def optical_phase(frequency):
    """Of `both_cutoffs`. In thin plasma, the wave passes the cyclotron layer."""
    x, dx = np.linspace(0, 0.15, 100001, retstep=True)
    plasma = 2e19 * (1 + np.tanh((x - 0.08) / 0.012)) * (1 + x) / (0.0124044 * frequency**2)
    field = 27.9925e9 * 1.08 / (0.9 - x) / frequency
    squared = 1 - plasma * (1 - plasma) / (1 - plasma - field**2)
    return (
        4 * np.pi * frequency / LIGHT * np.sqrt(squared[: np.argmax(squared < 0)]).sum() * dx
        - np.pi / 2
    )


@pytest.mark.parametrize("solver", ["fdtd", "frequency"])
@pytest.mark.parametrize("lowest", [30e9, 33e9])
def test_each_cutoff_of_the_x_mode_has_its_own_turns(yeecho, solver, lowest):
    result = run(yeecho, both_cutoffs(lowest) | {"solver": solver})
    for k in (0, 100, 200):
        # Optics is right to a fraction of a radian here, and the two cutoffs lie 14 turns apart.
        wanted = optical_phase(result["reflection/frequency"][k])
        assert result["reflection/phase"][k] == pytest.approx(wanted, abs=1)


@pytest.mark.parametrize("source", [{}, {"type": "fmcw", "sweep_time_s": 5e-6}])
def test_the_other_cutoff_adds_nothing_to_the_rms_of_the_phase(yeecho, source):
    def rms_of(config):
        turbulence = {"type": "turbulence", "rms": 0.05, "correlation_length_m": 0.005}
        config["plasma"]["fluctuations"] = [turbulence]
        config["sweep"] = {"plasma.fluctuations.0.seed": [21, 23, 27, 39, 40]}
        yeecho("sweep", config, "-o", "seeds.h5", "--force")
        yeecho("analyze", "seeds.h5", "-o", "result.h5", "--force")
        found = yeecho.read()
        return np.interp(
            [46e9, 58e9, 64e9], found["ensemble/frequency"], found["ensemble/phase_rms"][0]
        )

    assert rms_of(both_cutoffs(30e9, **source)) == pytest.approx(
        rms_of(both_cutoffs(40e9)), abs=TOLERANCE
    )


def test_a_start_next_to_the_first_fringe_keeps_the_error_of_the_field(yeecho):
    def bars(lowest):
        yeecho("run", both_cutoffs(lowest), "--force")
        yeecho("analyze", "result.h5", "-o", "a.h5", "--force", "--field-error", 0.01)
        return yeecho.read("a.h5")["profile/x_error"][-1]

    # The two profiles begin 3 mm apart, which changes what the field does by a fifth.
    assert bars(33e9) == pytest.approx(bars(30e9), rel=0.3)
