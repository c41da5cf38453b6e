"""run, check, verify and devices, as a user meets them."""

import json
import os
import pty
import re
import signal
import subprocess

import h5py
import numpy as np
import pytest
from program import TURBULENCE, assert_close, assert_identical, cw, pulse, signal_of, wait_until

C = 299792458.0
MIRROR = pulse(grid={"far_end": "wall"}, plasma={"density_m3": 0})


def test_a_mirror_in_vacuum(yeecho):
    summary = yeecho("run", MIRROR).stdout
    result = yeecho.read()
    delay = 2 * 0.15 / C
    exact = -np.exp(2j * np.pi * result["reflection/frequency"] * delay)
    # The project's targets: 2e-3 in reflection and 2 ps in delay.
    assert_close(signal_of(result, "reflection"), exact, atol=2e-3)
    assert_close(result["reflection/group_delay"], delay, atol=2e-12)
    assert result["@cell_updates"] == 751 * result["@steps"]
    assert f"within {result['@verified_error']:.2g} of" in summary
    assert yeecho.files() == ["case.json", "result.h5"]


@pytest.mark.parametrize(
    "config",
    [
        pulse(description="Schuß Ω", grid={"cells": "auto"}),
        cw(plasma={"fluctuations": [{**TURBULENCE, "velocity_m_per_s": 1e4}]}),
    ],
    ids=["pulse", "cw"],
)
def test_the_stored_config_gives_the_result_again(yeecho, config):
    yeecho("run", "--set", "parameters.n0=4e19", config, "--set", "output.snapshots=3")
    first = yeecho.read()
    assert first["config"].isascii()
    (yeecho.folder / "case.json").unlink()
    yeecho("run", "-", "-o", "again.h5", input=first["config"])
    assert_identical(first, yeecho.read("again.h5"))
    assert first["plasma/density"].max() > 3.5e19


def test_check_runs_nothing_and_predicts_the_run(yeecho):
    config = pulse(plasma={"density_m3": "2e20 * max(0, x - 0.05)"})
    report = yeecho("check", config).stdout
    assert yeecho.files() == ["case.json"]
    # On a linear ramp the cutoff is at n_c / slope, and the delay in the plasma 4 depth / c.
    depth = 1.24044e-2 * 30e9**2 / 2e20
    found = re.search(r"30 GHz is reflected at its cutoff at x = (\S+) m, delay (\S+) ns", report)
    assert float(found[1]) == pytest.approx(0.05 + depth, abs=2e-4)  # One cell.
    assert float(found[2]) == pytest.approx((0.1 + 4 * depth) / C * 1e9, abs=0.01)  # Last digit.
    yeecho("run", config)
    size = float(re.search(r"output +about (\S+) MB", report)[1]) * 1e6
    # The rest is HDF5's own 100 kB of labels and indices.
    assert (yeecho.folder / "result.h5").stat().st_size == pytest.approx(size, abs=2e5)


@pytest.mark.parametrize("config", [pulse(), cw()], ids=["pulse", "cw"])
def test_verify_checks_the_stored_signal(yeecho, config):
    yeecho("run", config)
    assert "passed" in yeecho("verify", "result.h5").stdout
    yeecho("verify", "result.h5", "--tolerance", "1e-12", status=1)
    with h5py.File(yeecho.folder / "result.h5", "r+") as file:
        file["reflection" if "reflection" in file else "receiver"]["cross_im"][-1] += 0.05
    assert "0.05 at" in yeecho("verify", "result.h5", status=1).stderr


def test_quiet_leaves_only_warnings_which_the_file_keeps(yeecho):
    done = yeecho("run", pulse(), "--quiet", "--backend", "auto")
    assert done.stdout + done.stderr == ""
    done = yeecho("run", pulse(grid={"cells": 301, "order": 2}), "--quiet", "--force")
    result = yeecho.read()
    assert result["@verified_error"] > 0.01
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == len(result["warnings"].splitlines()) > 0
    assert all(line.startswith("warning: ") for line in done.stderr.splitlines())


