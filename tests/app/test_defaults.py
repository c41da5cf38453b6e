"""With its settings left to yeecho, a hard case keeps its tolerance.

The expected values are from an independent solver, to the digits shown.
"""

import json
import re

import numpy as np
import pytest
from program import ROOT, cw, pulse, signal_of
from random_cases import Case
from signal_truth import true_error

TOLERANCE = 0.01
pytestmark = pytest.mark.long


def case(name, **keys):
    return json.loads((ROOT / f"tests/reference/defaults/{name}.json").read_text()) | keys


def run(yeecho, config):
    assert "[verified_error]" not in yeecho("run", config, "--force").stderr
    result = yeecho.read()
    assert result["@verified_error"] <= config.get("grid", {}).get("phase_tolerance_rad", TOLERANCE)
    return result


def index_of(result, frequency):
    return np.abs(result["reflection/frequency"] - frequency).argmin()


@pytest.mark.parametrize(
    ("name", "frequency", "co", "delay", "most_replaced"),
    [
        ("ringing", 46.3e9, 0.190 - 0.982j, 157e-9, 0.03),
        ("flat_top", 39.1e9, -0.119 - 0.140j, 3.8e-9, 0.1),
        ("near_cyclotron", 29.72e9, 0.016 + 0.243j, None, 0.1),
        ("absorber", 40.155e9, None, 2.3e-9, 0.1),
        ("default_cells", 160e9, -0.968 - 0.252j, None, 0),
    ],
)
def test_a_pulse_has_the_right_value(yeecho, name, frequency, co, delay, most_replaced):
    config = case(name)
    result = run(yeecho, config)
    k = index_of(result, frequency)
    assert result["reflection/replaced"].mean() <= most_replaced
    assert result["reflection/replaced"].sum() == result["@replaced_values"]
    if co:
        # The stated error is true, to the three decimals of the expected value.
        assert abs(signal_of(result, "reflection")[k] - co) < result["reflection/error"][k] + 1e-3
    if delay:
        # The check holds a delay to ten times the tolerance.
        assert result["reflection/group_delay"][k] == pytest.approx(delay, rel=10 * TOLERANCE)


def test_a_jump_in_a_magnetic_field_is_refined(yeecho):
    assert run(yeecho, case("x_jump"))["@replaced_values"] == 0


def test_a_run_says_each_refinement_as_it_begins(yeecho):
    done = yeecho("run", case("x_jump"), "--json")
    begun = re.findall("to keep the tolerance, the case runs again with (.*)", done.stderr)
    assert begun
    assert begun == json.loads(done.stdout)["refined"]
    assert "runs again" not in yeecho("run", case("x_jump"), "--force", "--quiet").stderr


def test_only_the_seeds_that_miss_run_again(yeecho):
    seeds = {"plasma.fluctuations.0.seed": {"from": 1, "to": 100, "count": 100}}
    done = yeecho("sweep", case("auto_seeds", sweep=seeds), "-o", "result.h5")
    result = yeecho.read()
    assert result["cases/verified_error"].max() <= TOLERANCE
    assert 0 < np.count_nonzero(result["cases/refinements"]) < 50
    assert "refined" in done.stdout


def test_the_sample_rate_follows_the_echo(yeecho):
    amplitude = abs(signal_of(run(yeecho, case("receiver_band")), "receiver"))
    assert amplitude == pytest.approx(1, abs=0.02)


def test_a_cavity_behind_a_resonance_gets_more_cells(yeecho):
    """The choice of the first grid does not see the late echoes of this cavity."""
    field = "0.9927 / (1 + 0.095783 * x)"
    config = {
        "grid": {"length_m": 0.13492, "far_end": "wall", "cells": "auto"},
        "plasma": {
            "density_m3": "5.4582e18 * exp(-((x - 0.081431) / 0.0055305)^2)",
            "magnetic_field_T": {"z": field},
        },
        "source": {"type": "cw", "frequency_hz": [32.898e9, 38.088e9], "polarization": "X"},
        "duration_s": 6e-9,
    }
    assert run(yeecho, config)["@refinements"] > 0


