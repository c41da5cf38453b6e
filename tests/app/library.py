"""libyeecho through ctypes, and a case that must give the same fields through every interface."""

import ctypes
import json
import os
from pathlib import Path

import numpy as np
import pytest
from program import BINARY, pulse

PREFIX = BINARY.parents[1]
LIBRARY = PREFIX / "lib/libyeecho.so"
needs_library = pytest.mark.skipif(not LIBRARY.exists(), reason=f"there is no {LIBRARY}")

# An oblique launch into a magnetized plasma, so that all five components differ and none is 0.
# The stated highest density gives the program and the library the same time step.
MIXED = pulse(
    plasma={"magnetic_field_T": {"z": 0.3}, "max_density_m3": 4e19, "collision_rate_per_s": 1e9},
    source={"polarization": 30},
    output={"snapshots": [4e-10]},
)
# Some 4000 steps, each of which may round differently by 1e-16 of the field.
ROUNDING = 1e-12


class Info(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int64) for name in ("cells", "steps", "expected_steps", "running")),
        *((name, ctypes.c_double) for name in ("dx", "dt", "time", "max_density")),
    ]


class Refusal(Exception):
    """Its text is the status, a colon and the message."""


def call(name, *arguments):
    """Calls yeecho_NAME. An array is passed as its address and its length."""
    library, words = ctypes.CDLL(str(LIBRARY)), []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            words += [ctypes.c_void_p(argument.ctypes.data), ctypes.c_size_t(argument.size)]
        else:
            words.append(argument.encode() if isinstance(argument, str) else argument)
    if status := getattr(library, "yeecho_" + name)(*words):
        text = ctypes.create_string_buffer(4096)
        assert library.yeecho_last_error(text, ctypes.c_size_t(len(text))) == 0
        raise Refusal(f"{status}: {text.value.decode()}")


class Driven:
    def __init__(self, config, backend="cpu", precision=None, threads=1):
        self.handle = ctypes.c_int32()
        call("create", json.dumps(config), backend, precision, threads, ctypes.byref(self.handle))

    def __call__(self, name, *arguments):
        call(name, self.handle, *arguments)

    @property
    def info(self):
        info = Info()
        self("get_info", ctypes.byref(info))
        return info

    def advance(self, steps=2**62):
        taken = ctypes.c_int64()
        self("advance", ctypes.c_int64(steps), ctypes.byref(taken))
        return taken.value

    def advance_to(self, time):
        self.advance(round((time - self.info.time) / self.info.dt))

    def fields(self):
        e, b = np.full((self.info.cells, 3), np.nan), np.full((self.info.cells - 1, 3), np.nan)
        self("get_fields", e, b)
        return e, b

    def read(self, path):
        length = ctypes.c_size_t()
        self("get_length", path, ctypes.byref(length))
        values = np.full(length.value, np.nan)
        self("read", path, values)
        return values


def assert_fields_match(e, b, result, tolerance=ROUNDING):
    """Compares with a result's first snapshot. The launched wave has E = c B = 1 V/m."""
    assert abs(e).max() > 0.1
    assert not b[:, 0].any()
    for axis, name in enumerate("xyz"):
        assert abs(e[:, axis] - result[f"snapshots/E{name}"][0]).max() < tolerance
        assert (
            axis == 0 or abs(b[:, axis] - result[f"snapshots/B{name}"][0]).max() < tolerance / 3e8
        )


# As docs/programming.md says for a library that was built in a conda environment.
_CONDA = Path(os.environ.get("CONDA_PREFIX", "/no/conda"))
GDL = ["gdl", "-quiet"]
if (_CONDA / "include/muParser.h").exists():
    GDL = ["env", f"LD_PRELOAD={_CONDA}/lib/libstdc++.so.6", *GDL]
