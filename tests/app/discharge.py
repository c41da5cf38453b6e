"""Chirps from geometrical optics, which owe nothing to the program."""

import h5py
import numpy as np
from chirps import DENSITY_PER_HZ2, HZ_PER_TESLA, C

X = np.linspace(0, 0.3, 1501)
FREQUENCY = np.linspace(54e9, 86e9, 2000)
START, PERIOD = 2.0, 25e-6
FIELD_ALONE = {
    "antenna": {"r_m": 2.3},
    "grid": {"length_m": 0.3},
    "plasma": {"magnetic_field_T": {"z": "4.6 / (2.3 - x)"}, "psi_n": "1 + 4 * (0.11 - x)"},
    "source": {"polarization": "X"},
}
CYCLOTRON = HZ_PER_TESLA * 4.6 / (2.3 - X)


def pedestal(crash):
    """`crash` goes from 0 to 1, which lowers and widens the pedestal and moves it outwards."""
    step = 1 + np.tanh((X - 0.12 + 0.008 * crash) / (0.012 * (1 + 1.2 * crash)))
    return 1.5e19 * (1 - 0.35 * crash) * step + 4e19 * np.maximum(X - 0.14, 0)


def reflected(density, cyclotron=CYCLOTRON):
    """The frequency whose right-hand cutoff lies at each x."""
    half = cyclotron / 2
    return np.maximum.accumulate(half + np.sqrt(half**2 + density / DENSITY_PER_HZ2))


def echo(density, cyclotron=CYCLOTRON):
    """It begins at the first fringe. Each path is summed in u, where x = depth (1 - u²)."""
    cutoff, u = reflected(density, cyclotron), (np.arange(40) + 0.5) / 40
    f = FREQUENCY[:, None]
    depth = np.interp(f, cutoff, X)
    x = np.interp(depth * (1 - u**2), X, density) / (DENSITY_PER_HZ2 * f**2)
    y = np.interp(depth * (1 - u**2), X, cyclotron) / f
    index = np.sqrt(np.clip(1 - x * (1 - x) / (1 - x - y**2), 0, 1))
    phase = 4 * np.pi / C * (f * depth * index * 2 * u).mean(axis=1)
    fringe = cutoff[np.argmax(density > 2e16)]
    return np.exp(1j * phase) * (1 + np.tanh((FREQUENCY - fringe) / 1e8)) / 2


def with_noise(echoes, seed=0, snr_db=10):
    """I + iQ, with a mixer's sign."""
    noise = np.random.default_rng(seed).normal(size=(*np.shape(echoes), 2)) @ [1, 1j]
    return np.conj(echoes) + 10 ** (-snr_db / 20) / np.sqrt(2) * noise


def save_chirps(path, iq, frequency=FREQUENCY, times=True):
    with h5py.File(path, "w") as file:
        file["signal/frequency"] = frequency
        file["signal/I"], file["signal/Q"] = iq.real.astype("f4"), iq.imag.astype("f4")
        if times:
            file["signal/start_time"] = START + PERIOD * np.arange(len(iq))


def errors_of(found, densities, cyclotrons=None):
    """Of each profile's cutoffs. They are NaN below 1e18 m^-3, and 95% of the others are there."""
    errors = []
    for k, density in enumerate(densities):
        cutoff = reflected(density, CYCLOTRON if cyclotrons is None else cyclotrons[k])
        true = np.interp(found["profile/frequency"], cutoff, X, np.nan, np.nan)
        wanted = np.interp(true, X, density) > 1e18
        assert np.mean(found["profile/flag"][k, wanted] == 0) >= 0.95
        errors.append(np.where(wanted, found["profile/x"][k] - true, np.nan))
    return np.array(errors)
