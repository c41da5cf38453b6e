"""Panels of the profiles through a discharge."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ..files import Data
from .curves import DENSITY, DENSITY_LABEL, Floats, legend, shades, spread
from .places import FLUX, SEPARATRIX, Place, place_in
from .recovered import ABSORBED, absorbed, curve

MOST_TIMES, PLACES, SINGLE_PROFILES = 1500, 300, 4


def _time_label(profiles: xr.Dataset) -> str:
    return "Time (s)" if profiles.time.attrs["units"] == "s" else "Chirp"


def _each(profiles: xr.Dataset) -> list[xr.Dataset]:
    return [profiles.isel(time=index) for index in range(profiles.sizes["time"])]


def _shown(data: Data) -> xr.Dataset:
    return data.profile.isel(time=spread(data.profile.sizes["time"], MOST_TIMES))


def _regridded(grid: Floats, places: Floats, values: Floats) -> Floats:
    """Each row of `values` on the grid. It is NaN outside the layers."""
    rows = np.full((len(places), grid.size), np.nan)
    for row, along, own in zip(rows, places, values, strict=True):
        order = np.argsort(along)[: np.isfinite(along).sum()]
        if order.size:
            row[:] = np.interp(grid, along[order], own[order], np.nan, np.nan)
    return rows


def density(axes: Axes, data: Data) -> None:
    profiles = _shown(data)
    place, time = place_in(profiles), profiles.time.values
    axes.set(title="Density", xlabel=_time_label(profiles), ylabel=place.label)
    places = place.of(profiles)
    if not np.isfinite(places).any():
        return
    low, high = np.nanpercentile(places, [0.1, 99.9])
    grid = np.linspace(low, high, PLACES)
    levels = _regridded(grid, places, profiles.density.values / DENSITY).T
    mesh = axes.pcolormesh(time, grid, levels, vmin=0, shading="nearest", rasterized=True)
    axes.figure.colorbar(mesh, ax=axes, label=DENSITY_LABEL, pad=0.02)
    lost = _regridded(grid, places, absorbed(profiles).astype(float)).T > 0.5
    if lost.any():
        veil = np.where(lost, 0.5, np.nan)
        axes.pcolormesh(
            time, grid, veil, cmap="gray", vmin=0, vmax=0.7, shading="nearest", rasterized=True
        )
        axes.plot([], [], "s", color="0.71", label=ABSORBED["label"])
    if "psi_n" in profiles:
        axes.plot(
            time, list(map(place.separatrix, _each(profiles))), **SEPARATRIX | {"color": "red"}
        )
    axes.locator_params(axis="x", nbins=5)
    legend(axes, loc="upper right")


def _some(axes: Axes, data: Data, place: Place) -> None:
    found = data.profile
    with_layers = np.flatnonzero((found.flag.values == 0).any(axis=1))
    picked = _each(found.isel(time=with_layers[spread(with_layers.size, SINGLE_PROFILES)]))
    for layers, colour in zip(picked, shades(len(picked)), strict=True):
        time = f"{float(layers.time):.7g}"
        label = f"{time} s" if found.time.attrs["units"] == "s" else f"chirp {time}"
        curve(axes, layers, place, {"color": colour, "label": label})
    axes.set_ylabel(DENSITY_LABEL)
    axes.set_ylim(bottom=0)
    place.finish(axes, *picked)
    legend(axes, loc="best")


def profiles(axes: Axes, data: Data) -> None:
    _some(axes, data, place_in(data.profile))
    axes.set_title("Single profiles, ± 2σ")


def profiles_on_flux(axes: Axes, data: Data) -> None:
    _some(axes, data, FLUX)
    axes.set_title("On flux surfaces")


def layer(axes: Axes, data: Data) -> None:
    """Where half of the usual top density lies. Its scatter tells whether a movement is real."""
    found = _shown(data)
    place, seen = place_in(found), found.density.values[found.flag.values == 0]
    axes.set(xlabel=_time_label(found), ylabel=place.label)
    if seen.size == 0:
        return
    level = float(f"{np.percentile(seen, 95) / 2:.2g}")
    at, scatter = (
        _regridded(np.array([level]), found.density.values, values)[:, 0]
        for values in (place.of(found), found.x_scatter.values / place.unit)
    )
    (line,) = axes.plot(found.time, at, linewidth=1.2, color=shades(1)[0])
    axes.fill_between(
        found.time, at - 2 * scatter, at + 2 * scatter, color=line.get_color(), alpha=0.25, lw=0
    )
    axes.set_title(f"Where n = {level / DENSITY:g} × 10¹⁹ m⁻³, ± 2 scatter")
    axes.locator_params(axis="x", nbins=5)