def test_the_cells_are_refined_for_what_rings_before_a_chirp(yeecho):
    """The grid's error at the band's own frequencies does not show that of the plateau's."""
    config = {
        "grid": {"length_m": 0.23781, "cells": "auto"},
        "plasma": {"density_m3": "1.80185e18 * (1 + tanh((x - 0.054668) / 0.0068461))"},
        "source": {"type": "fmcw", "band_hz": [18.017e9, 24.921e9], "sweep_time_s": 5.8534e-8},
        "output": {"snapshots": 0},
    }
    (change,) = json.loads(yeecho("run", config, "--json").stdout)["refined"]
    assert re.fullmatch(r"\d+ cells and a longer lead-in", change)


def test_a_steep_layer_on_a_coarse_grid_is_not_taken_for_a_jump(yeecho):
    config = {
        "grid": {"length_m": 0.077164, "far_end": "absorber", "cells": "auto"},
        "plasma": {
            "density_m3": "4.9992e+19 * exp(-((x - 0.034501) / 0.0040589)^2)",
            "magnetic_field_T": {
                "y": "-0.86829 / (1 - (1.0647) * x) * sin(-0.69753 + (-5.1375) * x)",
                "z": "-0.86829 / (1 - (1.0647) * x) * cos(-0.69753 + (-5.1375) * x)",
            },
        },
        "source": {"type": "cw", "frequency_hz": 50262000000.0, "polarization": "X"},
        "output": {"snapshots": 0},
        "duration_s": 1.0156e-08,
    }
    result = run(yeecho, config)
    assert result["@refinements"] == 0
    assert true_error(yeecho, Case(config), result)[1] < TOLERANCE
    assert true_error(yeecho, Case(config), yeecho.read())[1] < TOLERANCE


def test_a_whistler_gets_the_cells_for_its_short_waves(yeecho):
    """Below the cyclotron frequency, 30.4 GHz, its index is 7 and more, and its echo is late."""
    config = {
        "grid": {"length_m": 0.06, "far_end": "vacuum", "cells": "auto"},
        "plasma": {
            "density_m3": "2.8e19 * (1 + tanh((x - 0.03) / 0.008))",
            "magnetic_field_T": {"x": 1.0876},
        },
        "source": {"type": "pulse", "band_hz": [27.2e9, 42.2e9], "polarization": 0},
        "output": {"snapshots": 0, "frequencies_hz": {"from": 27.2e9, "to": 42.2e9, "count": 41}},
    }
    result = run(yeecho, config)
    assert true_error(yeecho, Case(config), result)[1] < TOLERANCE
    # The filter turns the whistler into noise. Aliased, that is 1e-3 at the other frequencies.
    assert result["reflection/error"][result["reflection/frequency"] > 31e9].max() < 1e-4


def test_a_pulse_ends_when_the_fit_of_its_ringing_has_settled(yeecho):
    config = json.loads((ROOT / "tests/bench/jobs/oblique_seeds.json").read_text())
    del config["sweep"]
    config["plasma"]["fluctuations"][0]["seed"] = 83
    result = run(yeecho, config)
    assert result["@refinements"] == result["@replaced_values"] == 0
    # It rings for much longer than the 94 ns that a run may last.
    assert result["@steps"] * result["@dt_s"] < 60e-9


def test_an_echo_that_is_all_error_has_no_phase(yeecho):
    plasma = {"density_m3": "3e19 * (1 + tanh((x - 0.15) / 0.025))", "collision_rate_per_s": 1.2e11}
    config = {
        "grid": {"length_m": 0.25, "cells": "auto"},
        "plasma": plasma,
        "source": {"type": "pulse", "band_hz": [40e9, 55e9]},
    }
    result = run(yeecho, config)
    # The true amplitude is under 1e-5.
    assert np.isnan(result["reflection/phase"][result["reflection/amplitude"] > 2e-4]).all()


