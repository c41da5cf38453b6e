"""Cases that are hard to get right. Each is right, or states its true error and a way out.

The truth is a closed form, or the frequency-domain solver, which shares nothing with the scheme.
"""

import json
import re

import numpy as np
import pytest
from library import Driven, needs_library
from program import ROOT, assert_close, cw, pulse, signal_of
from random_cases import Case, random_case
from signal_truth import stored_signal, true_error, verdict

pytestmark = pytest.mark.long

C = 299792458.0
CUTOFF_DENSITY_PER_HZ2 = 0.012404426061
CYCLOTRON_HZ_PER_TESLA = 27.99248987e9
TOLERANCE = 0.01  # The default of grid.phase_tolerance_rad.
MILLIRADIAN = 1e-3  # What a fine grid is meant to reach.


def case(name, **sections):
    config = json.loads((ROOT / f"tests/reference/accuracy/{name}.json").read_text())
    for section, keys in sections.items():
        config[section] = {**config.get(section, {}), **keys}
    return config


def run(yeecho, config, *options):
    said = yeecho("run", config, "--force", *options).stderr
    return yeecho.read(), said


def errors(yeecho, config, result):
    """The distance of each stored value from the frequency-domain solution."""
    exact, _ = run(yeecho, config, "--set", "solver=frequency")
    group = "reflection" if "reflection/co_re" in result else "receiver"
    parts = [f"{group}/{name}" for name in ("co_re", "co_im", "cross_re", "cross_im")]
    return np.sqrt(sum((result[part] - exact[part]) ** 2 for part in parts))


def value_at(result, frequency):
    index = np.abs(result["reflection/frequency"] - frequency).argmin()
    assert result["reflection/frequency"][index] == pytest.approx(frequency)
    return signal_of(result, "reflection")[index]


@pytest.mark.parametrize(
    ("name", "allowed"),
    [
        ("filter_pedestal_pulse", MILLIRADIAN),
        ("filter_pedestal_cw", MILLIRADIAN),
        ("filter_thin_cw", TOLERANCE),
        ("absorber_at_cutoff", TOLERANCE),
        ("auto_smooth", TOLERANCE),
        ("auto_step", TOLERANCE),
        ("thin_layer", TOLERANCE),
        ("cavity", TOLERANCE),
        ("strong_turbulence", TOLERANCE),
        ("long_pulse", TOLERANCE),
    ],
)
def test_the_case_is_right_within_the_steps_that_check_allows(yeecho, name, allowed):
    config = case(name)
    result, said = run(yeecho, config)
    assert "[verified_error]" not in said
    assert not result.get("@replaced_values")
    assert errors(yeecho, config, result).max() < allowed
    if config["source"]["type"] == "pulse" and not result["@refinements"]:
        most = re.search(r"at most (\d+) steps", yeecho("check", config).stdout)
        assert result["@steps"] <= int(most[1])


def test_buddens_layer_reflects_a_quarter_of_the_power(yeecho):
    # Half of the power tunnels, T = 1/2, and Budden's reflection is (1 - T)².
    result, _ = run(yeecho, case("budden"))
    assert abs(value_at(result, 30e9)) ** 2 == pytest.approx(0.25, abs=TOLERANCE)
    assert result["@verified_error"] < MILLIRADIAN
    assert result["@refinements"] == 0  # The check's rough delay is 10 ns off here.


def test_a_layer_between_the_nodes_has_its_weight_and_place(yeecho):
    result, _ = run(yeecho, case("thin_layer"))
    assert 0.2 / (result["plasma/x"].size - 1) > 4e-5  # The layer is thinner than a cell.
    # From an independent solver, to three digits.
    assert abs(value_at(result, 30.525e9) - (0.688 + 0.726j)) < TOLERANCE


@pytest.mark.parametrize("name", ["comb_channels", "moving_coarse"])
def test_a_grid_that_the_user_chose_is_kept_and_states_its_error(yeecho, name):
    config = case(name)
    result, said = run(yeecho, config)
    assert re.search(r"too coarse.*\[verified_error\]", said)
    assert result["@cells"] == config["grid"]["cells"]
    true = errors(yeecho, config, result).max()
    assert result["@verified_error"] == pytest.approx(true, abs=TOLERANCE)


def test_a_gap_that_rings_is_finished(yeecho):
    config = case("ringing_gap")
    result, said = run(yeecho, config)
    assert "[verified_error]" not in said
    assert result["reflection/replaced"].mean() <= 0.03
    # The value is from an independent solver.
    assert abs(value_at(result, 43.95e9) - (-0.739 - 0.673j)) < TOLERANCE


def test_a_chirp_through_a_resonance_states_its_true_error(yeecho):
    config = case("slow_self_check")
    result, _ = run(yeecho, config)
    least, most = true_error(yeecho, Case(config), result)
    assert verdict(result["@verified_error"], least, most) == "right"


