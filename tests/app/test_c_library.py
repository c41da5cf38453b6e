"""libyeecho as a C program meets it."""

import ctypes
import io
import json
import re
import subprocess

import numpy as np
import pytest
from library import (
    LIBRARY,
    MIXED,
    ROUNDING,
    Driven,
    Refusal,
    assert_fields_match,
    call,
    needs_library,
)
from program import BINARY, ROOT, assert_close, assert_same, cw, ensemble, pulse

pytestmark = needs_library
C = 299792458.0
O_MODE = pulse(plasma={"max_density_m3": 4e19}, output={"snapshots": [4e-10]})


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("config", [MIXED, O_MODE], ids=["mixed", "O"])
@pytest.mark.parametrize("backend", ["cpu", "reference", "cuda"])
def test_fields_and_echo_equal_the_programs(yeecho, request, config, backend):
    if backend == "cuda":
        request.getfixturevalue("gpu")
    yeecho("run", config)
    result, run = yeecho.read(), Driven(config, backend)
    assert (run.info.cells, run.info.dt) == (751, result["@dt_s"])
    assert run.info.dx == pytest.approx(2e-4)  # Rounding.
    run.advance_to(4e-10)
    assert run.info.time == result["snapshots/time"][0]
    assert_fields_match(*run.fields(), result)
    run.advance()
    assert not run.info.running
    for path in (
        "plasma/density",
        "echo/co",
        "plasma/Bz",
        "echo/cross",
        "reflection/co_im",
        "reflection/phase",
    ):
        # The reflection sums the echo's samples, and divides by a spectrum that falls to a fifth.
        assert_close(run.read(path), result[path], rtol=0, atol=100 * ROUNDING)


def test_receiver_equals_the_programs(yeecho):
    config = cw(plasma={"max_density_m3": 4e19})
    yeecho("run", config)
    result, run = yeecho.read(), Driven(config)
    assert run.read("receiver/co_re").size == 0
    while run.info.running:
        run.advance(777)
    for name in ("time", "frequency", "co_re", "co_im", "cross_re"):
        expected = result[f"receiver/{name}"].ravel()
        assert_close(run.read(f"/receiver/{name}"), expected, rtol=0, atol=ROUNDING)


def test_single_precision_is_used(yeecho):
    yeecho("run", MIXED)
    run = Driven(MIXED, "CPU", "Single")
    run.advance_to(4e-10)
    e, b = run.fields()
    assert_fields_match(e, b, yeecho.read(), 1e-4)  # Each step rounds by 6e-8, at random.
    # Double precision would agree to ROUNDING.
    assert abs(e[:, 2] - yeecho.read()["snapshots/Ez"][0]).max() > 1e-9


def test_a_packet_that_is_set_travels_at_the_speed_of_light():
    config = pulse(plasma={"density_m3": 0}, source={"polarization": 30}, duration_s=2e-9)
    run, untouched = Driven(config), Driven(config)
    x, dt = run.read("plasma/x"), run.info.dt

    def packet(x, t):
        return np.exp(-(((x - 0.05 - C * t) / 0.01) ** 2))

    e, b = run.fields()
    e[:, 1], b[:, 2] = packet(x, 0), packet((x[1:] + x[:-1]) / 2, -dt / 2) / C
    run("set_fields", e, b)
    assert_close(run.fields()[0], e, rtol=0, atol=1e-15)  # The last digit of 1 V/m.
    assert run.advance(300) == untouched.advance(300) == 300
    moved = run.fields()[0] - untouched.fields()[0]
    # The time step's dispersion: (c dt / width)² distance / width / 6, about 2e-4.
    assert abs(moved[:, 1] - packet(x, 300 * dt)).max() < 1e-3
    assert abs(moved[:, 2]).max() < ROUNDING


def test_a_density_that_is_set_acts_like_the_configs():
    run, other = Driven(O_MODE), Driven({**O_MODE, "parameters": {"n0": 2e19}})
    other("set_density", run.read("plasma/density"))
    for each in (run, other):
        each.advance_to(4e-10)
    # The time step is the same, and too little reaches the absorbers for theirs to matter.
    assert abs(run.fields()[0] - other.fields()[0]).max() < 1e-9


def pedestal(**sections):
    """A 47 GHz wave whose upper-hybrid layer would send a false echo of 0.2 or more, after 4 ns."""
    config = json.loads((ROOT / "tests/reference/accuracy/filter_pedestal_cw.json").read_text())
    return {**config, **{name: {**config[name], **keys} for name, keys in sections.items()}}


def received(run, name):
    return run.read(f"receiver/{name}_re") + 1j * run.read(f"receiver/{name}_im")


