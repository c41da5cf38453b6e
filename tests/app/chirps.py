"""A pedestal, noisy bursts off it, and the tables that a laboratory would save."""

import copy

import numpy as np

C = 299792458.0
DENSITY_PER_HZ2, HZ_PER_TESLA = 0.01240443, 27.99249e9
TRUE = {"height": 2.8e19, "position": 0.12, "width": 0.016, "slope": 5e19}
WALL = 0.3
BANDS = {"O": [20e9, 48e9], "right": [54e9, 86e9], "left": [18e9, 50e9]}
INSTRUMENT = {
    "snr_db": 10,
    "waveguide": {"length_m": 1, "cutoff_hz": 14e9},
    "reflections": [{"delay_s": 1e-10, "amplitude": 2}],
}


def plasma_config(cutoff="O", **parameters):
    """The left-hand cutoff has twice the field and four times the density."""
    density = "(height + slope * width / 2 * log(1 + exp(2 * (x - position) / width)))"
    density += " * (1 + tanh((x - position) / width)) / 2"
    left = cutoff == "left"
    return {
        "solver": "frequency",
        "parameters": {**TRUE, "field": 4 if left else 2, **parameters},
        "grid": {"length_m": WALL, "far_end": "wall", "cells": 3001},
        "plasma": {
            "density_m3": f"{4 if left else 1} * {density}",
            "magnetic_field_T": {"z": "field * 2.3 / (2.3 - x)"},
            "collision_rate_per_s": 5e7,
        },
        "source": {
            "type": "fmcw",
            "band_hz": BANDS[cutoff],
            "sweep_time_s": 1e-5,
            "polarization": "O" if cutoff == "O" else "X",
        },
        "output": {"sample_rate_hz": 2e8},
    }


def burst_config(cutoff="O", band=None, chirps=8, **instrument):
    config = plasma_config(cutoff)
    config["source"] |= {"chirps": chirps, "band_hz": band or BANDS[cutoff]}
    config["instrument"] = INSTRUMENT | instrument
    return config


def wall_config(burst):
    config = copy.deepcopy(burst)
    config["plasma"] = {"density_m3": 0}
    config["source"] |= {"chirps": 1, "polarization": "O"}
    config["instrument"] |= {"snr_db": 30, "seed": 99}
    return config


def true_profile(cutoff, frequency):
    """The position and the density of each frequency's cutoff, in closed form."""
    x = np.linspace(0, WALL, 30001)
    z = 2 * (x - TRUE["position"]) / TRUE["width"]
    density = TRUE["height"] + TRUE["slope"] * TRUE["width"] / 2 * np.logaddexp(0, z)
    density *= (1 + np.tanh(z / 2)) / 2 * (4 if cutoff == "left" else 1)
    half = {"O": 0, "right": 1, "left": -2}[cutoff] * HZ_PER_TESLA * 2.3 / (2.3 - x)
    reflected = np.maximum.accumulate(half + np.sqrt(half**2 + density / DENSITY_PER_HZ2))
    place = np.interp(frequency, reflected, x, np.nan, np.nan)
    return place, np.interp(place, x, density)


def errors_of(analysis, cutoff):
    """The error of each cutoff above 1e18 m^-3, and its error bar. 95% of them must be there."""
    place, density = true_profile(cutoff, analysis["profile/frequency"])
    wanted = density > 1e18
    good = wanted & (analysis["profile/flag"] == 0)
    assert good.sum() >= 0.95 * wanted.sum()
    return (analysis["profile/x"] - place)[good], analysis["profile/x_error"][good]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def recorded(yeecho, config, name="result.h5"):
    """The frequencies of a run's chirps, and I + iQ."""
    yeecho("run", config, "-o", name, "--force")
    result = yeecho.read(name)
    return result["signal/frequency"], result["signal/I"] + 1j * result["signal/Q"]


def save_table(path, frequency, iq, header="chirp,frequency [Hz],I,Q"):
    chirp = np.indices(iq.shape)[0]
    columns = (chirp, np.broadcast_to(frequency, iq.shape), iq.real, iq.imag)
    rows = np.stack([column.ravel() for column in columns], axis=1)
    np.savetxt(path, rows, "%.11g", ",", header=header, comments="")
