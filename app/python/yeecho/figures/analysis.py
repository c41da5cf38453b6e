"""Panels of what `yeecho analyze` finds in each case."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ..files import Data
from .curves import (
    DELAY_LABEL,
    FREQUENCY_LABEL,
    GHZ,
    MHZ,
    NS,
    Floats,
    channels,
    legend,
    members,
)
from .ensemble import against_separation, finish_correlation

SPECTROGRAM_DB, SPECTRUM_DB = 40, 90


def _decibels(power: xr.DataArray) -> Floats:
    return np.asarray(10 * np.log10(np.maximum(power.values, 1e-300)))


def spectrogram(axes: Axes, data: Data) -> None:
    group = data.spectrogram
    level = _decibels(group.power.transpose("delay", "frequency"))
    level -= np.nanmax(level)
    mesh = axes.pcolormesh(
        group.frequency / GHZ,
        group["delay"] / NS,
        level,
        vmin=-SPECTROGRAM_DB,
        vmax=0,
        cmap="magma",
        shading="nearest",
        rasterized=True,
    )
    axes.figure.colorbar(mesh, ax=axes, label="Power (dB)", pad=0.02)
    ridge = data.delay.group_delay
    axes.plot(
        ridge.frequency / GHZ, ridge / NS, color="#00a0c0", linewidth=1.5, label="Group delay"
    )
    # The record's two ends leak into every delay, so the range is that of the strong signal.
    delays = group["delay"].values / NS
    lit = delays[(level > -10).any(axis=1)]
    if "window_hz" in data.attrs:  # The ridge of a measurement is NaN where it has no echo.
        lit = np.sort([*lit, *ridge.dropna("frequency").values / NS])
    if lit.size > 1:
        margin = 0.5 * np.ptp(lit)
        axes.set_ylim(max(delays[0], lit[0] - margin), min(delays[-1], lit[-1] + margin))
    if "first_fringe_hz" in data.attrs:
        fringe = data.attrs["first_fringe_hz"] / GHZ
        axes.axvline(fringe, color="white", linewidth=1, linestyle=":", label="First fringe")
    axes.set(title="Spectrogram", xlabel=FREQUENCY_LABEL, ylabel=DELAY_LABEL)
    axes.legend(loc="upper center", frameon=False, labelcolor="white")


def _spectra(axes: Axes, data: Data, name: str) -> None:
    peak = float(np.nanmax(_decibels(data.spectrum[name])))
    for channel, style in channels(axes, data.spectrum, "launched_frequency"):
        axes.plot(channel.frequency / MHZ, _decibels(channel[name]), **{"linewidth": 1.3, **style})
    axes.set_ylim(max(axes.get_ylim()[0], peak - SPECTRUM_DB), peak + 5)


def spectrum(axes: Axes, data: Data) -> None:
    _spectra(axes, data, "power")
    axes.set(title="Spectrum", xlabel="Received − launched (MHz)", ylabel="Power (dB/Hz)")
    if "cases" not in data:
        legend(axes, loc="upper right")


def phase_spectrum(axes: Axes, data: Data) -> None:
    _spectra(axes, data, "phase_power")
    axes.set(title="Spectrum of the phase", xlabel="Frequency (MHz)", ylabel="Power (dB rad²/Hz)")
    axes.set_xlim(left=0)


def correlation(axes: Axes, data: Data) -> None:
    group = data.correlation
    placed = bool(np.isfinite(group.x_cutoff).any())
    for member, style in members(axes, group):
        first = member.isel(channel=0)
        place = member.x_cutoff if placed else member.launched_frequency
        against_separation(axes, first, place.values - place.values[0], placed, style)
    finish_correlation(axes, "Correlation with the first channel")