def test_a_layer_in_a_density_that_is_set_sends_no_false_echo(yeecho):
    yeecho("run", pedestal())
    result, run = yeecho.read(), Driven(pedestal(plasma={"density_m3": 0, "max_density_m3": 5e19}))
    run("set_density", result["plasma/density"])
    run.advance()
    expected = (result["receiver/co_re"] + 1j * result["receiver/co_im"]).ravel()
    assert abs(received(run, "co") - expected).max() < 1e-3  # The project's target.


@pytest.mark.parametrize("frequency", [47e9, 20e9], ids=["in the band", "outside it"])
def test_an_x_wave_that_is_set_beside_an_o_launch_gets_no_false_echo(frequency):
    config = pedestal(
        grid={"length_m": 0.14, "cells": 2801},
        plasma={"density_m3": "2.5e19 * (1 + tanh((x - 0.12) / 0.004))"},
        source={"polarization": "O", "frequency_hz": frequency},
    )
    run = Driven(config)
    x, dt, start = run.read("plasma/x"), run.info.dt, run.info.time

    def packet(x, t):
        ahead = x - 0.055 - C * t
        return np.exp(-((ahead / 0.016) ** 2)) * np.cos(2 * np.pi * 47e9 * ahead / C)

    e, b = run.fields()
    e[:, 1], b[:, 2] = packet(x, 0), packet((x[1:] + x[:-1]) / 2, -dt / 2) / C
    run("set_fields", e, b)
    # The true echo has left after 1 ns. A false one would fill the vacuum from 4 ns on.
    for time in np.arange(3e-9, 8e-9, 2e-10):
        run.advance_to(start + time)
        assert abs(run.fields()[0][x < 0.1, 1]).max() < 1e-3  # The project's target.


@pytest.mark.parametrize("field", [0, 0.3])
def test_a_density_that_is_set_ends_at_a_vacuum_far_end(yeecho, field):
    def slab(density):
        return pulse(
            grid={"length_m": 0.02, "cells": 101, "far_end": "vacuum"},
            plasma={
                "density_m3": density,
                "max_density_m3": 2e18,
                "magnetic_field_T": {"y": field},
            },
            duration_s=3e-9,
        )

    yeecho("run", slab(1.5e18))
    run = Driven(slab(1e18))
    run("set_density", np.full(101, 1.5e18))
    run.advance()
    expected = yeecho.read()["reflection/co_re"]
    assert abs(expected).max() > 0.05
    # The grids are the same, so this is the rounding of a reflection, as above.
    assert_close(run.read("reflection/co_re"), expected, rtol=0, atol=100 * ROUNDING)


def test_the_example_sees_the_plasma_move():
    example = BINARY.with_name("yeecho_c_example")
    if not example.exists():
        pytest.skip(f"there is no {example}")
    _, shift, phase = np.loadtxt(io.StringIO(output_of(example)), skiprows=1).T
    assert shift[-1] == pytest.approx(1, abs=1e-3)  # In mm, to the last digit printed.
    # A rigid shift adds 2 k d. The milliradian is the project's target.
    assert phase[-1] == pytest.approx(2 * (2 * np.pi * 25e9 / C) * 1e-3, abs=1e-3)


def spoiled(array, index, value):
    array = array.copy()
    array.flat[index] = value
    return array


def test_bad_calls_are_refused_and_change_nothing(capfd):
    run, twin = Driven(MIXED), Driven(MIXED)
    run.advance(500)
    (e, b), density = run.fields(), run.read("plasma/density")
    for arguments, saying in [
        (("get_fields", e[:-1], b), "exyz: has 2250 values; give 2253"),
        (("get_fields", e, e), "bxyz: has 2253 values; give 2250"),
        (("get_fields", None, ctypes.c_size_t(e.size), b), "exyz: is NULL"),
        (("set_fields", 2 * e, b[:-1]), "bxyz: has 2247"),
        (("set_fields", spoiled(e, 7, np.nan), b), "exyz[7]: is nan"),
        (("set_fields", 2 * e, spoiled(b, 8, np.inf)), "bxyz[8]: is inf"),
        (("set_fields", 2 * e, spoiled(b, 9, 2)), "bxyz[9]: is 2 T"),
        (("set_density", density[1:]), "density: has 750 values; give 751"),
        (("set_density", spoiled(density, 3, np.nan)), "density[3]: is nan"),
        (("set_density", spoiled(density, 3, -1)), "density[3]: is -1"),
        (("set_density", 2 * density), "plasma.max_density_m3"),
        (("advance", ctypes.c_int64(-1), None), "steps: is -1"),
        (("get_info", None), "info: is NULL"),
        (("read", "plasma/x", density[1:]), "values: has 750 values; give 751"),
        (("read", "echo/coo", density), 'did you mean "echo/co"'),
        (("read", "reflection/phase", density), "advance until"),
    ]:
        with pytest.raises(Refusal, match="^2: .*" + re.escape(saying)):
            run(*arguments)
    run.advance(500)
    twin.advance(1000)
    assert_same(run.fields()[0], twin.fields()[0])
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("arguments", "saying"),
    [
        ((pulse(plasma={"densty_m3": 1}),), "density_m3"),
        ((pulse(grid={"cells": 20}),), "grid.cells"),
        ((ensemble(2),), "sweep"),
        ((pulse(solver="frequency"),), 'solver: is "frequency", .* set it to "fdtd"'),
        (
            (
                pulse(
                    source={"type": "fmcw", "sweep_time_s": 1e-7, "chirps": 2},
                    output={"frequencies_hz": None},
                ),
            ),
            "source.chirps: is above 1",
        ),
        ((cw(instrument={"snr_db": 10}),), "instrument: is given"),
        ((MIXED, "gpu"), "backend"),
        ((MIXED, "cpu", "half"), "precision"),
        ((MIXED, "cpu", None, -1), "threads"),
    ],
)
def test_bad_creation(arguments, saying):
    with pytest.raises(Refusal, match="^2: .*" + saying):
        Driven(*arguments)


