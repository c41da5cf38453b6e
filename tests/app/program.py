"""The program under test, small configs for it, and ways to compare its files."""

import copy
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("YEECHO_SHARED", ROOT.parent / "shared"))
BINARY = Path(os.environ.get("YEECHO", ROOT / "build/bin/yeecho")).resolve()

# 50 cells a wavelength at 30 GHz, which is reflected at x = 0.085 m.
PULSE = {
    "parameters": {"n0": 3e19},
    "grid": {"length_m": 0.15, "cells": 751},
    "plasma": {"density_m3": "n0 / 2 * (1 + tanh((x - 0.09) / 0.012))"},
    "source": {"type": "pulse", "band_hz": [20e9, 30e9]},
    "output": {"frequencies_hz": {"from": 20e9, "to": 30e9, "count": 11}},
}
TURBULENCE = {"type": "turbulence", "rms": 0.02, "correlation_length_m": 0.01, "seed": 1}
SEED = "plasma.fluctuations.0.seed"


def pulse(**sections):
    """The small pulse case, with keys added to its sections or put in their place."""
    config = copy.deepcopy(PULSE)
    for name, value in sections.items():
        config[name] = {**config.get(name, {}), **value} if isinstance(value, dict) else value
    return config


def cw(duration=4e-9, **sections):
    config = pulse(duration_s=duration, **sections)
    config["source"] = {"type": "cw", "frequency_hz": [22e9, 28e9]}
    del config["output"]["frequencies_hz"]
    return config


def ensemble(seeds, **sections):
    sweep = {SEED: {"from": 1, "to": seeds, "count": seeds}}
    return pulse(plasma={"fluctuations": [TURBULENCE]}, sweep=sweep, **sections)


class Program:
    """Runs yeecho in one folder. A dict among the arguments becomes the file case.json."""

    def __init__(self, folder, binary=BINARY):
        self.folder, self.binary, self.timeout = folder, binary, 600

    def command(self, *arguments):
        words = [str(self.binary)]
        for argument in arguments:
            if isinstance(argument, dict):
                text, file = json.dumps(argument), self.folder / "case.json"
                if not file.exists() or file.read_text() != text:  # Another may be reading it.
                    file.write_text(text)
                argument = file.name
            words.append(str(argument))
        if arguments and arguments[0] in ("run", "sweep", "check"):
            words += [] if "--backend" in words else ["--backend", "cpu"]
            words += [] if "--threads" in words or "cuda" in words else ["--threads", "1"]
        return words

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=self.timeout,
            check=False,
            **options,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def start(self, *arguments, **options):
        pipe = subprocess.PIPE
        return subprocess.Popen(
            self.command(*arguments),
            cwd=self.folder,
            stdout=pipe,
            stderr=pipe,
            text=True,
            **options,
        )

    def refuses(self, *arguments, saying):
        """Exit status 2, a message with each text of `saying`, and no new file."""
        self.command(*arguments)
        before = self.files()
        message = self(*arguments, status=2).stderr
        assert "error: " in message
        for text in saying:
            assert text in message
        assert self.files() == before

    def peak_memory(self, *arguments):
        """In bytes. A shell comes between, since a child's peak starts at its parent's size."""
        script = '"$@" >/dev/null & echo $!; wait $!'
        shell = subprocess.Popen(
            ["sh", "-c", script, "sh", *self.command(*arguments)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
        )
        status = Path(f"/proc/{int(shell.stdout.readline())}/status")
        peak = 0
        while shell.poll() is None:
            try:
                fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
            except OSError:
                break
            if "yeecho" in fields["Name"]:
                peak = max(peak, int(fields.get("VmRSS", "0").split()[0]) * 1024)
            time.sleep(0.002)
        assert shell.wait() == 0
        assert peak > 0
        return peak

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def read(self, name="result.h5"):
        """Every dataset by its path, and every root attribute by its name after an @."""
        contents = {}

        def keep(path, item):
            if isinstance(item, h5py.Dataset):
                contents[path] = item.asstr()[()] if item.dtype.kind in "SO" else item[()]

        with h5py.File(self.folder / name, "r") as file:
            file.visititems(keep)
            for key, value in file.attrs.items():
                contents["@" + key] = value.decode() if isinstance(value, bytes) else value
        return contents


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def wait_until_saved(condition, process):
    """Parts are saved by the clock, and a fast machine could finish before the first. So the
    process is paused for most of the time."""

    def after_a_pause():
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.02)
        process.send_signal(signal.SIGCONT)
        return condition()

    wait_until(after_a_pause, process)


def signal_of(contents, group):
    return contents[f"{group}/co_re"] + 1j * contents[f"{group}/co_im"]


def assert_close(found, expected, **options):
    """NumPy's own check takes NaN on both sides for agreement. This one does not."""
    np.testing.assert_allclose(found, expected, equal_nan=False, **options)


def assert_same(found, expected, **options):
    """The numbers are equal, and none is NaN."""
    np.testing.assert_array_equal(found, expected, **options)
    assert_close(found, expected, **options)


def assert_identical(first, second):
    """Two files are equal bit for bit, timings aside. Their signals and fields hold no NaN."""
    assert first.keys() == second.keys()
    for path in first:
        if path.startswith(("snapshots/", "echo/", "reflection/", "receiver/", "delay/")):
            assert first[path].dtype.kind != "f" or np.isfinite(first[path]).all(), path
        if not path.endswith("solver_seconds"):
            np.testing.assert_array_equal(first[path], second[path], err_msg=path)
