"""Seeded profiles that only rise, with sharp edges, kinks and flat cores, and a source for each."""

import numpy as np
from chirps import DENSITY_PER_HZ2, HZ_PER_TESLA

SIGNALS = ["pulse", "burst", "chirp", "burst"]


def profile_case(seed):
    rng = np.random.default_rng([29, seed])

    def scale(low, high):
        return float(f"{low * (high / low) ** rng.random():.4g}")

    mode, signal = "OX"[seed % 2], SIGNALS[seed // 2 % 4]
    height, place, width = scale(5e18, 5e19), scale(0.06, 0.14), scale(0.003, 0.025)
    slope, depth = height / scale(0.15, 2), scale(0.05, 0.3)
    place += 2 * width
    x = np.linspace(0, place + depth + 0.12, 4001)
    inside, step = np.maximum(x - place, 0), (1 + np.tanh((x - place) / width)) / 2
    core = f"{slope:.4g} * max(x - {place}, 0)"
    formula, density = [
        (
            f"({height} + {core}) * (1 + tanh((x - {place}) / {width})) / 2",
            (height + slope * inside) * step,
        ),
        (
            f"{height} * exp(min(x - {place}, 0) / {width / 2}) + {core}",
            height * np.exp(np.minimum(x - place, 0) / (width / 2)) + slope * inside,
        ),
        (
            f"{height} * min(max((x - {place}) / {3 * width} + 1, 0), 1) + {core}",
            height * np.clip((x - place) / (3 * width) + 1, 0, 1) + slope * inside,
        ),
    ][rng.integers(3)]
    field, radius = scale(1.2, 3), scale(1.5, 4)
    half = HZ_PER_TESLA * field * radius / (radius - x) / 2 * (mode == "X")
    reflected = half + np.sqrt(half**2 + density / DENSITY_PER_HZ2)
    top = np.interp(place + depth, x, reflected)
    # The band begins on the edge, or just behind its shoulder.
    first = np.interp(height * rng.uniform(0.08, 1.02), density + 1e6 * x, reflected)
    band = [round(min(max(first, 12e9), top - 4e9), -7), round(top, -7)]
    config = {
        "solver": "frequency",
        "grid": {"length_m": float(x[-1]), "cells": 4001},
        "plasma": {
            "density_m3": formula,
            "magnetic_field_T": {"z": f"{field} * {radius} / ({radius} - x)"},
        },
        "source": {"type": "pulse", "band_hz": band, "polarization": mode},
    }
    if signal != "pulse":
        config["source"] |= {"type": "fmcw", "sweep_time_s": 1e-5}
    if signal == "burst":
        config["source"] |= {"chirps": int(rng.integers(4, 13)), "period_s": 1e-3}
        config["instrument"] = {"snr_db": round(rng.uniform(5, 25)), "seed": seed}
        if rng.random() < 0.4:
            eddies = {"correlation_length_m": scale(0.005, 0.02), "correlation_time_s": 3e-4}
            config["plasma"]["fluctuations"] = [
                {"type": "turbulence", "rms": scale(0.002, 0.015), "seed": seed, **eddies}
            ]
    return config


def valley_case(seed):
    """A pedestal with a valley behind it, from a slight dip to a deep one."""
    rng = np.random.default_rng([30, seed])
    depth, width = 0.02 * 30 ** rng.random(), 0.005 * 6 ** rng.random()
    dip = f"{depth:.3g} * exp(-((x - {0.125 + 2 * width:.4g}) / {width:.3g})^2)"
    core = f"{rng.uniform(4, 15):.3g} * max(x - {0.125 + 2 * width:.4g}, 0)"
    config = {
        "solver": "frequency",
        "grid": {"length_m": 0.5, "cells": 4001},
        "plasma": {"density_m3": f"1.5e19 * ((1 + tanh((x - 0.1) / 0.012)) / 2 - {dip} + {core})"},
        "source": {"type": "pulse", "band_hz": [22e9, 46e9]},
    }
    if seed % 3:
        config["source"] |= {"type": "fmcw", "sweep_time_s": 1e-5}
    if seed % 3 == 2:
        config["source"] |= {"chirps": 8}
        config["instrument"] = {"snr_db": 15, "seed": seed}
    return config
