"""What a scheduler, a shared file system or a pool of processes asks of the commands."""

import copy
import gc
import json
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from chirps import burst_config, plasma_config
from package import CPU, FOLDER, api
from program import BINARY, cw, ensemble, pulse, wait_until
from slurm import submit_three_shards


def test_the_package_needs_no_file_locks(yeecho):
    library = BINARY.parents[1] / "lib/libno_locks.so"
    if not library.exists():
        pytest.skip(f"there is no {library}")
    yeecho("run", burst_config(chirps=2))
    script = f"""
import yeecho
chirps = yeecho.open("result.h5").signal
signal = yeecho.signal(chirps.frequency, chirps.I + 1j * chirps.Q)
print(yeecho.analyze(signal, config={plasma_config()}).kind)
"""
    environment = {**os.environ, "LD_PRELOAD": str(library), "PYTHONPATH": str(FOLDER)}
    said = subprocess.check_output(
        [sys.executable, "-c", script], cwd=yeecho.folder, env=environment
    )
    assert said == b"analysis\n"


def test_the_default_threads_are_those_that_slurm_grants(yeecho):
    done = yeecho("devices", env={**os.environ, "SLURM_CPUS_PER_TASK": "1"})
    assert "usable cores: 1\n" in done.stdout


def test_slurm_limits_the_shards_that_run_at_once(yeecho):
    yeecho.command(ensemble(3))
    submit_three_shards(yeecho, "case.json", "s.h5", shards="3%2")
    submitted = (yeecho.folder / "submitted").read_text().split()
    assert [word for word in submitted if "array" in word] == ["--array=0-2%2"]
    assert yeecho.read("s.h5")["@status"] == "complete"


@pytest.mark.parametrize(
    ("config", "option", "saying"),
    [
        (ensemble(3), "--array=0-7%2", "8%2"),
        (ensemble(3), "-a0-7", "8%2"),
        (cw(time_segment=4), "--time=5", "time_segments"),
        (ensemble(3, grid={"cell": 5}), "--time=5", "cells"),
    ],
)
def test_slurm_is_not_asked_to_run_a_mistake(yeecho, config, option, saying):
    yeecho.command(config)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        submit_three_shards(yeecho, "case.json", "s.h5", option=option)
    assert saying in failure.value.stderr
    assert not (yeecho.folder / "submitted").exists()


@pytest.mark.parametrize(
    ("command", "config"), [("run", cw(2e-7, time_segments=4)), ("sweep", ensemble(4))]
)
def test_a_new_description_keeps_the_finished_parts(yeecho, command, config):
    yeecho(command, config, "-o", "out.h5", "--shard", "0/2")
    config = config | {"description": "again", "ignore_warnings": ["no_cutoff"]}
    assert "resuming: 2 of 4" in yeecho(command, config, "-o", "out.h5").stderr
    assert json.loads(yeecho.read("out.h5")["config"])["description"] == "again"


def test_a_damaged_size_in_a_part_takes_no_memory(yeecho):
    words = "sweep", ensemble(4), "-o", "s.h5"
    yeecho(*words, "--shard", "0/2")
    part = next(yeecho.folder.glob("s.h5.parts/*/*.part"))
    damaged = bytearray(part.read_bytes())
    damaged[8 + 3] ^= 0x40  # Its size grows by 1 GB, and a real part may be that long.
    part.write_bytes(damaged)
    os.truncate(part, 1 << 31)
    assert yeecho.peak_memory(*words) < 5e8


def test_analyze_stops_in_the_middle_of_a_case(yeecho):
    yeecho("run", burst_config(chirps=2))
    os.mkfifo(yeecho.folder / "slow.csv")  # Reading it never ends.
    process = yeecho.start("analyze", "slow.csv", "--config", plasma_config(), "-o", "a.h5")
    wait_until(lambda: any(name.endswith(".tmp") for name in yeecho.files()), process)
    process.send_signal(signal.SIGINT)
    assert "nothing was written" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert yeecho.files() == ["case.json", "result.h5", "slow.csv"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_plot_passes_a_stop_on_to_python(yeecho, how):
    yeecho("run", pulse())
    python = yeecho.folder / "python"
    python.write_text(
        f"#!{sys.executable}\nimport os, time\nos.mkdir(f'pid{{os.getpid()}}')\ntime.sleep(600)"
    )
    python.chmod(0o755)
    environment = {**os.environ, "YEECHO_PYTHON": str(python)}
    process = yeecho.start("plot", "result.h5", env=environment, start_new_session=True)
    wait_until(lambda: list(yeecho.folder.glob("pid*")), process)
    # A terminal sends Ctrl-C to the whole group, and a scheduler may send SIGTERM to one process.
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    assert process.communicate(timeout=60)[1] == "interrupted; nothing was written\n"
    assert process.returncode == 130
    assert not Path("/proc", next(yeecho.folder.glob("pid*")).name[3:]).exists()


@pytest.mark.parametrize("output", ["a.png", "a.pdf", "a.svg", "a.gif", "a.nc"])
def test_a_full_disk_gives_no_traceback(yeecho, output):
    if output == "a.nc":
        pytest.importorskip("imas")
    yeecho("run", pulse(antenna={"r_m": 2}, output={"snapshots": 3}))
    done = yeecho(
        *("export" if output == "a.nc" else "plot", "result.h5", "-o", output),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert f"could not write {output}" in done.stderr
    assert "Traceback" not in done.stderr
    assert yeecho.files() == ["case.json", "result.h5"]


def run_in_worker(density):
    return api.run(pulse(parameters={"n0": density}), **CPU)


def test_a_result_keeps_its_file_in_a_pool_and_in_a_copy():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        results = pool.map(run_in_worker, [3e19, 4e19])
        assert pool.apply(api.verify, [results[0]]) < 0.01
    results = [copy.copy(result) for result in results]
    gc.collect()
    assert [api.analyze(result).config["parameters"]["n0"] for result in results] == [3e19, 4e19]
    path = results[0].path
    del results
    gc.collect()
    assert not path.exists()
