"""The commands on a GPU."""

import pytest
from program import (
    SEED,
    TURBULENCE,
    assert_close,
    assert_identical,
    assert_same,
    cw,
    ensemble,
    pulse,
    signal_of,
)

pytestmark = pytest.mark.usefixtures("gpu")
CUDA = ("--backend", "cuda")
TILTED = {"magnetic_field_T": {"x": 0.05, "y": 0.1, "z": "0.2 + x"}}


@pytest.mark.parametrize(
    ("config", "group"),
    [
        (pulse(), "reflection"),
        (pulse(plasma=TILTED), "reflection"),
        (cw(plasma={"displacement_m": "1e4 * t"}), "receiver"),
    ],
    ids=["O", "full", "moving"],
)
def test_cuda_equals_cpu(yeecho, config, group):
    yeecho("run", config, "-o", "cpu.h5")
    yeecho("run", config, "-o", "cuda.h5", *CUDA)
    cpu, cuda = yeecho.read("cpu.h5"), yeecho.read("cuda.h5")
    assert cuda["@backend"] == "cuda"
    # The backends agree to 1e-10 of the peak field, which is about 1 V/m.
    assert_close(cuda["snapshots/Ez"], cpu["snapshots/Ez"], rtol=0, atol=1e-10)
    assert_close(signal_of(cuda, group), signal_of(cpu, group), rtol=0, atol=1e-10)


@pytest.mark.parametrize("plasma", [{}, TILTED], ids=["O", "full"])
def test_cuda_equals_cpu_in_time_segments(yeecho, plasma):
    config = cw(1e-7, plasma={**plasma, "displacement_m": "1e4 * t"}, time_segments=6)
    test_cuda_equals_cpu(yeecho, config, "receiver")


def test_two_runs_at_once(yeecho):
    both = [yeecho.start("run", cw(2e-7), "-o", name, *CUDA) for name in ("a.h5", "b.h5")]
    assert [process.wait() for process in both] == [0, 0]
    assert_identical(yeecho.read("a.h5"), yeecho.read("b.h5"))
    yeecho("verify", "a.h5")


def test_a_sweep_equals_its_shards_and_its_lone_runs(yeecho):
    config = ensemble(700)
    yeecho("sweep", config, "-o", "whole.h5", *CUDA)
    yeecho("sweep", config, "-o", "sharded.h5", "--shard", "1/3", *CUDA)
    yeecho("sweep", config, "-o", "sharded.h5", *CUDA)
    whole = yeecho.read("whole.h5")
    assert_identical(whole, yeecho.read("sharded.h5"))
    for index in (0, 351, 699):
        yeecho("run", config, "--set=sweep=null", f"--set={SEED}={index + 1}", "--force", *CUDA)
        lone = yeecho.read()
        assert_same(signal_of(whole, "reflection")[index], signal_of(lone, "reflection"))
        # The GPU checked the sweep's cases, and the CPU this one.
        assert whole["cases/verified_error"][index] == lone["@verified_error"]


def test_seeds_that_ring_keep_their_bits_in_any_company(yeecho):
    """They end at different times, in single precision, and share launches with other batches."""
    config = ensemble(300, grid={"cells": "auto"})
    config["plasma"] |= TILTED | {"fluctuations": [TURBULENCE | {"rms": 0.08}]}
    yeecho("sweep", config, "-o", "many.h5", "--threads", "4", *CUDA)
    yeecho("sweep", config, "-o", "one.h5", "--threads", "1", "--shard", "1/3", *CUDA)
    yeecho("sweep", config, "-o", "one.h5", "--threads", "1", *CUDA)
    many = yeecho.read("many.h5")
    assert "single" in many["@precision"]
    assert many["cases/steps"].max() > 1.5 * many["cases/steps"].min()
    assert_identical(many, yeecho.read("one.h5"))
