"""Panels over x: the plasma with its cutoffs, and the wave in it."""

import warnings

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from ..commands import cutoffs
from ..errors import YeechoError, YeechoWarning
from ..files import Data
from .curves import (
    BLUE,
    CM,
    DENSITY,
    DENSITY_LABEL,
    GHZ,
    ORANGE,
    X_LABEL,
    Floats,
    spread,
    time_unit,
)

LIGHT_SPEED = 299792458.0


def strength(fields: xr.Dataset) -> Floats:
    return np.asarray(np.sqrt(sum(abs(fields[name].values) ** 2 for name in ("Ex", "Ey", "Ez"))))


def depth(data: Data) -> float:
    """How much of x to show: a little more than the wave reached."""
    if "wave" in data:
        # The launched 1 V/m sets the level, because a resonance can be far stronger.
        x, reached = data.wave.x.values, strength(data.wave).max(axis=0) >= 0.01
        return float(min(x[-1], max(x[1], 1.2 * x[reached].max(initial=0))))
    if "snapshots" not in data or data.snapshots.sizes["time"] < 10:
        return float(data["plasma" if "plasma" in data else "snapshots"].x[-1])
    x, peak = data.snapshots.x.values, strength(data.snapshots).max(axis=0)
    return float(min(x[-1], 1.35 * x[peak >= 0.01 * peak.max()][-1]))


def found_cutoffs(data: Data) -> xr.Dataset | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", YeechoWarning)  # The run has given them already.
            return cutoffs(data.config).sortby("frequency")
    except YeechoError as error:  # Such as a replayed file that has moved since.
        warnings.warn(f"the cutoffs are not drawn: {error} [failed]", YeechoWarning, stacklevel=3)
        return None


def profile(axes: Axes, data: Data) -> None:
    x, density = data.plasma.x.values / CM, data.plasma.density.values / DENSITY
    shown = x <= depth(data) / CM
    axes.fill_between(x[shown], density[shown], color=BLUE, alpha=0.1, linewidth=0, rasterized=True)
    axes.plot(x[shown], density[shown], color=BLUE)
    axes.set(title="Plasma", xlabel=X_LABEL, ylabel=DENSITY_LABEL, xlim=(0, x[shown][-1]))
    axes.set_ylim(bottom=0)
    found = found_cutoffs(data)
    if found is None or found.x.isnull().all():
        return
    found = found.dropna("frequency")
    places = found.x.values[spread(found.x.size, 5)] / CM
    ends = dict.fromkeys(f"{found.frequency.values[index] / GHZ:.4g}" for index in (0, -1))
    label = f"Cutoff{'s' * (len(ends) > 1)} of {' to '.join(ends)} GHz"
    axes.plot(places, np.interp(places, x, density), "o", color=ORANGE, markersize=8, label=label)
    axes.set_ylim(top=1.1 * axes.get_ylim()[1])
    axes.legend(loc="upper left")


def field(axes: Axes, data: Data) -> None:
    x, time = data.snapshots.x.values, data.snapshots.time.values
    shown = x <= depth(data)
    x, electric = x[shown], strength(data.snapshots)[:, shown]
    unit, time_label = time_unit(np.ptp(time))
    if time.size < 4:
        for moment, row in zip(time, electric, strict=True):
            axes.plot(x / CM, row, linewidth=1, label=f"{moment / unit:.4g}")
        axes.set(title="Wave", xlabel=X_LABEL, ylabel="|E| (V/m)", xlim=(0, x[-1] / CM))
        axes.legend(title=time_label)
        return
    # Single crests and standing waves would give a moiré pattern. The figure therefore shows the
    # peaks of E and B over half a wavelength.
    source = data.config["source"]
    lowest = data.receiver.frequency if "receiver" in data else source.get("band_hz", np.inf)
    width = max(LIGHT_SPEED / 2 / float(np.min(lowest)), x[-1] / 600)
    starts = np.arange(0, x.size - 1, int(np.ceil(width / x[1])))
    magnetic = LIGHT_SPEED * np.hypot(data.snapshots.By.values, data.snapshots.Bz.values)
    peaks = [
        np.maximum.reduceat(each[:, : x.size], starts, axis=1) for each in (electric, magnetic)
    ]
    times = np.concatenate([time[:1], (time[1:] + time[:-1]) / 2, time[-1:]])
    mesh = axes.pcolormesh(
        np.append(x[starts], x[-1]) / CM,
        times / unit,
        np.hypot(*peaks) / np.sqrt(2),
        cmap="magma",
        norm=PowerNorm(0.7, vmin=0),
        rasterized=True,
    )
    axes.figure.colorbar(mesh, ax=axes, label="Amplitude (V/m)", pad=0.02)
    axes.set(title="Wave", xlabel=X_LABEL, ylabel=time_label)