def test_a_chirp_holds_the_ringing_from_long_before_its_start(yeecho):
    """Some 20 ns before t = 0, this chirp passes the frequencies that linger on the flat top."""
    density = "3e19 * (1 + tanh((x - 0.15) / 0.02)) + 2e19 * max(x - 0.15, 0)"
    config = {
        "grid": {"length_m": 0.35, "cells": "auto"},
        "plasma": {"density_m3": density},
        "source": {"type": "fmcw", "band_hz": [65e9, 20e9], "sweep_time_s": 2e-7},
        "output": {"snapshots": 0},
    }
    result, said = run(yeecho, config)
    assert "[verified_error]" not in said
    earlier = {"type": "fmcw", "band_hz": [87.5e9, 20e9], "sweep_time_s": 3e-7}  # The same slope.
    longer, _ = run(
        yeecho,
        config | {"source": earlier},
        "--set",
        "grid.cells=3001",
        f"--set=output.sample_rate_hz={result['@sample_rate_hz']}",
    )
    signal = stored_signal(result)
    true = abs(signal - stored_signal(longer)[..., -signal.shape[-1] :]).max()
    assert result["@verified_error"] < TOLERANCE
    # The longer chirp may be off by its own figure.
    assert result["@verified_error"] == pytest.approx(true, abs=longer["@verified_error"])


def test_a_chirp_that_would_pass_zero_is_told_a_sweep_time_that_works(yeecho):
    def chirp(seconds):
        source = {"type": "fmcw", "band_hz": [2e9, 28e9], "sweep_time_s": seconds}
        return pulse(source=source) | {"output": {}}

    said = yeecho("check", chirp(2e-7), status=2).stderr
    yeecho("check", chirp(float(re.search(r"try (\S+) or more", said)[1])))


def fast_slab(source, cells=201):
    """A slab before a wall, which traps the wave. It shakes too fast to be frozen."""
    return {
        "grid": {"length_m": 0.04, "cells": cells, "far_end": "wall"},
        "plasma": {
            "density_m3": "1e19 * exp(-((x - 0.015) / 0.002)^2)",
            "fluctuations": [{"type": "formula", "relative": "0.05 * sin(2 * pi * 3e8 * t)"}],
        },
        "source": source,
        "duration_s": 1.2e-9,
        "output": {"snapshots": 0},
    }


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (fast_slab({"type": "pulse", "band_hz": [24e9, 34e9]}), "longer duration_s"),
        (fast_slab({"type": "cw", "frequency_hz": 30e9}, cells=41), "too coarse"),
    ],
)
def test_a_fast_plasma_is_checked_by_a_finer_run(yeecho, config, cause):
    done = yeecho("run", config)
    result = yeecho.read()
    assert result["@verified_on"] == "finer grid"
    assert "finer run" in done.stdout
    assert re.search(rf"{cause}.*\[verified_error\]", done.stderr)
    assert '"solver"' not in done.stderr  # That solver is no way out here.
    least, most = true_error(yeecho, Case(config, moving=True), result)
    assert verdict(result["@verified_error"], least, most) == "right"


def test_a_plasma_that_ends_with_the_run_is_checked_by_a_finer_run(yeecho):
    config = fast_slab({"type": "pulse", "band_hz": [24e9, 34e9]})
    config["plasma"]["fluctuations"][0]["relative"] += " * sqrt(1 - t / 2e-9)"
    assert run(yeecho, config)[0]["@verified_on"] == "finer grid"


def test_a_fast_chirp_leaves_itself_room_to_fade_in(yeecho):
    # Waiting in full for its latest echo would leave this chirp no room, but it need not wait.
    assert "time step" in yeecho("check", random_case(216).config).stdout


def test_auto_holds_its_tolerance_while_the_plasma_grows(yeecho):
    # The last node passes through its cutoff, so the absorber must suit every moment too.
    wide, said = run(yeecho, case("moving_ramp_up", output={"sample_rate_hz": 4e9}))
    assert "[verified_error]" not in said
    assert wide["@verified_error"] < TOLERANCE

    # The new cutoff moves so fast that a receiver of 1 GHz loses a part of its echo.
    narrow, said = run(yeecho, case("moving_ramp_up", output={"sample_rate_hz": 1e9}))
    assert re.search(r"leaves the receiver's band.*t = 1\.0\d+e-07 s", said)
    lost = abs(signal_of(narrow, "receiver") - signal_of(wide, "receiver")[:, ::4]).max()
    assert narrow["@verified_error"] == pytest.approx(lost, abs=TOLERANCE)
    assert "own check" in yeecho("verify", "result.h5", status=1).stderr


