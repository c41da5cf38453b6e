"""The cases that are timed, as configs."""

import json
from pathlib import Path
from typing import Any

Config = dict[str, Any]

EQUATIONS = {"O": "O-mode equations", "X": "X-mode equations", "full": "full equations"}
CELLS = 21203
DX = 50e-6
TOP_DENSITY = 6e19
RAMP = (0.3, 0.9)
NEAR_RAMP = (0.02, 0.12)  # Its echo is back five times sooner, and a step costs the same.
FIELD = {"O": {}, "X": {"z": 2.0}, "full": {"x": 0.3, "y": 0.2, "z": 0.9}}
BAND = {"O": (30e9, 60e9), "X": (70e9, 90e9), "full": (40e9, 60e9)}


def pulse(equations: str, ramp: tuple[float, float] = RAMP, cells: int = CELLS) -> Config:
    """A pulse on a linear ramp of density. More cells make the grid longer."""
    return {
        "parameters": {"top": TOP_DENSITY},
        "grid": {"cells": cells, "length_m": round((cells - 1) * DX, 9)},
        "plasma": {
            "density_m3": {"x_m": ramp, "values": [0, "top"]},
            "magnetic_field_T": dict(FIELD[equations]),
        },
        "source": {
            "type": "pulse",
            "band_hz": BAND[equations],
            "polarization": "X" if equations == "X" else "O",
        },
        "output": {"snapshots": 0},
    }


def with_keys(config: Config, section: str, **keys: Any) -> Config:
    return config | {section: config[section] | keys}


def density_scan(equations: str, count: int) -> Config:
    tops = {"from": TOP_DENSITY, "to": 1.05 * TOP_DENSITY, "count": count}
    return pulse(equations) | {"sweep": {"parameters.top": tops}}


def with_turbulence(config: Config, **motion: float) -> Config:
    term = {"type": "turbulence", "rms": 0.01, "correlation_length_m": 0.01, "seed": 1}
    return with_keys(config, "plasma", fluctuations=[term | motion])


def seed_scan(config: Config, count: int) -> Config:
    seeds = {"from": 1, "to": count, "count": count}
    return with_turbulence(config) | {"sweep": {"plasma.fluctuations.0.seed": seeds}}


def chirp(seconds: float) -> Config:
    return with_keys(pulse("O"), "source", type="fmcw", sweep_time_s=seconds)


def turbulent_comb(seconds: float) -> Config:
    """Eight tones on the near ramp, in turbulence of real speed."""
    config = with_turbulence(pulse("O", NEAR_RAMP, 2601), correlation_time_s=5e-6)
    return config | {
        "source": {"type": "cw", "frequency_hz": {"from": 30e9, "to": 44e9, "count": 8}},
        "duration_s": seconds,
        "output": {"snapshots": 0, "sample_rate_hz": 2e7},
    }


def job(name: str) -> Config:
    config: Config = json.loads((Path(__file__).parent / "jobs" / f"{name}.json").read_text())
    return config


def tokamak_pulse() -> Config:
    """The X mode on a hot pedestal, in a sheared field and in turbulence."""
    config = job("tokamak_seeds") | {"output": {"snapshots": 0}}
    del config["sweep"]
    return config
