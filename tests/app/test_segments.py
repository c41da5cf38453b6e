"""However a run in time segments is stopped, split or repeated, it ends in the same file."""

import glob
import signal
import subprocess

import pytest
from program import (
    SEED,
    TURBULENCE,
    assert_identical,
    assert_same,
    cw,
    pulse,
    signal_of,
    wait_until_saved,
)
from slurm import submit_three_shards

MOVING = {"fluctuations": [{**TURBULENCE, "correlation_time_s": 1e-5}]}
BACKENDS = ["cpu", "cuda"]


def comb(duration, **sections):
    return cw(duration, plasma=MOVING, output={"snapshots": 0}, **sections)


@pytest.fixture(params=BACKENDS)
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return ("--backend", request.param)


def long_comb(backend):
    """It steps for a few seconds, so that segments are saved before it ends."""
    return comb(4e-3 if "cuda" in backend else 1.2e-5)


def parts(yeecho):
    return glob.glob("result.h5.parts/*/*.part", root_dir=yeecho.folder)


def test_auto_cuts_a_long_run_and_not_a_short_one(yeecho):
    yeecho("run", comb(2e-6), "-o", "long.h5")
    yeecho("run", comb(2e-8), "-o", "short.h5")
    long, short = yeecho.read("long.h5"), yeecho.read("short.h5")
    assert long["@time_segments"] > 1 == short["@time_segments"]
    assert long["@cell_updates"] == 751 * long["@steps"]
    assert short["@stepped_updates"] == short["@cell_updates"]
    assert "time segments" in yeecho("check", comb(2e-6)).stdout


def test_threads_and_shards_change_nothing(yeecho, backend):
    config = comb(4e-7, time_segments=11)
    yeecho("run", config, "-o", "whole.h5", *backend)
    for shard in ("0/3", "2/3", "1/5"):
        yeecho("run", config, "--shard", shard, *backend)
    assert "result.h5" not in yeecho.files()
    assert "resuming" in yeecho("run", config, "--threads", "2", *backend).stderr
    assert_identical(yeecho.read("whole.h5"), yeecho.read())
    assert yeecho.files() == ["case.json", "result.h5", "whole.h5"]


def test_a_kill_and_a_stop_are_resumed(yeecho, backend):
    config = long_comb(backend)
    yeecho("run", config, "-o", "whole.h5", "--threads", "2", *backend)
    whole = yeecho.read("whole.h5")
    for how in (signal.SIGKILL, signal.SIGTERM):
        before = len(parts(yeecho))
        process = yeecho.start("run", config, *backend)
        wait_until_saved(lambda before=before: len(parts(yeecho)) > before, process)
        process.send_signal(how)
        said = process.communicate()[1]
    assert "the same command resumes" in said
    partial = yeecho.read("result.partial.h5")
    kept = partial["receiver/time"].size
    assert 0 < kept < whole["receiver/time"].size
    assert_same(partial["receiver/time"], whole["receiver/time"][:kept])
    assert_same(signal_of(partial, "receiver"), signal_of(whole, "receiver")[:, :kept])

    assert "resuming" in yeecho("run", config, "--threads", "2", *backend).stderr
    assert_identical(whole, yeecho.read())
    assert yeecho.files() == ["case.json", "result.h5", "whole.h5"]


def test_slurm_spreads_one_run(yeecho):
    yeecho("run", comb(2e-7, time_segments=6), "-o", "whole.h5")
    assert "4 of 6" in submit_three_shards(yeecho, "case.json", "result.h5").stderr
    assert_identical(yeecho.read("whole.h5"), yeecho.read())


@pytest.mark.parametrize("change", [{"time_segments": 1}, {"solver": "frequency"}])
def test_slurm_refuses_an_unbroken_run_before_it_queues(yeecho, change):
    yeecho.command(comb(2e-7) | change)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        submit_three_shards(yeecho, "case.json", "result.h5")
    assert "submit it as a single job" in failure.value.stderr
    assert not (yeecho.folder / "submitted").exists()


def test_the_parts_of_another_config_are_not_used(yeecho):
    config = comb(2e-7, time_segments=4)
    yeecho("run", config, "--shard", "0/2")
    assert "resuming" not in yeecho("run", config, f"--set={SEED}=2").stderr
    yeecho("run", config, f"--set={SEED}=2", "-o", "fresh.h5")
    assert_identical(yeecho.read("fresh.h5"), yeecho.read())


def test_a_sweeps_case_equals_its_own_run(yeecho, backend):
    config = comb(2e-7, time_segments=5)
    yeecho("sweep", {**config, "sweep": {SEED: [1, 2, 3]}}, "-o", "s.h5", *backend)
    yeecho("run", config, f"--set={SEED}=2", *backend)
    swept, lone = yeecho.read("s.h5"), yeecho.read()
    assert_same(signal_of(swept, "receiver")[1], signal_of(lone, "receiver"))
    assert swept["cases/stepped_updates"][1] == lone["@stepped_updates"]
    assert swept["@stepped_updates"] == swept["cases/stepped_updates"].sum()


def test_bad_requests(yeecho):
    yeecho.refuses("run", comb(2e-8, time_segments=10**5), saying=["time_segments", "at most"])
    yeecho.refuses("run", comb(2e-8, time_segments=0), saying=["time_segments"])
    yeecho.refuses("run", pulse(), "--shard", "0/2", saying=["--shard", "no time segments"])
    swept = comb(2e-8, sweep={"time_segments": [2, 10**5]})
    yeecho.refuses("sweep", swept, "-o", "s.h5", saying=["time_segments", "at most"])