def test_stale_handles():
    run = Driven(MIXED)
    run("destroy")
    assert Driven(MIXED).handle.value != run.handle.value
    for use in (run.advance, run.fields, lambda: run("destroy")):
        with pytest.raises(Refusal, match="has been destroyed"):
            use()
    with pytest.raises(Refusal, match="never given out"):
        call("destroy", 0)


def test_the_end_of_a_run_is_never_passed_in_silence():
    run = Driven(cw())
    with pytest.raises(Refusal, match="^1: .*duration_s"):
        run("advance", ctypes.c_int64(10**9), None)
    with pytest.raises(Refusal, match="after 0 of these 1 steps"):
        run.advance(1)
    assert abs(run.read("receiver/co_re")).max() > 0


def test_a_failed_run_gives_nothing():
    run = Driven(MIXED, "cpu", "single")
    e, b = run.fields()
    run("set_fields", e + 1e300, b)
    for use in (run.advance, run.fields, lambda: run.read("echo/co")):
        with pytest.raises(Refusal, match="^1: .*not finite"):
            use()


def test_a_plasma_has_one_driver():
    run = Driven(cw(plasma={"displacement_m": "1e4 * t"}))
    with pytest.raises(Refusal, match="displacement_m"):
        run("set_density", run.read("plasma/density"))


def test_warnings():
    run, text = Driven(pulse(parameters={"n0": 1e19})), np.zeros(4096, "S1")
    run("get_warnings", text)
    assert b"cutoff" in text.tobytes()
    with pytest.raises(Refusal, match="room for 5 bytes"):
        run("get_warnings", text[:5])
    assert text[4] == b""


@pytest.mark.parametrize("ignored", [[], ["no_cutoff"]])
def test_ignored_warnings(ignored):
    text = np.zeros(4096, "S1")
    Driven(pulse(parameters={"n0": 1e19}, ignore_warnings=ignored))("get_warnings", text)
    assert (b" [no_cutoff]" in text.tobytes()) == (not ignored)


def test_exports_only_its_own_symbols_and_needs_no_hdf5():
    declared = re.findall(r"^int yeecho_(\w+)\(", (ROOT / "app/capi/yeecho.h").read_text(), re.M)
    exported = output_of("nm", "-D", "--defined-only", "-j", LIBRARY).split()
    assert set(exported) == {f"yeecho_{idl}{name}" for name in declared for idl in ("", "idl_")}
    assert "hdf5" not in output_of("readelf", "-d", LIBRARY)
    assert "H5Fopen" not in output_of("nm", LIBRARY)


@pytest.mark.parametrize("own_context", [False, True])
def test_the_callers_gpu_and_memory_pool_stay_as_they_were(gpu, own_context):
    driver, context, pool = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
    assert driver.cuInit(0) == driver.cuCtxSetCurrent(None) == 0
    assert not own_context or driver.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0

    def state():
        current, threshold, release_threshold = ctypes.c_void_p(), ctypes.c_uint64(), 4
        assert driver.cuCtxGetCurrent(ctypes.byref(current)) == 0
        assert driver.cuDeviceGetDefaultMemPool(ctypes.byref(pool), 0) == 0
        assert driver.cuMemPoolGetAttribute(pool, release_threshold, ctypes.byref(threshold)) == 0
        return current.value, threshold.value

    case = Driven(MIXED, "cuda")
    assert state() == (context.value, 0)
    case.advance(100)
    assert np.ptp(case.fields()[0]) > 0
    assert state() == (context.value, 0)
    case("destroy")
    if own_context:
        assert state() == (context.value, 0)
        assert driver.cuCtxDestroy_v2(context) == 0