def test_a_short_absorber_is_lengthened_if_a_wave_reaches_it_unforeseen(yeecho):
    # The wall opens between two of the moments at which the absorber is tested.
    config = case("opening_wall")
    result, _ = run(yeecho, config)
    assert result["@refinements"] == 1
    least, most = true_error(yeecho, Case(config, moving=True), result)
    assert most < TOLERANCE
    assert verdict(result["@verified_error"], least, most) == "right"


def test_the_absorber_serves_what_a_fast_chirp_launches_before_its_band(yeecho):
    # The plateau's left-hand cutoff, 11 GHz, lies below the band. Its echo was 0.007.
    config = random_case(79).config
    del config["plasma"]["displacement_m"]
    assert run(yeecho, config)[0]["@verified_error"] < 3e-3  # The grid's own error is 2e-3.


@needs_library
def test_the_librarys_absorber_serves_a_chirp_before_its_band_too(yeecho):
    config = {
        "grid": {"length_m": 0.12, "cells": 500},
        "plasma": {
            "density_m3": "4.4932e18 / 2 * (1 + tanh((x - 0.0535) / 0.0048))",
            "magnetic_field_T": {"y": "0.726 * sin(-2.8 * x)", "z": "0.726 * cos(-2.8 * x)"},
        },
        "source": {
            "type": "fmcw",
            "band_hz": [20.42e9, 28.89e9],
            "sweep_time_s": 2.95e-8,
            "polarization": "X",
        },
        "output": {"snapshots": 0},
    }
    exact = signal_of(run(yeecho, config, "--set", "solver=frequency")[0], "receiver")
    driven = Driven(config)
    driven.advance()
    found = driven.read("receiver/co_re") + 1j * driven.read("receiver/co_im")
    # The grid and the lead-in leave 1.2e-3. An absorber for the band alone returns twice that.
    assert abs(found - exact).max() < 2 * MILLIRADIAN


def thin_layer_in_x_mode(source, **plasma):
    """A part of the wave tunnels to the upper-hybrid layer."""
    return {
        "grid": {"length_m": 0.1, "far_end": "vacuum", "cells": "auto"},
        "plasma": {
            "density_m3": "1.621e19 * (1 + tanh((x - 0.0426) / 0.00583))",
            "magnetic_field_T": {"z": "0.5368 / (1 - 1.9 * x)"},
            **plasma,
        },
        "source": source | {"polarization": "X"},
        "output": {"snapshots": 0},
    }


def test_a_false_echo_that_the_filter_removes_asks_for_no_cells(yeecho):
    config = thin_layer_in_x_mode({"type": "pulse", "band_hz": [28e9, 32e9]})
    result, _ = run(yeecho, config)
    # "auto" aims at half the tolerance. A twentieth of that means twice the cells.
    assert TOLERANCE / 40 < true_error(yeecho, Case(config), result)[0] < TOLERANCE


def test_what_a_moving_resonance_gives_back_is_no_error_of_the_run(yeecho):
    burst = "0.0068 * exp(-((x - 0.0545) / 0.025)^2 - ((t - 1.31e-8) / 1e-9)^2)"
    config = thin_layer_in_x_mode(
        {"type": "fmcw", "band_hz": [27.9e9, 32.1e9], "sweep_time_s": 1.69e-8},
        fluctuations=[{"type": "formula", "relative": burst}],
    )
    result, _ = run(yeecho, config)
    assert result["@verified_on"] == "finer grid"
    least, most = true_error(yeecho, Case(config, moving=True), result)
    assert verdict(result["@verified_error"], least, most) == "right"


def test_the_density_updates_spare_the_ends_of_a_pulses_band(yeecho):
    speed, depth = 3e4, 0.03
    config = pulse(
        grid={"length_m": 0.05, "cells": 600},
        plasma={"density_m3": f"2e19 * (1 + tanh((x - {depth}) / 0.003))"},
    )
    still = run(yeecho, config)[0]
    config["plasma"]["displacement_m"] = f"{speed} * t"
    moving = run(yeecho, config)[0]
    # A receding mirror shifts the pulse's Gaussian spectrum, which is a fifth at the band's ends.
    frequency = still["reflection/frequency"]
    launched = frequency * (C + speed) / (C - speed)
    gain = 5 ** (((frequency - 25e9) ** 2 - (launched - 25e9) ** 2) / 5e9**2)
    found = moving["reflection/amplitude"] / still["reflection/amplitude"]
    # Steps of 0.002 rad give lines of 3e-4, which count up to five times at the ends.
    assert abs(found - gain).max() < MILLIRADIAN


def test_a_moving_step_that_is_right_does_not_warn(yeecho):
    config = {
        "grid": {"length_m": 0.1, "cells": "auto"},
        "plasma": {
            "density_m3": "(x > 0.0403) * (8e18 + 4e20 * (x - 0.04))",
            "displacement_m": "1e-3 * sin(2 * pi * 2e7 * t)",
        },
        "source": {"type": "cw", "frequency_hz": 35e9},
        "duration_s": 5e-8,
    }
    assert "warning" not in run(yeecho, config)[1]