def test_auto_says_what_it_chose(yeecho):
    said = yeecho("run", pulse(), "--backend", "AUTO").stderr
    assert f"auto chose {yeecho.read()['@backend']}: " in said


def test_cuda_without_a_gpu_is_an_error(yeecho):
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    assert "error: " in yeecho("run", pulse(), "--backend", "cuda", env=hidden, status=1).stderr
    assert yeecho.files() == ["case.json"]


def test_devices_and_version(yeecho):
    yeecho("run", pulse())
    result = yeecho.read()
    assert "cpu" in yeecho("devices").stdout.lower()
    assert yeecho("--version").stdout == f"yeecho {result['@yeecho_version']}\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_a_partial_result(yeecho, number):
    (yeecho.folder / "shot.h5").write_text("older")
    config = cw(1e-2, output={"snapshots": [i * 1e-9 for i in range(100, 400)] + [9e-3]})
    config["output"]["sample_rate_hz"] = 1e8
    config["time_segments"] = 1
    process = yeecho.start("run", config, "-o", "shot.h5", "--force")
    try:
        # HDF5 holds up to 1 MB of each variable back, which is 170 snapshots.
        wait_until(
            lambda: any(f.stat().st_size > 1e6 for f in yeecho.folder.glob("*.tmp")), process
        )
        process.send_signal(number)
        assert "shot.partial.h5" in process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert process.returncode == 130
    assert yeecho.files() == ["case.json", "shot.h5", "shot.partial.h5"]
    assert (yeecho.folder / "shot.h5").read_text() == "older"
    result = yeecho.read("shot.partial.h5")
    assert result["@status"] == "interrupted"
    assert 0 < len(result["snapshots/time"]) == len(result["snapshots/Ez"]) <= 300
    # A lossless plasma beyond its cutoff reflects everything, to the project's accuracy of 2e-3.
    assert result["receiver/time"].size > 0
    assert_close(abs(signal_of(result, "receiver")), 1, atol=2e-3)
    yeecho.refuses("verify", "shot.partial.h5", saying=["did not finish"])


def test_a_failed_run_keeps_its_partial_result_and_reason(yeecho):
    growth = {"type": "formula", "relative": "t / 1e-7"}
    config = cw(1e-7, plasma={"fluctuations": [growth], "max_density_m3": 4.5e19})
    assert "max_density_m3" in yeecho("run", config, status=1).stderr
    assert yeecho.files() == ["case.json", "result.partial.h5"]
    result = yeecho.read("result.partial.h5")
    assert result["@status"] == "failed"
    assert "max_density_m3" in result["warnings"]
    assert "max_density_m3" in result["@failure"]
    assert 0 < result["receiver/time"][-1] < 5.1e-8


def test_a_terminal_shows_the_time_left(yeecho):
    screen, terminal = pty.openpty()
    process = subprocess.Popen(yeecho.command("run", cw(1e-3)), cwd=yeecho.folder, stderr=terminal)
    os.close(terminal)
    try:
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 1000)
    finally:
        process.kill()
        process.wait()
        os.close(screen)
    assert re.search(rb"\[[# ]+\] +\d+% +\S+ \w+ left", shown)


def test_memory_does_not_grow_with_the_snapshots(yeecho):
    def peak(snapshots):
        config = cw(2e-9, grid={"cells": 3001}, output={"snapshots": snapshots})
        return yeecho.peak_memory("run", config, "--force")

    few, many = peak(100), peak(1100)
    assert (yeecho.folder / "result.h5").stat().st_size > 130e6
    (yeecho.folder / "result.h5").unlink()
    assert many - few < 12e6  # A tenth of what the extra snapshots hold.


def test_names_stay_text(yeecho):
    name = "a b; $(touch x) {0} %s.h5"
    assert name in yeecho("run", pulse(description="{} %n"), "-o", name).stdout
    assert yeecho.files() == [name, "case.json"]
    assert json.loads(yeecho.read(name)["config"])["description"] == "{} %n"