def test_a_delay_that_a_faint_late_echo_spoils_is_not_stated(yeecho):
    """The top of the ramp rings at its plasma frequency, which drifts up from 36.1 GHz."""
    wave = {"type": "formula", "relative": "0.0334 * sin(77.475 * x - 6532800 * t + 4.9483)"}
    config = {
        "grid": {"length_m": 0.15773, "cells": "auto"},
        "plasma": {
            "density_m3": "1.6742e19 * (max(x - 0.066067, 0) / 0.091663)^2",
            "fluctuations": [wave],
        },
        "source": {"type": "pulse", "band_hz": [24.709e9, 37.169e9]},
        "output": {"frequencies_hz": {"from": 24.709e9, "to": 37.169e9, "count": 201}},
    }
    assert "are NaN" in yeecho("run", config).stdout
    result = yeecho.read()
    unknown = np.isnan(result["reflection/group_delay"])
    assert 0 < unknown.sum() <= 20 and result["reflection/frequency"][unknown].min() > 36e9
    assert np.isfinite(result["reflection/phase"]).all() and result["@replaced_values"] == 0
    # The frozen plasma lacks that drift, and must say so: to a factor of two, as in the survey.
    assert "[frozen_plasma]" in yeecho("run", config, "--force", "--set=solver=frequency").stderr
    frozen = yeecho.read()
    distance = abs(signal_of(result, "reflection") - signal_of(frozen, "reflection"))
    assert distance.max() < 2 * frozen["@verified_error"]
    assert distance[result["reflection/frequency"] < 35.5e9].max() < TOLERANCE


def test_the_short_wave_behind_a_jump_gets_its_cells(yeecho):
    """The middle frequency lies 4 MHz below the resonance at the plasma's edge. Its wave is so
    short there that the first grid misses it by 0.046."""
    burst = "0.0176 * exp(-((x - 0.059) / 0.044)^2 - ((t - 2e-9) / 1.6e-9)^2)"
    still = {
        "grid": {"length_m": 0.06, "cells": "auto"},
        "plasma": {
            "density_m3": "2.7068e18 * (x > 0.01)",
            "magnetic_field_T": {"x": 0.77533, "z": -0.28795},
            "temperature_eV": "868 + 14024 * x",
            "electrons": "mazzucato",
        },
        "source": {"type": "pulse", "band_hz": [21e9, 27e9], "polarization": "X"},
        "output": {"frequencies_hz": {"from": 21.87815e9, "to": 25.87815e9, "count": 21}},
    }
    fluctuations = [{"type": "formula", "relative": burst}]
    moving = run(yeecho, still | {"plasma": still["plasma"] | {"fluctuations": fluctuations}})
    assert moving["@refinements"] == 1
    exact = run(yeecho, still | {"solver": "frequency"})
    # The burst turns only the ringing, and that by 0.07 rad, so the still plasma serves as truth.
    assert abs(signal_of(moving, "reflection") - signal_of(exact, "reflection")).max() < TOLERANCE


def test_a_jump_that_moves_in_an_oblique_field_gains_no_power(yeecho):
    yeecho("run", case("moving_jump"))
    result = yeecho.read()
    parts = ("co_re", "co_im", "cross_re", "cross_im")
    assert sum(result[f"receiver/{part}"] ** 2 for part in parts).max() < 1 + TOLERANCE


@pytest.mark.parametrize(
    ("solver", "motion"),
    [
        ("fdtd", "10 * t"),
        *(("frequency", each) for each in ("10 * t", "1e-3 * t", "1e-7 * sin(1e8 * t)")),
    ],
)
def test_a_moving_chirp_hears_what_rings_from_before_its_band(yeecho, solver, motion):
    config = case("chirp_start", solver=solver)
    config["plasma"]["displacement_m"] = motion
    moving = run(yeecho, config)
    config = case("chirp_start", solver="frequency")
    del config["plasma"]["displacement_m"]
    still = run(yeecho, config)
    # By the end the plasma has moved 0.2 µm, which turns the phase by under 5e-4 rad.
    allowed = moving["@verified_error"] + still["@verified_error"] + 5e-4
    assert abs(signal_of(moving, "receiver") - signal_of(still, "receiver")).max() < allowed