def test_auto_takes_the_duration_of_a_chirp_from_its_sweep(yeecho):
    def grid(*options):
        return yeecho("check", case("auto_chirp"), *options).stdout.splitlines()[0]

    # The fluctuation is 0 at t = 0. Later its 909 wavelengths need about five nodes each.
    assert int(grid().split()[1]) > 4 * 909
    assert grid() == grid("--set", "duration_s=1e-7")


def test_check_foresees_a_brief_movement(yeecho):
    said = yeecho("check", case("moving_burst", output={"sample_rate_hz": 1e7})).stderr
    shift = float(re.search(r"moves the echo by (\S+) Hz", said)[1])
    # Doppler's shift 2 f v / c, at the top speed of a Gaussian. The scan has 80 moments to its
    # width, and the message three digits.
    speed = 0.01 / 2e-7 * np.sqrt(2 / np.e)
    assert shift == pytest.approx(2 * 40e9 * speed / C, rel=0.01)


def test_a_brief_blob_raises_the_highest_density(yeecho):
    blob = "3 * exp(-((t - 2.03e-6) / 5e-9)^2)"  # It lies between the evenly spread probes.
    config = cw(4e-6, plasma={"fluctuations": [{"type": "formula", "relative": blob}]})
    config["grid"]["cells"] = 121
    config["source"]["frequency_hz"] = 25e9
    config["output"] = {"snapshots": 0, "sample_rate_hz": 1e8}
    result, _ = run(yeecho, config)
    assert result["@status"] == "complete"


def step(place, density, cells, tesla=0.0):
    return {
        "grid": {"length_m": 0.05, "cells": cells},
        "plasma": {"density_m3": f"{density} * (x > {place})", "magnetic_field_T": {"z": tesla}},
        "source": {"type": "pulse", "band_hz": [30e9, 36e9], "polarization": "X" if tesla else "O"},
        "output": {"snapshots": 0, "frequencies_hz": [30e9, 33e9, 36e9]},
    }


def fresnel(place, density, frequency, tesla=0.0):
    x = density / (CUTOFF_DENSITY_PER_HZ2 * frequency**2)
    y = CYCLOTRON_HZ_PER_TESLA * tesla / frequency
    index = np.sqrt(1 - x * (1 - x) / (1 - x - y**2) + 0j)
    return (1 - index) / (1 + index) * np.exp(4j * np.pi * frequency * place / C)


def error_of_step(yeecho, place, density, cells, tesla=0.0):
    result, _ = run(yeecho, step(place, density, cells, tesla))
    assert_close(result["plasma/density"], density * (result["plasma/x"] > place))
    exact = fresnel(place, density, result["reflection/frequency"], tesla)
    return np.abs(signal_of(result, "reflection") - exact).max()


@pytest.mark.parametrize("share", [0.05, 0.3, 0.5, 0.8])
@pytest.mark.parametrize("cells", [201, 801])
def test_a_jump_is_second_order_wherever_it_lies_in_its_cell(yeecho, cells, share):
    dx = 0.05 / (cells - 1)
    # On the nearest midpoint the error would be up to k dx. The average leaves a small multiple of
    # (k dx)², since X is of order 1.
    k_dx = 2 * np.pi * 36e9 / C * dx
    assert error_of_step(yeecho, 0.02 + share * dx, 2.5e19, cells) < k_dx**2 / 2


@pytest.mark.parametrize("tesla", [0.0, 0.6])
@pytest.mark.parametrize(("place", "density"), [(0.01234, 3e18), (0.02071, 3e19), (0.0333, 2e20)])
def test_auto_meets_its_tolerance_at_a_jump(yeecho, place, density, tesla):
    assert error_of_step(yeecho, place, density, "auto", tesla) < TOLERANCE


def test_a_jump_that_moves_less_than_a_cell_moves_the_phase(yeecho):
    cells, amplitude, frequency = 401, 2e-5, 33e9
    config = step(0.02003, 2.5e19, cells)
    config["plasma"]["displacement_m"] = f"{amplitude} * sin(2 * pi * 1e7 * t)"
    config |= {"source": {"type": "cw", "frequency_hz": frequency}, "duration_s": 1e-7}
    config["output"] = {"snapshots": 0}
    result, _ = run(yeecho, config)
    swing = np.ptp(np.unwrap(np.angle(signal_of(result, "receiver").ravel())))
    # The slope of a second-order error within a cell is of first order.
    k = 2 * np.pi * frequency / C
    assert swing == pytest.approx(4 * k * amplitude, rel=2 * k * 0.05 / (cells - 1))
