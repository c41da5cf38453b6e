"""Panels of Doppler backscattering: the peak, the flow, and the power against the wavenumber."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ..files import Data
from .curves import CM, GHZ, Floats, around, legend, members, shades, spread

KHZ, KM = 1e3, 1e3
SPECTRUM_DB = 50
MOST_SPECTRA = 4


def has_flow(data: Data) -> bool:
    return "doppler" in data and bool(np.isfinite(data.doppler.velocity).any())


def spectrum(axes: Axes, data: Data) -> None:
    """Each spectrum with the Gaussian that was fitted to its peak."""
    shift, count = data.spectrum.frequency.values, data.doppler.sizes["channel"]
    levels, colours = 10 * np.log10(np.maximum(data.spectrum.power.values, 1e-300)), shades(count)
    for index in spread(count, MOST_SPECTRA):
        peak, colour = data.doppler.isel(channel=index), colours[index]
        label = f"{float(peak.launched_frequency) / GHZ:.5g} GHz"
        axes.plot(shift / KHZ, levels[index], color=colour, lw=1, alpha=0.8, label=label)
        centre, width = float(peak["shift"]), float(peak.width)
        if np.isfinite(centre) and peak.power > 0:
            away = np.linspace(-2.5, 2.5, 51)
            fitted = float(peak.power) * np.exp(-(away**2) / 2) / (width * np.sqrt(2 * np.pi))
            axes.plot((centre + width * away) / KHZ, 10 * np.log10(fitted), "--", color=colour)
            axes.axvline(centre / KHZ, color=colour, lw=0.8, linestyle=":")
    axes.axvline(0, color="0.25", lw=0.8)
    heights = data.doppler.power / (data.doppler.width * np.sqrt(2 * np.pi))
    lowest = 10 * np.log10(float(heights.where(heights > 0).min())) - 15
    axes.set_ylim(np.fmin(levels.max() - SPECTRUM_DB, lowest), levels.max() + 5)
    shown = abs(shift[(levels > axes.get_ylim()[0]).any(axis=0)]).max(initial=0)
    reach = min(1.3 * shown or np.inf, abs(shift).max()) / KHZ
    axes.set_xlim(-reach, reach)
    axes.set(title="Doppler spectrum", xlabel="Received − launched (kHz)", ylabel="Power (dB/Hz)")
    legend(axes, loc="upper left" if data.doppler["shift"].mean() > 0 else "upper right")


def _place(group: xr.Dataset, x: str) -> Floats:
    return np.asarray(group.psi_n.values if "psi_n" in group else group[x].values / CM)


def _true_flow(axes: Axes, data: Data) -> None:
    found = data.doppler
    if "cases" not in data and "plasma" in data and "poloidal_velocity" in data.plasma:
        true = data.plasma.isel(x=around(data.plasma.x.values, found.x_surface.values, 0.25))
        axes.plot(_place(true, "x"), true.poloidal_velocity / KM, color="0.25", label="True")
    elif "velocity_true" in found:
        place, velocity = _place(found, "x_surface").ravel(), found.velocity_true.values.ravel()
        axes.plot(place, velocity / KM, "_", color="0.25", markersize=14, label="True", zorder=3)


def flow(axes: Axes, data: Data) -> None:
    _true_flow(axes, data)
    per_metre: Floats | float = 1 / CM
    if "psi_n" in data.doppler:
        per_metre = 0
        if "cases" not in data and "plasma" in data:
            slope = abs(np.gradient(data.plasma.psi_n.values, data.plasma.x.values))
            per_metre = np.interp(data.doppler.x_surface, data.plasma.x, slope)
    for member, style in members(axes, data.doppler):
        if member.velocity.isnull().all():
            continue
        axes.errorbar(
            _place(member, "x_surface"),
            member.velocity.values / KM,
            member.velocity_error.values / KM,
            member.radial_width.values * per_metre,
            fmt="o",
            **{"label": "Measured", **style, "linewidth": 1.2},
        )
    axes.axhline(0, color="0.25", lw=0.8)
    xlabel = "ψ$_n$" if "psi_n" in data.doppler else "x (cm)"
    axes.set(title="Flow", xlabel=xlabel, ylabel="Velocity (km/s)")
    if "cases" not in data:
        legend(axes, loc="lower left" if data.doppler.velocity.mean() > 0 else "upper left", ncol=2)


def power(axes: Axes, data: Data) -> None:
    """Cases that differ in seeds alone have the same wavenumber, and are averaged."""
    found = data.doppler
    keys = [name for name, values in found.coords.items() if values.dims == ("case",)]
    keys = [key for key in keys if key != "case" and not str(key).lower().endswith("seed")]
    labels = [tuple(found[key].values[case] for key in keys) for case in range(found.sizes["case"])]
    groups = xr.DataArray([labels.index(label) for label in labels], dims="case", name="group")
    mean = found[["k_perp", "k_perp_width", "power"]].reset_coords(drop=True).groupby(groups).mean()
    count = mean.sizes["channel"]
    for index, colour in enumerate(shades(count) if count > 1 else ["0.25"]):
        one = mean.isel(channel=index)
        k_perp, width = (one[name].values * CM for name in ("k_perp", "k_perp_width"))
        seen = np.isfinite(one.power.values + width)
        axes.errorbar(
            k_perp[seen], one.power[seen], xerr=width[seen], fmt="o", color=colour, lw=1.2
        )
    axes.set(title="Scattered power", xlabel="k⊥ (1/cm)", ylabel="Received / launched")
    if (mean.power > 0).any():
        axes.set_yscale("log")