@pytest.mark.parametrize(("name", "refinements"), [("whistler_layer", 0), ("layer_before_band", 1)])
def test_no_resonance_that_a_chirp_passes_sends_a_false_echo(yeecho, name, refinements):
    """Unfiltered, each echoes with 0.1 or more, and a longer lead-in makes that worse."""
    result = run(yeecho, case(name))
    assert result["@refinements"] <= refinements
    assert true_error(yeecho, Case(case(name)), result)[1] < TOLERANCE


def test_a_chirp_is_checked_although_a_finer_grid_delays_its_first_ray(yeecho):
    """That ray grazes a resonance, and on some grids takes longer than the chirp can wait."""
    assert run(yeecho, case("late_first_ray"))["@verified_on"] == "finer grid"


def test_a_miss_that_the_grid_explains_gets_more_cells_and_nothing_else(yeecho):
    """The plasma moves, but its frozen solution shows that the whole miss is the grid's. A longer
    lead-in would only waste a run."""
    config = case("drifting_hollow")
    (change,) = json.loads(yeecho("run", config, "--json").stdout)["refined"]
    assert re.fullmatch(r"\d+ cells", change)
    error = true_error(yeecho, Case(config, moving=True), yeecho.read())[1]
    assert error < config["grid"].get("phase_tolerance_rad", TOLERANCE)


def test_the_time_step_allows_for_a_density_that_still_grows_after_the_echo(yeecho):
    result = run(yeecho, case("growth_after_echo"))
    assert true_error(yeecho, Case(case("growth_after_echo"), moving=True), result)[1] < TOLERANCE


def test_the_frozen_plasma_does_not_take_the_shift_of_a_jump_for_a_delay(yeecho):
    """Rays do not see a jump move within a cell. Its Doppler shift of 70 MHz would count as a delay
    of 58 ps, which turns the echo by 0.03 rad."""
    stepped = run(yeecho, case("approaching_jump"))
    yeecho("run", case("approaching_jump", solver="frequency"), "--force")
    distance = abs(signal_of(stepped, "receiver") - signal_of(yeecho.read(), "receiver")).max()
    assert distance < TOLERANCE


@pytest.mark.parametrize(
    "name",
    [
        "resonance_before_band",
        "faint_late_echo",
        "burst_on_plateau",
        "weak_burst",
        "early_ringing",
    ],
)
def test_the_frozen_plasma_states_its_error(yeecho, name):
    stepped = run(yeecho, case(name))
    yeecho("run", case(name, solver="frequency"), "--force")
    frozen = yeecho.read()
    distance = abs(signal_of(stepped, "receiver") - signal_of(frozen, "receiver")).max()
    # The survey allows an estimate a factor of two.
    assert distance < stepped["@verified_error"] + 2 * frozen["@verified_error"]


def test_many_time_segments_join_as_the_manual_says(yeecho):
    yeecho("run", case("seams"), "--threads", 2)
    yeecho("run", case("seams", time_segments=1), "-o", "unbroken.h5", "--threads", 2)
    cut, unbroken = (signal_of(yeecho.read(n), "receiver") for n in ("result.h5", "unbroken.h5"))
    assert abs(cut - unbroken).max() < 3e-4


def test_a_burst_is_checked_by_a_finer_run_where_that_is_cheaper(yeecho):
    dense = {
        "snapshots": 3,
        "sample_rate_hz": 2e10,
    }  # Each sample costs the other check a solution.
    assert run(yeecho, case("slow_check", output=dense))["@verified_on"] == "finer grid"


def test_check_names_a_solver_that_is_much_cheaper_and_suits_the_case(yeecho):
    def cheaper(config):
        return json.loads(yeecho("check", config, "--json").stdout).get("cheaper", {}).get("solver")

    assert cheaper(cw(1e-4)) == "frequency"
    assert cheaper(cw(1e-4, solver="frequency")) is None
    assert cheaper(cw(1e-5, plasma={"displacement_m": "0.005 * sin(2e9 * t)"})) is None


def test_a_tolerance_that_cannot_be_kept_fails_and_keeps_the_run(yeecho):
    config = pulse(grid={"cells": "auto", "phase_tolerance_rad": 1e-6})
    said = yeecho("run", config, "--precision", "single", status=1).stderr
    assert "refinement could not keep it" in said
    assert yeecho.read("result.partial.h5")["@status"] == "failed"
