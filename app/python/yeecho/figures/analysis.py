"""Panels of what `yeecho analyze` finds in each case."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ..files import Data
from .curves import (
    BLUE,
    CM,
    DELAY_LABEL,
    DENSITY,
    DENSITY_LABEL,
    FREQUENCY_LABEL,
    GHZ,
    GREY,
    MHZ,
    MM,
    NS,
    ORANGE,
    X_LABEL,
    Floats,
    Style,
    around,
    at_least,
    channels,
    legend,
    members,
    over_frequency,
    spread,
)
from .ensemble import against_separation, finish_correlation

SPECTROGRAM_DB, SPECTRUM_DB = 40, 90
BAND: Style = {"color": ORANGE, "alpha": 0.3, "linewidth": 0, "label": "± 2σ"}


def _decibels(power: xr.DataArray) -> Floats:
    return np.asarray(10 * np.log10(np.maximum(power.values, 1e-300)))


def _known(data: Data) -> str:
    """What the recovered profile is compared with. A measurement has no known truth."""
    return "Config" if "config" in data.plasma.density.attrs["long_name"] else "True"


def profile(axes: Axes, data: Data) -> None:
    axes.set(title="Density profile", xlabel=X_LABEL, ylabel=DENSITY_LABEL)
    found = data.profile
    if "case" in found.dims:
        for member, style in members(axes, found):
            axes.plot(member.x_true / CM, member.density_true / DENSITY, color=GREY, linewidth=0.8)
            points = member.isel(frequency=spread(member.sizes["frequency"], 25))
            axes.plot(points.x / CM, points.density / DENSITY, "o", markersize=4, **style)
        axes.plot([], [], color=GREY, linewidth=0.8, label="True")
        return
    x, density = data.plasma.x.values, data.plasma.density.values
    shown = around(x, np.concatenate([found.x.values, found.x_true.values]), 0.5)
    axes.plot(x[shown] / CM, density[shown] / DENSITY, color="0.25", label=_known(data))
    if "window_hz" in data.attrs:
        low, high = ((found.x + side * 2 * found.x_error) / CM for side in (-1, 1))
        axes.fill_betweenx(found.density / DENSITY, low, high, **BAND)
    seen = np.flatnonzero(found.flag.values == 0)
    points, unseen = found.isel(frequency=seen[spread(seen.size, 31)]), found.flag.size - seen.size
    label = "Recovered" + (f" ({unseen} of {found.flag.size} not seen)" if unseen else "")
    axes.plot(
        points.x / CM,
        points.density / DENSITY,
        "o",
        color=ORANGE,
        markersize=3 if "window_hz" in data.attrs else 6,
        label=label,
    )
    axes.set_ylim(bottom=0)
    axes.legend(loc="upper left")


def error(axes: Axes, data: Data) -> None:
    found = data.profile
    axes.axhline(0, color=GREY, linewidth=0.8)
    over_frequency(axes, found.assign(error=found.x - found.x_true), "error", MM)
    known = "True" if "case" in found.dims else _known(data)
    if "window_hz" in data.attrs:
        low, high = ((found.x - found.x_true + side * 2 * found.x_error) / MM for side in (-1, 1))
        axes.fill_between(found.frequency / GHZ, low, high, **{**BAND, "color": BLUE})
    title = "Error of the cutoff's position" if known == "True" else "Distance from the config"
    axes.set(title=title, ylabel=f"Recovered − {known.lower()} (mm)")
    at_least(axes, 0.2)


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
